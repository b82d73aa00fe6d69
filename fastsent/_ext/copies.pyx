"""Reduce texts to their words, and find the pairs that may be copies. fastsent/features/copies.py decides.

A corpus is `words`, a hash of each word in turn, and `starts`, where each text begins among them.
"""
import numpy as np

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memchr, memcmp, memset

from .batch cimport Batch
from .common cimport best_level, heed_signals, load, mix, rarely
from .normalise cimport PUNCTUATION_TAG, SYMBOL_TAG, Normaliser
from .split cimport Splitter

cdef enum:
    PHRASE = 4  # the words in a row that two texts must share to be compared; two loads hold them
    N_SAMPLED = 4  # phrases drawn from each text, besides its first and its last; a power of two
    LONGEST_BARE = 64  # words; a longer text is found by its phrases
    LONGEST_TAG = 256  # bytes
    LONGEST_ENTITY = 8  # bytes

cdef uint64_t FACTOR = 0x9FB21C651E98DF25ULL, OTHER_FACTOR = 0xD6E8FEB86659FD93ULL
cdef bytes MARKS = rb"""!"#$%&'()*+,-./:;<=>?@[\]^`{|}~"""  # not the underscore, which is part of a handle


@cython.final
cdef class WordReader:
    """One thread's buffers."""

    cdef Normaliser normaliser
    cdef Splitter splitter
    cdef uint8_t starts_word[256]  # by a token's first byte
    cdef uint8_t opens_markup[256]  # likewise

    def __cinit__(self, characters):
        self.normaliser = Normaliser(characters)
        self.splitter = Splitter(MARKS, False, best_level())
        for byte in range(256):
            self.starts_word[byte] = byte < PUNCTUATION_TAG and byte not in MARKS
            self.opens_markup[byte] = byte in b"@<&"

    def read(self, Batch batch):
        """The number of words in each text, and all of the words."""
        length_array, word_array = np.empty(batch.size, np.int64), np.empty(batch.length + 1, np.uint32)
        cdef int64_t[::1] lengths = length_array
        cdef uint32_t[::1] words = word_array
        cdef Py_ssize_t i, n = 0
        with nogil:
            for i in range(batch.size):
                self.normaliser.run(&batch.texts[i])
                self.splitter.run(self.normaliser.out.data, self.normaliser.length)
                if rarely(n + self.splitter.n_tokens >= words.shape[0]):  # a character can spell several tokens
                    with gil:
                        words = word_array = np.resize(word_array, 2 * (n + self.splitter.n_tokens))
                lengths[i] = self.take_words(&words[n]) or self.take_whole(&words[n])
                n += lengths[i]
        return length_array, word_array[:n]

    cdef Py_ssize_t take_words(self, uint32_t* words) noexcept nogil:
        """Leave out marks, symbols, links, handles, HTML's tags and entities, and an opening "RT"."""
        cdef const uint8_t* text = self.normaliser.out.data
        cdef const uint32_t* starts = self.splitter.starts
        cdef const uint32_t* ends = self.splitter.ends
        cdef const uint8_t* token
        cdef Py_ssize_t i, length, n = 0
        cdef uint32_t skipped_until = 0
        for i in range(self.splitter.n_tokens):
            token, length = text + starts[i], ends[i] - starts[i]
            if rarely(starts[i] < skipped_until):
                continue
            if rarely(self.opens_markup[token[0]]):
                skipped_until = starts[i] + markup_length(token, self.normaliser.length - starts[i])
            elif rarely(starts_link(token)):
                skipped_until = ends[i]
                while text[skipped_until] > 32:
                    skipped_until += 1
            elif n > 0 or length != 2 or memcmp(token, b"rt", 2):
                words[n] = hash_bytes(token, length)
                n += self.starts_word[token[0]]
        return n

    cdef Py_ssize_t take_whole(self, uint32_t* words) noexcept nogil:
        """A text without words is one word: its emoji, or failing those all that it has."""
        cdef const uint8_t* token
        cdef uint64_t emoji = 0, everything = 0, hashed
        cdef Py_ssize_t i
        for i in range(self.splitter.n_tokens):
            token = self.normaliser.out.data + self.splitter.starts[i]
            hashed = hash_bytes(token, self.splitter.ends[i] - self.splitter.starts[i])
            everything = mix(everything + hashed)
            if token[0] == SYMBOL_TAG:
                emoji = mix(emoji + hashed)
        words[0] = <uint32_t>(emoji or everything)
        return 1


