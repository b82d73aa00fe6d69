"""The one feature generator: a text in, its distinct features' keys and counts out.

Training matrices, the scorer and explanations all read it, so they cannot disagree.
"""
cimport cython
from libc.stdint cimport uint8_t, uint32_t
from libc.stdlib cimport free
from libc.string cimport memcpy

from .batch cimport prefetch_text
from .common cimport PADDING, best_level, heed_signals, load, prefetch, rarely, reserve, with_kind
from .lexicon cimport DROPPED, ENDS_SCOPE, NEGATES, NUMBER_BITS, SHORT, Entry, hash_name
from .normalise cimport starts_sentence
from .tally cimport add, make_room, restart

cdef uint64_t NGRAM_FACTOR = 0x9FB21C651E98DF25ULL

cdef enum:
    PAGE_LENGTH = 3072  # bytes: enough tokens for each pass to prefetch for the next
    AHEAD = 32  # tokens between a prefetch and its use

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
        free(self.joined.data)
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
        return self.begin_page(text, 1)

    cdef int begin_page(self, const Text* texts, Py_ssize_t n_texts) except -1 nogil:
        """Normalise and split the first of these texts: `self.n_texts` of them. N-grams run across their bounds."""
        cdef Py_ssize_t length
        self.n_texts = 1
        if n_texts > 1 and texts[0].length < PAGE_LENGTH and texts[1].length < PAGE_LENGTH:
            length = join(self, texts, min(n_texts, <Py_ssize_t>MOST_TEXTS))
            self.page = self.joined.data
        else:
            if n_texts > 1:
                prefetch_text(&texts[1])
            self.normaliser.run(texts)
            self.page, length = self.normaliser.out.data, self.normaliser.length
        if rarely(length >> 31):
            with gil:
                raise ValueError("A text takes more than 2 GiB once normalised; split it into shorter texts.")
        self.splitter.run(self.page, length)
        find_bounds(self)
        self.half = self.half_of(0)
        self.rewind()
        return 0

    cdef Py_ssize_t half_of(self, Py_ssize_t text) noexcept nogil:
        """The first token of a text's second half."""
        cdef Py_ssize_t start = self.bounds[text], end = self.bounds[text + 1]
        return start + (end - start) // 2 if self.second_half else end

    cdef void rewind(self) noexcept nogil:
        """Go back to the page's first token."""
        self.left_to_negate = self.n_seen = self.n_kept = 0

    cdef int read_block(self, Py_ssize_t start, Py_ssize_t stop) except -1 nogil:
        """Fill `words`, `ngrams` and `prefixes` from the next tokens, at most BLOCK of them."""
        cdef Py_ssize_t i, n_prefixes = 0, stride = self.lexicon.n_prefixes
        self.read_words(start, stop)
        cdef const uint64_t* prefixes = self.lexicon.prefixes
        cdef const Entry* entries = self.lexicon.entries
        for i in range(self.n_kept if stride else 0):
            memcpy(self.prefixes + n_prefixes, prefixes + self.words[i] * stride, MOST_PREFIXES * sizeof(uint64_t))
            n_prefixes += entries[self.words[i]].n_prefixes
        self.n_prefixes = n_prefixes
        return 0

    cdef int read_words(self, Py_ssize_t start, Py_ssize_t stop) except -1 nogil:
        """Fill `words` and `ngrams` alone."""
        cdef Py_ssize_t i
        cdef int order
        cdef uint64_t* shorter
        cdef uint64_t* longer
        cdef const uint64_t* words = self.ngrams[0]
        for order in range(self.longest):
            self.ngrams[order][0] = self.ngrams[order][self.n_kept]
        self.n_seen += self.n_kept
        self.lexicon.make_room()
        look_up(self, start, stop - start)
        cdef Py_ssize_t n_kept = self.n_kept
        for order in range(2, self.longest + 1):
            shorter, longer = self.ngrams[order - 2], self.ngrams[order - 1]
            for i in range(n_kept):
                longer[i + 1] = with_kind(shorter[i] * NGRAM_FACTOR + words[i + 1], order)
        return 0

    cdef Py_ssize_t n_incomplete(self, int order) noexcept nogil:
        """How many of the block's first n-grams would start before the text does."""
        return max(0, min(self.n_kept, order - 1 - self.n_seen))


