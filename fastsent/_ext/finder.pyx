"""Which of a table's features do some texts hold? The scorer's first half.

Words and prefixes are looked up once for each word of the lexicon, whose entry then keeps their hits.
N-grams are looked up every time. A large table is slow to reach, so each pass over a block of tokens
prefetches for what follows, and the rows of a page's texts are added up only once all are read. Prefetches
are spread among other work, since a processor drops those that come in a burst.
"""
cimport cython
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from .common cimport KIND_SHIFT, LONGEST_NGRAM, WORD, heed_signals, prefetch, rarely, reserve
from .lexicon cimport BLOCK, MOST_HITS, Entry, Lexicon
from .perfect cimport row_at, slot_in, tag_of

cdef enum:
    ROOMY = 4096  # places for the hits seen: few enough for the first-level cache, and probing seldom branches
    AHEAD = 48  # tokens between a prefetch and its use

# A `tallies` packs three numbers, so that one addition sums them all over a block.
cdef enum:
    N_HITS_MASK = (1 << 12) - 1
    IS_WORD_SHIFT = 12  # punctuation is no word
    IS_KNOWN_WORD_SHIFT = 22
    N_WORDS_MASK = (1 << 10) - 1


cdef struct Candidate:  # an n-gram, which the table holds only if this slot's row has this tag
    uint32_t slot, tag


cdef struct Stretch:  # a block's kept tokens from one half of one text
    Py_ssize_t start, end
    uint32_t flags
    bint ends_half


cdef struct Block:
    Stretch stretches[2 * MOST_TEXTS + 1]
    Py_ssize_t n_stretches
    Candidate candidates[LONGEST_NGRAM - 1][BLOCK + AHEAD]  # by order, from the lowest above 1
    uint32_t slots[(MOST_HITS + LONGEST_NGRAM) * BLOCK]  # of each token's hits in turn
    uint32_t tallies[BLOCK + 1]  # summed over the tokens before each


@cython.final
cdef class Finder:
    """One thread's state for one table. The scorer sets `rows`, and is the `owner` of their memory."""

    def __cinit__(self, owner, bint counts_repeats):
        self.owner, self.counts_repeats = owner, counts_repeats

    def __dealloc__(self):
        free(self.seen_buffer.data)
        free(self.repeat_buffer.data)
        free(self.hit_buffer.data)
        free(self.count_buffer.data)

    cdef int read_page(self, Generator generator, const Text* texts, Py_ssize_t n_texts) except -1 nogil:
        """Fill `found`, `hits` and `counts` for the first of these texts: `self.n_texts` of them."""
        cdef Block block
        cdef Py_ssize_t start = 0, stop, n_halves = 0
        generator.begin_page(texts, n_texts)
        self.n_texts = self.n_hits = self.n_tokens_so_far = 0
        begin_text(self, generator)
        while n_halves < 2 * generator.n_texts:
            stop = min(start + <Py_ssize_t>BLOCK, generator.splitter.n_tokens)
            if generator.lexicon.is_weka:  # it drops tokens, so a block's end is the only place that is known
                stop = min(stop, end_of_half(generator, n_halves))
            generator.read_words(start, stop)
            n_halves = cut_into_stretches(generator, start, stop, n_halves, &block)
            locate_ngrams(self, generator, &block)
            look_up_new_words(self, generator.lexicon, generator.shortest == 1)
            if generator.shortest == 1 and generator.longest == 2:  # the default gets a loop of its own
                list_slots(self, generator, 1, 0, &block)
            else:
                list_slots(self, generator, n_orders_of(generator), generator.shortest > 1, &block)
            add_stretches(self, generator, &block)
            heed_signals(4 * start, 4 * stop)
            start = stop
        return 0