cdef inline Py_ssize_t markup_length(const uint8_t* token, Py_ssize_t available) noexcept nogil:
    """How many bytes from "@", "<" or "&" no word starts in: a handle's first, a whole tag, or a whole entity."""
    cdef const void* end = NULL
    if token[0] == c"@":
        return 2
    if token[0] == c"<" and (token[1] == c"/" or c"a" <= token[1] <= c"z"):
        end = memchr(token, c">", min(available, LONGEST_TAG))
    elif token[0] == c"&" and token[1] > 32:
        end = memchr(token, c";", min(available, LONGEST_ENTITY))
    return 1 if end == NULL else <const uint8_t*>end - token


cdef inline bint starts_link(const uint8_t* token) noexcept nogil:
    return not (memcmp(token, b"www.", 4) and (memcmp(token, b"http", 4) or token[4 + (token[4] == c"s")] != c":"))


cdef inline uint32_t hash_bytes(const uint8_t* token, Py_ssize_t length) noexcept nogil:
    """The first and last eight bytes, without a branch on the length, and any between. The text is padded."""
    cdef Py_ssize_t i, shift = 8 * (8 - min(length, 8))
    cdef uint64_t hashed = (load(token) << shift >> shift) * FACTOR + length
    if rarely(length > 16):
        for i in range(8, length - 8, 8):
            hashed = mix(hashed ^ load(token + i))
    return (hashed + (load(token + max(length - 8, 0)) << shift >> shift)) * OTHER_FACTOR >> 32


cdef inline uint64_t hash_words(const uint32_t* words, Py_ssize_t n) noexcept nogil:
    """A polynomial, so that it can be built up from either end."""
    cdef uint64_t hashed = 0
    cdef Py_ssize_t i
    for i in range(n):
        hashed = hashed * FACTOR + words[i] + 1
    return hashed


def digest_texts(const int64_t[::1] starts, const uint32_t[::1] words):
    """A hash of all of each text's words; and its sort keys, of shape (n_keys, n_texts).

    A key's upper half is one phrase: the first, the last, or one drawn as MinHash does. The lower half is
    more of the text, so that sorting puts a text beside the most similar of those that share the phrase.
    """
    cdef Py_ssize_t n_texts = starts.shape[0] - 1, row, i, k, n
    hash_array, key_array = np.empty(n_texts, np.uint64), np.zeros((2 + N_SAMPLED, n_texts), np.uint64)
    cdef uint64_t[::1] hashes = hash_array
    cdef uint64_t[:, ::1] keys = key_array
    cdef uint64_t least[N_SAMPLED]
    cdef uint64_t phrase, after, before
    cdef const uint32_t* own
    with nogil:
        for row in range(n_texts):
            heed_signals(starts[row], starts[row + 1])
            own, n = &words[starts[row]], starts[row + 1] - starts[row]
            hashes[row] = hash_words(own, n)
            if n < 2 * PHRASE:
                continue
            after = before = 0
            for i in range(PHRASE):
                after = after << 8 | own[PHRASE + i] & 0xFF
                before = before << 8 | own[n - 1 - PHRASE - i] & 0xFF
            keys[0, row] = mix(hash_words(own, PHRASE)) << 32 | after
            keys[1, row] = mix(hash_words(own + n - PHRASE, PHRASE)) << 32 | before
            for k in range(N_SAMPLED):
                least[k] = mix(hashes[row] + k) | 0xFFFFULL << 48  # an empty bin matches no other text's
            for i in range(n - PHRASE + 1):
                phrase = load(<const uint8_t*>(own + i)) * FACTOR + load(<const uint8_t*>(own + i + 2)) * OTHER_FACTOR
                k = (phrase >> 32) & (N_SAMPLED - 1)
                least[k] = min(least[k], phrase)
            for k in range(N_SAMPLED):
                keys[2 + k, row] = mix(least[k]) << 32 | mix(least[(k + 1) % N_SAMPLED]) >> 32
    return hash_array, key_array