cdef Py_ssize_t join(Generator self, const Text* texts, Py_ssize_t n_texts) except -1 nogil:
    """Return the page's length. `bounds` is left in bytes."""
    cdef Py_ssize_t n = 0, length = 0
    while n < n_texts and length < PAGE_LENGTH and texts[n].length < PAGE_LENGTH:
        if n + 1 < n_texts:
            prefetch_text(&texts[n + 1])
        self.normaliser.run(&texts[n])
        reserve(&self.joined, length + self.normaliser.length + PADDING)
        memcpy(self.joined.data + length, self.normaliser.out.data, self.normaliser.length + PADDING)
        self.bounds[n] = length
        length += self.normaliser.length + 1
        n += 1
    self.n_texts = n
    return length - 1


cdef void find_bounds(Generator self) noexcept nogil:
    """From bytes to tokens."""
    cdef const uint32_t* starts = self.splitter.starts
    cdef Py_ssize_t text, token = 0, n_tokens = self.splitter.n_tokens
    for text in range(1, self.n_texts):
        while token + 8 < n_tokens and starts[token + 8] < self.bounds[text]:
            token += 8
        while token < n_tokens and starts[token] < self.bounds[text]:
            token += 1
        self.bounds[text] = token
    self.bounds[self.n_texts] = n_tokens


cdef inline Py_ssize_t scope_after(Generator self, Py_ssize_t token) noexcept nogil:
    """How many tokens a negation word may negate: none of the next text's."""
    cdef Py_ssize_t text = 1
    while self.bounds[text] <= token:
        text += 1
    return min(self.scope, self.bounds[text] - token - 1)


cdef inline uint32_t guess_word(const uint32_t* index, uint32_t bucket, const Entry* entries) noexcept nogil:
    """The word in a token's first bucket, which is nearly always its own."""
    cdef uint32_t word = index[bucket] & (1 << NUMBER_BITS) - 1
    prefetch(entries + word)
    return word


cdef int look_up(Generator self, Py_ssize_t first, Py_ssize_t n) except -1 nogil:
    """Turn tokens into the lexicon's words and their keys, marking negation on the way."""
    cdef const uint8_t* text = self.page
    cdef const uint32_t* starts = self.splitter.starts + first
    cdef const uint32_t* ends = self.splitter.ends + first
    cdef const uint64_t* masks = &self.lexicon.masks[0][0]
    cdef const Entry* entries = self.lexicon.entries
    cdef const uint32_t* index = self.lexicon.index
    cdef int shift = 64 - self.lexicon.index_bits
    cdef uint64_t* keys = &self.ngrams[0][1]
    cdef uint32_t* words = self.words
    cdef uint64_t heads[BLOCK]
    cdef uint64_t tails[BLOCK]
    cdef uint32_t guesses[BLOCK + AHEAD]
    cdef const Entry* entry
    cdef size_t length, word
    cdef Py_ssize_t i, n_kept = 0, left = self.left_to_negate
    for i in range(n):
        length = min(ends[i] - starts[i], <uint32_t>SHORT)
        heads[i] = load(text + starts[i]) & masks[2 * length]
        tails[i] = load(text + starts[i] + 8) & masks[2 * length + 1]
        guesses[i] = hash_name(heads[i], tails[i]) >> shift
        prefetch(index + guesses[i])
    for i in range(AHEAD):
        guesses[n + i] = 0
    for i in range(min(n, <Py_ssize_t>AHEAD)):
        guesses[i] = guess_word(index, guesses[i], entries)
    for i in range(n):
        guesses[i + AHEAD] = guess_word(index, guesses[i + AHEAD], entries)
        word = guesses[i]
        entry = entries + word
        if rarely((entry.head ^ heads[i]) | (entry.tail ^ tails[i]) != 0):
            word = self.lexicon.find(text + starts[i], ends[i] - starts[i])
            entry = entries + word
        if rarely(left | entry.traits & (NEGATES | DROPPED)):
            if entry.traits & DROPPED:
                left = 0
                continue
            if entry.traits & ENDS_SCOPE:
                left = 0
            elif left and self.normaliser.marks_sentences and starts_sentence(text + starts[i]):
                left = 0
            elif left:
                left -= 1
                word = entry.negated or self.lexicon.add_negated(word)
                entry = entries + word
            if entry.traits & NEGATES:
                left = scope_after(self, first + i)
        words[n_kept], keys[n_kept] = word, entry.key
        n_kept += 1
    self.left_to_negate, self.n_kept = left, n_kept
    return 0
