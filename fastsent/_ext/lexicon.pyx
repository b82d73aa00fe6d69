"""What a token means: its traits, its stem's key and its prefixes' keys; and the cache that holds them."""
from .._memory import aligned_bytes

cimport cython
from libc.stdlib cimport free
from libc.string cimport memcmp, memcpy, memmove, memset

from .common cimport (
    PADDING, PREFIX, PUNCTUATION, WORD, load, mix, rarely, reserve, starts_letter, with_kind,
)
from .normalise cimport PUNCTUATION_TAG, SYMBOL_TAG
from .suffixes cimport Rule, room_to_stem

cdef uint64_t HIGH_BITS = 0x8080808080808080ULL
cdef uint64_t NEGATED = 0xA0761D6408BD642FULL  # XORed into a key; it leaves the kind's bits alone

cdef enum:
    FIRST_WORDS = 1 << 10
    MOST_PROBES = 16

cdef enum:  # what a hash is of
    STEM_SEED
    PREFIX_SEED
    HEAD_SEED
    TAIL_SEED


@cython.final
cdef class Lexicon:
    """One thread's cache of about 2**cache_bits words. It takes memory only as it fills."""

    def __cinit__(
        self, Splitter splitter, SuffixTable stemmer, SuffixTable word_traits, prefixes, bint is_weka,
        int cache_bits,
    ):
        cdef int i
        self.most_words = 1 << min(cache_bits, NUMBER_BITS - 1)
        self.n_prefixes = len(prefixes)
        for i in range(1, SHORT + 1):
            self.masks[i][0] = ~0ULL >> 8 * max(0, 8 - i)
            self.masks[i][1] = ~0ULL >> 8 * (16 - i) if i > 8 else 0
        self.splitter = splitter
        self.stemmer, self.has_stemmer = stemmer, stemmer is not None
        self.word_traits, self.has_word_traits = word_traits, word_traits is not None
        self.is_weka = is_weka
        for i in range(self.n_prefixes):
            self.prefix_lengths[i] = prefixes[i]
        grow(self, min(<Py_ssize_t>FIRST_WORDS, self.most_words))
        self.size = 1  # word 0 matches no token, and stands in the empty buckets

    def __dealloc__(self):
        free(self.stem.data)

    cdef int make_room(self) except -1 nogil:
        """For a block, each of whose tokens may add a word and its negation. A full lexicon starts again."""
        while rarely(self.size > self.capacity):
            if self.capacity < self.most_words:
                with gil:
                    grow(self, self.most_words if 16 * self.capacity > self.most_words else 4 * self.capacity)
            else:
                self.size = 1
                self.generation += 1
                memset(self.index, 0, ((1 << self.index_bits) + MOST_PROBES) * sizeof(uint32_t))
        return 0

    cdef uint32_t find(self, const uint8_t* token, Py_ssize_t length) except 0 nogil:
        """The token's word, which is added if it is new. PADDING bytes follow the token."""
        cdef uint64_t head, tail
        cdef uint32_t check, word
        if length < SHORT:
            head, tail = load(token) & self.masks[length][0], load(token + 8) & self.masks[length][1]
        else:  # no token starts with a zero byte
            head = hash_bytes(self, token, length, HEAD_SEED) << 8
            tail = hash_bytes(self, token, length, TAIL_SEED)
        cdef uint32_t* bucket = first_bucket(self, head, tail, &check)
        cdef const uint32_t* last = bucket + MOST_PROBES - 1
        while bucket[0]:
            word = bucket[0] ^ check
            if word >> NUMBER_BITS == 0 and self.entries[word].head == head and self.entries[word].tail == tail:
                return word
            if bucket == last:  # that word gives up its place
                break
            bucket += 1
        word = self.size
        cdef Entry* entry = &self.entries[word]
        self.analyse(token, length, entry)
        entry.head, entry.tail, entry.negated = head, tail, 0
        bucket[0] = word | check
        self.size += 1
        return word

    cdef uint32_t add_negated(self, uint32_t word) noexcept nogil:
        """A negated word has no name, and is reached through the plain one."""
        cdef Entry* plain = &self.entries[word]
        cdef Entry* negated = &self.entries[self.size]
        cdef Py_ssize_t i
        plain.negated = self.size
        negated.head, negated.tail, negated.key = 0, 0, plain.key ^ NEGATED
        negated.traits, negated.n_prefixes = plain.traits, plain.n_prefixes
        for i in range(self.n_prefixes):
            self.prefixes[self.size * self.n_prefixes + i] = self.prefixes[word * self.n_prefixes + i] ^ NEGATED
        self.size += 1
        return plain.negated

    cdef int analyse(self, const uint8_t* token, Py_ssize_t length, Entry* entry) except -1 nogil:
        """Fill the entry's key, traits and n_prefixes, and the next word's place in `prefixes`."""
        cdef uint64_t* prefixes = self.prefixes + self.size * self.n_prefixes
        cdef bint is_mark = self.splitter.is_mark(token[0])
        cdef bint is_symbol = is_mark or token[0] == PUNCTUATION_TAG or token[0] == SYMBOL_TAG
        cdef bint is_punctuation = token[0] == PUNCTUATION_TAG or is_mark and length == 1
        cdef bint is_number = c"0" <= token[0] <= c"9"
        cdef bint is_ascii, may_stretch
        cdef const Rule* rule
        cdef Py_ssize_t i, size
        cdef uint64_t high = 0, triples = 0, unequal
        reserve(&self.stem, room_to_stem(length) + PADDING)
        cdef uint8_t* stem = self.stem.data
        i = 0
        while i < length or i < SHORT:  # looking past the end can only cost a needless slow path
            memcpy(stem + i, token + i, 8)
            high |= load(token + i)
            unequal = (load(token + i) ^ load(token + i + 1)) | (load(token + i) ^ load(token + i + 2))
            triples |= (unequal - 0x0101010101010101ULL) & ~unequal
            i += 8
        is_ascii = not high & HIGH_BITS
        may_stretch = (high | triples) & HIGH_BITS != 0
        if may_stretch and not is_number and not self.is_weka:
            length = unstretch(stem, length)
        entry.n_prefixes = 0
        entry.traits = 0
        if rarely(is_symbol):
            entry.traits = ENDS_SCOPE | (DROPPED if self.is_weka else 0)
        elif not is_number:
            rule = self.word_traits.match(0, stem, length, is_ascii) if self.has_word_traits else NULL
            if rule != NULL:
                entry.traits = self.word_traits.strings[rule.text]
            if self.has_stemmer:
                length = self.stemmer.stem(stem, length, is_ascii)
                is_ascii = is_ascii and not (load(stem) | load(stem + 8)) & HIGH_BITS
        self.stem_length = length
        entry.key = with_kind(hash_bytes(self, stem, length, STEM_SEED), PUNCTUATION if is_punctuation else WORD)
        for i in range(self.n_prefixes):  # ascending, so those that the stem is too short for come last
            size = self.prefix_lengths[i] if is_ascii else self.prefix_size(self.prefix_lengths[i])
            prefixes[i] = with_kind(hash_bytes(self, stem, size, PREFIX_SEED), PREFIX)
            entry.n_prefixes += (size <= length) & (not is_symbol) & (not is_number)
        return 0

    cdef Py_ssize_t prefix_size(self, int letters) noexcept nogil:
        """The bytes in the last stem's first letters; more than its length if it has fewer."""
        cdef Py_ssize_t size
        for size in range(self.stem_length):
            letters -= starts_letter(self.stem.data[size])
            if letters < 0:
                return size
        return self.stem_length + (letters > 0)


