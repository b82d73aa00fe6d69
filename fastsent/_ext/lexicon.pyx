"""What a token means: its traits, its stem's key and its prefixes' keys; and the cache that holds them."""
from .._memory import aligned_bytes

cimport cython
from libc.stdlib cimport free
from libc.string cimport memcmp, memcpy, memmove

from .common cimport (
    PADDING, PREFIX, PUNCTUATION, WORD, load, mix, rarely, reserve, starts_letter, with_kind,
)
from .normalise cimport PUNCTUATION_TAG, SYMBOL_TAG
from .suffixes cimport Rule, room_to_stem

cdef uint64_t HIGH_BITS = 0x8080808080808080ULL


@cython.final
cdef class Lexicon:
    """One thread's direct-mapped cache, of 2**cache_bits tokens of up to CACHED_LENGTH bytes."""

    def __cinit__(
        self, Splitter splitter, SuffixTable stemmer, SuffixTable word_traits, prefixes, bint is_weka,
        int cache_bits,
    ):
        cdef int i
        self.memory = aligned_bytes(sizeof(Entry) << cache_bits)
        self.entries = <Entry*><size_t>self.memory.__array_interface__["data"][0]
        self.shift = 64 - cache_bits
        for i in range(1, CACHED_LENGTH + 1):
            self.head_masks[i] = ~0ULL >> 8 * max(0, 8 - i)
            self.tail_masks[i] = ~0ULL >> 8 * (16 - i) if i > 8 else 0
        self.splitter = splitter
        self.stemmer, self.has_stemmer = stemmer, stemmer is not None
        self.word_traits, self.has_word_traits = word_traits, word_traits is not None
        self.is_weka = is_weka
        self.n_prefixes = len(prefixes)
        for i in range(self.n_prefixes):
            self.prefix_lengths[i] = prefixes[i]

    def __dealloc__(self):
        free(self.stem.data)

    cdef int analyse(self, const uint8_t* token, Py_ssize_t length, Entry* entry) except -1 nogil:
        """Fill all of `entry` but its head and tail. PADDING bytes follow the token."""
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
        while i < length or i < CACHED_LENGTH:  # looking past the end can only cost a needless slow path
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
        entry.key = with_kind(hash_bytes(self, stem, length, 0), PUNCTUATION if is_punctuation else WORD)
        if not is_symbol and not is_number:
            for i in range(self.n_prefixes):  # ascending, so those that the stem is too short for come last
                size = self.prefix_lengths[i] if is_ascii else self.prefix_size(self.prefix_lengths[i])
                entry.prefixes[i] = with_kind(hash_bytes(self, stem, size, 1), PREFIX)
                entry.n_prefixes += size <= length
        return 0

    cdef Py_ssize_t prefix_size(self, int letters) noexcept nogil:
        """The bytes in the last stem's first letters; more than its length if it has fewer."""
        cdef Py_ssize_t size
        for size in range(self.stem_length):
            letters -= starts_letter(self.stem.data[size])
            if letters < 0:
                return size
        return self.stem_length + (letters > 0)


cdef inline uint64_t hash_bytes(
    Lexicon self, const uint8_t* data, Py_ssize_t length, uint64_t seed
) noexcept nogil:
    """Sixteen bytes at a time, the last of them padded with zeros, which no token holds."""
    cdef uint64_t hashed = (seed + 1) * 0x9E3779B97F4A7C15ULL
    while rarely(length > 16):
        hashed = mix(mix(hashed ^ load(data)) ^ load(data + 8))
        data += 16
        length -= 16
    return mix(mix(hashed ^ load(data) & self.head_masks[length]) ^ load(data + 8) & self.tail_masks[length])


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