def find_additions(
    const int64_t[::1] starts, const uint32_t[::1] words, const uint64_t[::1] hashes, const int64_t[::1] rows
):
    """For each of these distinct texts, the longest other that it begins with, and that it ends with.

    Returns their places in `rows`, or -1, and a hash of the words that were added; each has shape (2, n_rows).
    """
    cdef Py_ssize_t n_rows = rows.shape[0], place, n, length, found
    cdef int bits = int(4 * n_rows + 1).bit_length()
    bare_array, added_array = np.full((2, n_rows), -1, np.int64), np.zeros((2, n_rows), np.uint64)
    cdef int64_t[:, ::1] bare = bare_array
    cdef uint64_t[:, ::1] added = added_array
    cdef uint64_t[::1] table = np.zeros(1 << bits, np.uint64)
    cdef int32_t[::1] places = np.empty(1 << bits, np.int32)
    cdef uint64_t head, tail, power
    cdef Py_ssize_t head_length, tail_length
    cdef const uint32_t* own
    with nogil:
        for place in range(n_rows):
            if starts[rows[place] + 1] - starts[rows[place]] <= LONGEST_BARE:
                found = slot_of(&table[0], bits, hashes[rows[place]])
                table[found], places[found] = hashes[rows[place]], place
        for place in range(n_rows):
            heed_signals(64 * place, 64 * place + 64)
            own, n = &words[starts[rows[place]]], starts[rows[place] + 1] - starts[rows[place]]
            head, tail, power, head_length, tail_length = 0, 0, 1, 0, 0
            for length in range(1, min(n, LONGEST_BARE + 1)):
                head = head * FACTOR + own[length - 1] + 1
                tail += power * (<uint64_t>own[n - length] + 1)
                power *= FACTOR
                found = slot_of(&table[0], bits, head)
                if table[found]:
                    bare[0, place], head_length = places[found], length
                found = slot_of(&table[0], bits, tail)
                if table[found]:
                    bare[1, place], tail_length = places[found], length
            if head_length:
                added[0, place] = hash_words(own + head_length, n - head_length)
            if tail_length:
                added[1, place] = ~hash_words(own, n - tail_length)  # not to be counted with the same words after
    return bare_array, added_array


cdef inline Py_ssize_t slot_of(const uint64_t* table, int bits, uint64_t hashed) noexcept nogil:
    """Where this hash is, or the empty slot where it would go."""
    cdef Py_ssize_t slot = hashed * FACTOR >> (64 - bits)
    while table[slot] and table[slot] != hashed:
        slot = (slot + 1) & ((1LL << bits) - 1)
    return slot


def count_shared_pairs(
    const int64_t[::1] starts, const uint32_t[::1] words, const int64_t[::1] first, const int64_t[::1] second
):
    """How many pairs of neighbouring words each first text shares with its second. The two ends count as words.

    Pairs are counted in a table with 16 slots or more for each, so a few match by chance.
    """
    shared_array = np.zeros(first.shape[0], np.int64)
    cdef int64_t[::1] shared = shared_array
    cdef Py_ssize_t k, i, n, slot, longest = 0, done = 0
    for k in range(first.shape[0]):
        longest = max(longest, starts[first[k] + 1] - starts[first[k]])
    cdef int bits = max(13, int(16 * longest).bit_length())
    cdef uint8_t[::1] table = np.zeros(1 << bits, np.uint8)
    cdef const uint32_t* own
    cdef bint is_shared
    with nogil:
        for k in range(first.shape[0]):
            own, n = &words[starts[first[k]]], starts[first[k] + 1] - starts[first[k]]
            heed_signals(done, done + n)
            done += n
            bits = 10
            while (1LL << bits) < 16 * n:
                bits += 1
            memset(&table[0], 0, 1LL << bits)
            for i in range(n + 1):
                slot = pair_at(own, n, i) >> (64 - bits)
                table[slot] += table[slot] < 255
            own, n = &words[starts[second[k]]], starts[second[k] + 1] - starts[second[k]]
            for i in range(n + 1):
                slot = pair_at(own, n, i) >> (64 - bits)
                is_shared = table[slot] > 0
                table[slot] -= is_shared
                shared[k] += is_shared
    return shared_array


cdef inline uint64_t pair_at(const uint32_t* words, Py_ssize_t n, Py_ssize_t i) noexcept nogil:
    return ((<uint64_t>words[i - 1] << 32 if i > 0 else 0) | (words[i] if i < n else 0)) * FACTOR
