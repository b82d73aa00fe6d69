"""The one feature generator: a text in, its distinct features' keys and counts out.

Training matrices, the scorer and explanations all read it, so they cannot disagree.
"""
cimport cython
from libc.stdint cimport uint8_t, uint32_t
from libc.stdlib cimport free
from libc.string cimport memcpy

from .common cimport best_level, heed_signals, load, prefetch, rarely, with_kind
from .lexicon cimport CACHED_LENGTH, DROPPED, ENDS_SCOPE, NEGATES, Entry
from .normalise cimport starts_sentence
from .tally cimport add, make_room, restart

cdef uint64_t NEGATED = 0xA0761D6408BD642FULL  # XORed into a key; it leaves the kind's bits alone
cdef uint64_t NGRAM_FACTOR = 0x9FB21C651E98DF25ULL

BEST_LEVEL = best_level()


@cython.final
cdef class Generator:
    """One thread's working state. fastsent/features/extractor.py checks the arguments and lends it out."""

    def __cinit__(
        self, Normaliser normaliser, bytes marks, bint is_weka, stemmer, word_traits, Py_ssize_t scope,
        ngram_range, prefixes, bint second_half, int cache_bits, int level,
    ):
        self.normaliser = normaliser
        self.splitter = Splitter(marks, not is_weka, min(level, best_level()))
        self.lexicon = Lexicon(self.splitter, stemmer, word_traits, prefixes, is_weka, cache_bits)
        self.scope = scope
        self.shortest, self.longest = ngram_range
        self.second_half = second_half

    def __dealloc__(self):
        free(self.tally.list_buffer.data)
        free(self.tally.index_buffer.data)

    @property
    def is_bloated(self):
        """Whether a very long text has left buffers that are not worth keeping."""
        return self.normaliser.out.capacity > 1 << 21

    cdef int count(self, const Text* text) except -1 nogil:
        """Fill `tally`. An n-gram is in the second half if its last token is."""
        cdef Py_ssize_t start = 0, stop, skipped
        cdef uint64_t step
        cdef int order, n_orders = self.longest - self.shortest + 1
        self.begin(text)
        cdef Py_ssize_t n_tokens = self.splitter.n_tokens, half = self.half
        cdef Py_ssize_t roomy = min(32 * n_tokens, 1 << 15)  # so empty that probing seldom branches
        restart(&self.tally)
        while start < n_tokens:
            stop = min(start + <Py_ssize_t>BLOCK, half if start < half else n_tokens)
            step = 1 if start < half else 1 + (1ULL << 32)
            self.read_block(start, stop)
            make_room(&self.tally, n_orders * self.n_kept + self.n_prefixes, roomy)
            for order in range(self.shortest, self.longest + 1):
                skipped = self.n_incomplete(order)
                add(&self.tally, &self.ngrams[order - 1][1] + skipped, self.n_kept - skipped, step)
            add(&self.tally, self.prefixes, self.n_prefixes, 1)
            heed_signals(4 * start, 4 * stop)
            start = stop
        return 0

    cdef int begin(self, const Text* text) except -1 nogil:
        self.normaliser.run(text)
        if rarely(self.normaliser.length >> 31):
            with gil:
                raise ValueError("A text takes more than 2 GiB once normalised; split it into shorter texts.")
        self.splitter.run(self.normaliser.out.data, self.normaliser.length)
        self.half = self.splitter.n_tokens // 2 if self.second_half else self.splitter.n_tokens
        self.rewind()
        return 0

    cdef void rewind(self) noexcept nogil:
        """Go back to the text's first token."""
        self.left_to_negate = self.n_seen = self.n_kept = 0

    cdef int read_block(self, Py_ssize_t start, Py_ssize_t stop) except -1 nogil:
        """Fill `ngrams` and `prefixes` from the next tokens, at most BLOCK of them."""
        cdef Py_ssize_t i
        cdef int order
        cdef uint64_t* shorter
        cdef uint64_t* longer
        cdef const uint64_t* words = self.ngrams[0]
        for order in range(self.longest):
            self.ngrams[order][0] = self.ngrams[order][self.n_kept]
        self.n_seen += self.n_kept
        look_up(self, self.splitter.starts + start, self.splitter.ends + start, stop - start)
        for order in range(2, self.longest + 1):
            shorter, longer = self.ngrams[order - 2], self.ngrams[order - 1]
            for i in range(self.n_kept):
                longer[i + 1] = with_kind(shorter[i] * NGRAM_FACTOR + words[i + 1], order)
        return 0

    cdef Py_ssize_t n_incomplete(self, int order) noexcept nogil:
        """How many of the block's first n-grams would start before the text does."""
        return max(0, min(self.n_kept, order - 1 - self.n_seen))


cdef int look_up(Generator self, const uint32_t* starts, const uint32_t* ends, Py_ssize_t n) except -1 nogil:
    """Turn tokens into keys through the cache, marking negation on the way."""
    cdef const uint8_t* text = self.normaliser.out.data
    cdef const uint64_t* head_masks = self.lexicon.head_masks
    cdef const uint64_t* tail_masks = self.lexicon.tail_masks
    cdef Entry* cache = self.lexicon.entries
    cdef int shift = self.lexicon.shift
    cdef uint64_t* words = &self.ngrams[0][1]
    cdef uint64_t* prefixes = self.prefixes
    cdef uint64_t heads[BLOCK]
    cdef uint64_t tails[BLOCK]
    cdef Entry* entries[BLOCK]
    cdef Entry* entry
    cdef uint32_t length
    cdef Py_ssize_t i, k, left = self.left_to_negate
    for i in range(n):
        length = min(ends[i] - starts[i], <uint32_t>CACHED_LENGTH)
        heads[i] = load(text + starts[i]) & head_masks[length]
        tails[i] = load(text + starts[i] + 8) & tail_masks[length]
        entries[i] = cache + ((heads[i] + tails[i] * 9) * 0x9E3779B97F4A7C15ULL >> shift)
        prefetch(entries[i])
    for i in range(n):
        entry = entries[i]
        if rarely((entry.head ^ heads[i]) | (entry.tail ^ tails[i]) != 0):
            length = ends[i] - starts[i]
            self.lexicon.analyse(text + starts[i], length, entry)
            # Sixteen bytes could be the start of a longer token, so such an entry matches nothing.
            entry.head, entry.tail = heads[i] if length < CACHED_LENGTH else 0, tails[i]
        words[0] = entry.key
        memcpy(prefixes, entry.prefixes, sizeof(entry.prefixes))
        if rarely(left | entry.traits & (NEGATES | DROPPED)):
            if entry.traits & ENDS_SCOPE:
                left = 0
                words -= entry.traits & DROPPED != 0
            elif left and self.normaliser.marks_sentences and starts_sentence(text + starts[i]):
                left = 0
            elif left:
                left -= 1
                words[0] ^= NEGATED
                for k in range(MOST_PREFIXES):
                    prefixes[k] ^= NEGATED
            if entry.traits & NEGATES:
                left = self.scope
        words += 1
        prefixes += entry.n_prefixes
    self.left_to_negate = left
    self.n_kept = words - &self.ngrams[0][1]
    self.n_prefixes = prefixes - self.prefixes
    return 0