cdef inline Py_ssize_t end_of_half(Generator generator, Py_ssize_t half) noexcept nogil:
    """A page's halves are numbered on from text to text."""
    return generator.bounds[half // 2 + 1] if half % 2 else generator.half_of(half // 2)


cdef inline int n_orders_of(Generator generator) noexcept nogil:
    """Of the n-grams longer than a word."""
    return generator.longest - max(2, generator.shortest) + 1


cdef Py_ssize_t cut_into_stretches(
    Generator generator, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t n_halves, Block* block
) noexcept nogil:
    """Return how many of the page's halves have ended."""
    cdef Py_ssize_t end, kept_start = 0, kept_end
    block.n_stretches = 0
    while n_halves < 2 * generator.n_texts:
        end = end_of_half(generator, n_halves)
        kept_end = min(end - start, generator.n_kept)
        block.stretches[block.n_stretches] = Stretch(kept_start, kept_end, IN_SECOND_HALF * (n_halves % 2), end <= stop)
        block.n_stretches += 1
        if end > stop:
            break
        kept_start = kept_end
        n_halves += 1
    return n_halves


cdef void locate_ngrams(Finder self, Generator generator, Block* block) noexcept nogil:
    """An n-gram that starts before its text does gets a candidate that fails."""
    cdef Rows rows = self.rows
    cdef Candidate failure = Candidate(0, ~row_at(&rows, 0).tag)
    cdef Candidate* candidates
    cdef const uint64_t* keys
    cdef const Stretch* stretch
    cdef Py_ssize_t i, k, n_before = 0, n_kept = generator.n_kept
    cdef int order, lowest = max(2, generator.shortest)
    for order in range(lowest, generator.longest + 1):
        candidates, keys = block.candidates[order - lowest], &generator.ngrams[order - 1][1]
        for i in range(n_kept):
            prefetch(rows.pilots + (keys[min(i + AHEAD, n_kept - 1)] & rows.pilot_mask))
            candidates[i] = Candidate(slot_in(&rows, keys[i]), tag_of(keys[i]))
            prefetch(row_at(&rows, candidates[i].slot if i < AHEAD else 0))
        for i in range(AHEAD):
            candidates[n_kept + i] = failure
        n_before = self.n_tokens_so_far
        for k in range(block.n_stretches):
            stretch = &block.stretches[k]
            for i in range(stretch.start, min(stretch.end, stretch.start + order - 1 - n_before)):
                candidates[i] = failure
            n_before = 0 if ends_text(stretch) else n_before + stretch.end - stretch.start
    self.n_tokens_so_far = n_before


cdef inline bint ends_text(const Stretch* stretch) noexcept nogil:
    return stretch.ends_half and stretch.flags == IN_SECOND_HALF


cdef inline void list_slots(
    Finder self, Generator generator, int n_orders, bint counts_ngrams, Block* block
) noexcept nogil:
    """Without a branch, since hits cannot be predicted. If `counts_ngrams`, the shortest stand for words."""
    cdef Rows rows = self.rows
    cdef const Entry* entries = generator.lexicon.entries
    cdef const Entry* entry
    cdef const uint32_t* words = generator.words
    cdef Candidate candidate
    cdef uint32_t is_hit, tallies = 0
    cdef Py_ssize_t i, k, n_kept = generator.n_kept
    for i in range(n_kept):
        block.tallies[i] = tallies
        entry = entries + words[i]
        memcpy(block.slots + (tallies & N_HITS_MASK), entry.slots, sizeof(entry.slots))
        tallies += entry.tallies
        for k in range(n_orders):
            prefetch(row_at(&rows, block.candidates[k][i + AHEAD].slot))
            candidate = block.candidates[k][i]
            is_hit = row_at(&rows, candidate.slot).tag == candidate.tag
            block.slots[tallies & N_HITS_MASK] = candidate.slot
            tallies += is_hit
            if counts_ngrams and k == 0:
                tallies += (1 << IS_WORD_SHIFT) + (is_hit << IS_KNOWN_WORD_SHIFT)
    block.tallies[n_kept] = tallies


cdef int add_stretches(Finder self, Generator generator, Block* block) except -1 nogil:
    """A prefix has no weight for the second half, so it is no matter that it gets that flag too."""
    cdef const Stretch* stretch
    cdef Found* found
    cdef uint32_t before, own
    cdef Py_ssize_t k
    for k in range(block.n_stretches):
        stretch, found = &block.stretches[k], &self.found[self.n_texts]
        before = block.tallies[stretch.start]
        own = block.tallies[stretch.end] - before
        add_hits(self, block.slots + (before & N_HITS_MASK), own & N_HITS_MASK, stretch.flags)
        found.n_words += own >> IS_WORD_SHIFT & N_WORDS_MASK
        found.n_known_words += own >> IS_KNOWN_WORD_SHIFT
        if ends_text(stretch):
            found.end = self.n_hits
            found.n_words = max(0, found.n_words - (generator.shortest - 1))  # less the incomplete ones
            take_hits(self, found)
            self.n_texts += 1
            if self.n_texts < generator.n_texts:
                begin_text(self, generator)
    return 0


cdef int begin_text(Finder self, Generator generator) except -1 nogil:
    cdef uint64_t n_tokens = generator.bounds[self.n_texts + 1] - generator.bounds[self.n_texts]
    cdef uint64_t n_kinds = generator.longest - generator.shortest + 1 + generator.lexicon.n_prefixes
    self.found[self.n_texts] = Found(self.n_hits, 0, 0, 0)
    return make_room(self, min(n_tokens * n_kinds, self.rows.n_slots))


cdef int make_room(Finder self, size_t most_hits) except -1 nogil:
    """For one text. With a place for every slot, no two hits can clash."""
    cdef size_t n_places = 1024
    while n_places < self.rows.n_slots and n_places < max(2 * most_hits, min(16 * most_hits, <size_t>ROOMY)):
        n_places *= 2
    self.seen_mask = n_places - 1
    if rarely(n_places > self.n_cleared):
        reserve(&self.seen_buffer, n_places * sizeof(uint32_t))
        memset(self.seen_buffer.data, 0, n_places * sizeof(uint32_t))
        if self.counts_repeats:
            reserve(&self.repeat_buffer, n_places * sizeof(uint64_t))
            memset(self.repeat_buffer.data, 0, n_places * sizeof(uint64_t))
        self.n_cleared = n_places
    reserve(&self.hit_buffer, (self.n_hits + most_hits + 1) * sizeof(uint32_t))
    reserve(&self.count_buffer, (self.n_hits + most_hits if self.counts_repeats else 0) * sizeof(uint64_t))
    self.hits, self.counts = <uint32_t*>self.hit_buffer.data, <uint64_t*>self.count_buffer.data
    return 0


cdef void look_up_new_words(Finder self, Lexicon lexicon, bint has_unigrams) noexcept nogil:
    cdef Py_ssize_t stop
    if self.generation != lexicon.generation:
        self.generation, self.n_looked_up = lexicon.generation, 0
    while self.n_looked_up < lexicon.size:
        stop = min(self.n_looked_up + <Py_ssize_t>BLOCK, lexicon.size)
        look_up_words(self, lexicon, self.n_looked_up, stop, has_unigrams)
        self.n_looked_up = stop


cdef void look_up_words(
    Finder self, Lexicon lexicon, Py_ssize_t start, Py_ssize_t stop, bint has_unigrams
) noexcept nogil:
    """Give each entry the slots of those of its features that the table holds."""
    cdef Rows rows = self.rows
    cdef Entry* entry
    cdef const uint64_t* prefixes
    cdef Py_ssize_t i, k, n_prefixes = lexicon.n_prefixes
    cdef uint32_t slot, n_hits, is_word
    for i in range(start, stop):
        entry, prefixes = &lexicon.entries[i], lexicon.prefixes + i * n_prefixes
        entry.slots[0] = slot_in(&rows, entry.key)
        prefetch(row_at(&rows, entry.slots[0]))
        for k in range(n_prefixes):
            entry.slots[1 + k] = slot_in(&rows, prefixes[k]) & -<uint32_t>(k < entry.n_prefixes)
            prefetch(row_at(&rows, entry.slots[1 + k]))
    for i in range(start, stop):
        entry, prefixes = &lexicon.entries[i], lexicon.prefixes + i * n_prefixes
        n_hits = has_unigrams & (row_at(&rows, entry.slots[0]).tag == tag_of(entry.key))
        is_word = has_unigrams & (entry.key >> KIND_SHIFT & 7 == WORD)
        entry.tallies = is_word << IS_WORD_SHIFT | (is_word & n_hits) << IS_KNOWN_WORD_SHIFT
        for k in range(n_prefixes):
            entry.slots[n_hits] = slot = entry.slots[1 + k]
            n_hits += (k < entry.n_prefixes) & (row_at(&rows, slot).tag == tag_of(prefixes[k]))
        entry.tallies |= n_hits


cdef void add_hits(Finder self, const uint32_t* slots, Py_ssize_t n_slots, uint32_t flags) noexcept nogil:
    """Note each slot in `seen`, and list the places that are new. The second half comes last, so its flag stays."""
    cdef Rows rows = self.rows
    cdef uint32_t* seen = <uint32_t*>self.seen_buffer.data
    cdef uint64_t* repeats = <uint64_t*>self.repeat_buffer.data
    cdef uint32_t* places = self.hits
    cdef size_t place, mask = self.seen_mask
    cdef Py_ssize_t i, n = self.n_hits
    cdef uint32_t slot, before
    for i in range(n_slots):
        slot = slots[i]
        prefetch(row_at(&rows, slot))
        place = slot & mask
        before = seen[place]
        while rarely(min(before, before >> FLAG_BITS ^ slot) != 0):
            place = (place + 1) & mask
            before = seen[place]
        seen[place] = (slot << FLAG_BITS) + (flags + IS_HIT)
        places[n] = place
        n += before == 0
        if repeats != NULL:
            repeats[place] += 1 + (<uint64_t>(flags != 0) << 32)
    self.n_hits = n


cdef void take_hits(Finder self, const Found* found) noexcept nogil:
    """Replace the text's places by their hits, which leaves `seen` empty."""
    cdef uint32_t* seen = <uint32_t*>self.seen_buffer.data
    cdef uint64_t* repeats = <uint64_t*>self.repeat_buffer.data
    cdef uint32_t* hits = self.hits
    cdef Py_ssize_t i
    cdef uint32_t place
    if self.counts_repeats:
        for i in range(found.start, found.end):
            self.counts[i], repeats[hits[i]] = repeats[hits[i]], 0
    for i in range(found.start, found.end):
        place = hits[i]
        hits[i], seen[place] = seen[place], 0