cdef inline uint32_t* first_bucket(Lexicon self, uint64_t head, uint64_t tail, uint32_t* check) noexcept nogil:
    """Where to start probing. A bucket holds `check` above its word's number, which saves reading wrong entries."""
    cdef uint64_t hashed = hash_name(head, tail)
    check[0] = <uint32_t>(hashed >> 32) << NUMBER_BITS
    return self.index + (hashed >> 64 - self.index_bits)


cdef int grow(Lexicon self, Py_ssize_t capacity) except -1:
    """Move to a larger block of memory, which is one so that it can lie on huge pages."""
    self.capacity, self.index_bits = capacity, 8
    while self.index_bits < NUMBER_BITS and 1 << self.index_bits < 4 * capacity:
        self.index_bits += 1
    cdef size_t most_size = capacity + 2 * BLOCK + 1
    cdef size_t index_size = ((1 << self.index_bits) + MOST_PROBES) * sizeof(uint32_t)
    cdef size_t prefixes_start = index_size + most_size * sizeof(Entry)
    cdef size_t prefixes_size = (most_size * self.n_prefixes + MOST_PREFIXES) * sizeof(uint64_t)
    cdef uint8_t[::1] memory = aligned_bytes(prefixes_start + prefixes_size, zeroed=False)
    memset(&memory[0], 0, index_size + sizeof(Entry))  # and word 0
    memset(&memory[prefixes_start], 0, MOST_PREFIXES * sizeof(uint64_t))
    if self.size:
        memcpy(&memory[index_size], self.entries, self.size * sizeof(Entry))
        memcpy(&memory[prefixes_start], self.prefixes, self.size * self.n_prefixes * sizeof(uint64_t))
    self.index, self.entries = <uint32_t*>&memory[0], <Entry*>&memory[index_size]
    self.memory, self.prefixes = memory, <uint64_t*>&memory[prefixes_start]
    fill_index(self)
    return 0


cdef void fill_index(Lexicon self) noexcept nogil:
    """The earliest words, which are the most frequent, get the first bucket that they probe."""
    cdef uint32_t* bucket
    cdef uint32_t word, check
    cdef int probe
    for word in range(1, self.size):
        if self.entries[word].head:
            bucket, probe = first_bucket(self, self.entries[word].head, self.entries[word].tail, &check), 0
            while bucket[probe] and probe < MOST_PROBES - 1:
                probe += 1
            bucket[probe] = word | check


cdef inline uint64_t hash_bytes(
    Lexicon self, const uint8_t* data, Py_ssize_t length, uint64_t seed
) noexcept nogil:
    """Sixteen bytes at a time, the last of them padded with zeros, which no token holds."""
    cdef uint64_t hashed = (seed + 1) * 0x9E3779B97F4A7C15ULL
    while rarely(length > 16):
        hashed = mix(mix(hashed ^ load(data)) ^ load(data + 8))
        data += 16
        length -= 16
    return mix(mix(hashed ^ load(data) & self.masks[length][0]) ^ load(data + 8) & self.masks[length][1])


cdef Py_ssize_t unstretch(uint8_t* word, Py_ssize_t length) noexcept nogil:
    """Shorten each run of three or more of a character to one: suuuuper is super. But gooood is not god."""
    cdef Py_ssize_t i = 0, n = 0, width, end
    while i < length:
        width = 1
        while i + width < length and not starts_letter(word[i + width]):
            width += 1
        end = i + width
        while (
            end + width <= length
            and word[end + width - 1] == word[i + width - 1]
            and memcmp(word + i, word + end, width) == 0
        ):
            end += width
        if end - i == 2 * width:
            width *= 2
        elif end - i > 2 and word[i] == c"o" and end == length - 1 and word[end] in b"dl":
            width = 2
        if n != i:
            memmove(word + n, word + i, width)
        n += width
        i = end
    return n
