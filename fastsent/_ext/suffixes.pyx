"""The one suffix engine: it runs every stemmer's table, and the negation words too.

fastsent/language/rules.py reads the tables and checks the limits that this module relies on.
"""
cimport cython
from libc.stdlib cimport free
from libc.string cimport memchr, memcmp, memcpy, memmove, memset

from .common cimport reserve, starts_letter

cdef enum:
    WORD_START = 0xFF  # before the first letter, in the pattern of a whole word
    FIRST_CODE = 0xFA  # from here up, the second half of a coded letter
    VOWEL = 1
    CODED = 2
    DECODED = 4


@cython.final
cdef class SuffixTable:
    """A stage is whether its longest match wins, else its first, and its groups of rules."""

    def __cinit__(self, list stages, bytes vowels=b"", codes=()):
        cdef int stage
        self.n_stages = len(stages)
        self.string_owner = bytearray(8)
        self.first_free = 256  # the cells below are the stages' roots; cell 0 is nobody's parent
        self.n_rules = 1
        for stage in range(self.n_stages):
            add_stage(self, stage + 1, stages[stage][0], stages[stage][1])
        self.string_owner += bytes(8)
        self.strings = self.string_owner
        self.codes = pairs_of(self, codes, CODED)
        self.decodes = pairs_of(self, [(code, plain) for plain, code in codes], DECODED)
        self.code_pairs, self.decode_pairs = self.codes, self.decodes
        for vowel in vowels:
            self.first_bytes[vowel] |= VOWEL

    def __dealloc__(self):
        free(self.cell_buffer.data)
        free(self.rule_buffer.data)

    cdef const Rule* match(
        self, int stage, const uint8_t* word, Py_ssize_t length, bint is_ascii
    ) noexcept nogil:
        """The stage's best rule for this word, or NULL."""
        cdef const Cell* cells = self.cells
        cdef uint32_t node = stage + 1, child, index
        cdef Py_ssize_t i = length - 1
        while i >= -1:
            child = cells[node].children + (word[i] if i >= 0 else <uint8_t>WORD_START)
            if cells[child].parent != node:
                break
            node = child
            i -= 1
        index = cells[node].rules
        while index:
            if allows(self, &self.rules[index], word, length, is_ascii):
                return &self.rules[index]
            index = self.rules[index].next
        return NULL

    cdef Py_ssize_t stem(self, uint8_t* word, Py_ssize_t length, bint is_ascii) noexcept nogil:
        """Stem in place, in a buffer of room_to_stem(length) bytes, and return the new length."""
        cdef const Rule* rule
        cdef int stage
        if self.code_pairs[0]:
            length = rewrite(self, word, length, self.code_pairs, CODED)
        for stage in range(self.n_stages):
            rule = self.match(stage, word, length, is_ascii)
            if rule == NULL or length - rule.removed + rule.added == 0:
                continue
            length -= rule.removed
            if rule.added:
                memcpy(word + length, self.strings + rule.text, rule.added)
                length += rule.added
                is_ascii = False
            if rule.is_last:
                break
        return rewrite(self, word, length, self.decode_pairs, DECODED) if self.code_pairs[0] else length


cdef inline Py_ssize_t count_letters(const uint8_t* word, Py_ssize_t length, bint is_ascii) noexcept nogil:
    cdef Py_ssize_t i, letters = 0
    if is_ascii:
        return length
    for i in range(length):
        letters += starts_letter(word[i])
    return letters


cdef inline bint allows(
    SuffixTable self, const Rule* rule, const uint8_t* word, Py_ssize_t length, bint is_ascii
) noexcept nogil:
    cdef Py_ssize_t kept = length - rule.removed, i
    cdef bint starts_coded = kept > 1 and word[1] >= FIRST_CODE  # a coded first letter counts once
    if count_letters(word, kept, is_ascii) - starts_coded < rule.shortest_stem:
        return False
    if rule.shortest_word and count_letters(word, length, is_ascii) < rule.shortest_word:
        return False
    if rule.n_barred and (
        length <= rule.matched
        or memchr(self.strings + rule.text + rule.added, word[length - rule.matched - 1], rule.n_barred)
    ):
        return False
    if not rule.needs_vowel:
        return True
    if kept > 2 and (
        self.first_bytes[word[0]] | self.first_bytes[word[1]] | self.first_bytes[word[2]]
    ) & VOWEL:
        return True  # nearly always, and without a loop to mispredict
    for i in range(kept):
        if self.first_bytes[word[i]] & VOWEL:
            return True
    return False


cdef bytes pairs_of(SuffixTable self, pairs, uint8_t flag):
    """Pack as length, text, length, replacement; the zero that ends a bytes object ends the list."""
    for source, _ in pairs:
        self.first_bytes[source[0]] |= flag
    return b"".join([bytes([len(text)]) + text for pair in pairs for text in pair])


cdef Py_ssize_t rewrite(
    SuffixTable self, uint8_t* word, Py_ssize_t length, const uint8_t* pairs, uint8_t flag
) noexcept nogil:
    """From left to right, replace the first pair that matches. No pair more than doubles its text."""
    cdef uint8_t* source = word + 2 * length
    cdef const uint8_t* pair
    cdef const uint8_t* replacement
    cdef Py_ssize_t i = 0, n = 0
    memmove(source, word, length)
    while i < length:
        pair = pairs if self.first_bytes[source[i]] & flag else <const uint8_t*>b""
        while pair[0]:
            replacement = pair + 1 + pair[0]
            if (
                pair[1] == source[i]
                and i + pair[0] <= length
                and pair[pair[0]] == source[i + pair[0] - 1]
                and memcmp(pair + 1, source + i, pair[0]) == 0
            ):
                memcpy(word + n, replacement + 1, replacement[0])
                n += replacement[0]
                i += pair[0]
                break
            pair = replacement + 1 + replacement[0]
        else:
            word[n] = source[i]
            n += 1
            i += 1
    return n


cdef uint32_t new_rule(SuffixTable self, Rule rule) except 0:
    reserve(&self.rule_buffer, (self.n_rules + 1) * sizeof(Rule))
    self.rules = <Rule*>self.rule_buffer.data
    self.rules[self.n_rules] = rule
    self.n_rules += 1
    return self.n_rules - 1


cdef int add_stage(SuffixTable self, uint32_t root, bint longest_wins, list groups) except -1:
    cdef Rule rule
    cdef bytes ending, context, barred, replacement, backwards
    cdef dict by_pattern = {}
    cdef uint32_t first_rank = 0, rank
    memset(&rule, 0, sizeof(Rule))
    for group in groups:
        contexts, endings, replacement, rule.shortest_word, rule.needs_vowel, rule.is_last = group
        rule.added = len(replacement)
        for context, barred, rule.shortest_stem in contexts:
            rule.text = len(self.string_owner)
            rule.n_barred = len(barred)
            self.string_owner += replacement + barred
            for rank, ending in enumerate(endings):
                backwards = (context + ending)[::-1]
                rule.removed, rule.matched = len(ending), len(backwards)
                rule.rank = LONGEST_RULE - rule.matched if longest_wins else first_rank + rank
                by_pattern.setdefault(backwards, []).append(new_rule(self, rule))
        first_rank += len(endings)
    grow_to(self, 512)
    return place(self, root, sorted(by_pattern), by_pattern, 0, len(by_pattern), 0, 0)


cdef int grow_to(SuffixTable self, uint32_t n_cells) except -1:
    if n_cells > self.n_cells:
        reserve(&self.cell_buffer, n_cells * sizeof(Cell))
        self.cells = <Cell*>self.cell_buffer.data
        memset(self.cells + self.n_cells, 0, (n_cells - self.n_cells) * sizeof(Cell))
        self.n_cells = n_cells
    return 0


cdef uint32_t with_rule(SuffixTable self, uint32_t chain, uint32_t index) except 0:
    """Put a rule into a chain by rank, copying the links before it: other nodes share them."""
    cdef uint32_t head = 0, last = 0, copy
    while chain and self.rules[chain].rank <= self.rules[index].rank:
        copy = new_rule(self, self.rules[chain])
        if last:
            self.rules[last].next = copy
        head, last, chain = head or copy, copy, self.rules[chain].next
    self.rules[index].next = chain
    if last:
        self.rules[last].next = index
    return head or index


cdef int place(
    SuffixTable self, uint32_t node, list patterns, dict by_pattern,
    Py_ssize_t low, Py_ssize_t high, Py_ssize_t depth, uint32_t chain,
) except -1:
    """Build the subtree for patterns[low:high], which are sorted and share their first `depth` bytes."""
    cdef Py_ssize_t i, n_children = 0
    cdef uint32_t base
    cdef uint8_t byte
    cdef uint8_t edges[256]
    cdef Py_ssize_t bounds[257]
    if low < high and len(<bytes>patterns[low]) == depth:
        for index in by_pattern[patterns[low]]:
            chain = with_rule(self, chain, index)
        low += 1
    self.cells[node].rules = chain
    for i in range(low, high):
        byte = (<bytes>patterns[i])[depth]
        if n_children == 0 or byte != edges[n_children - 1]:
            edges[n_children], bounds[n_children] = byte, i
            n_children += 1
    if n_children == 0:
        return 0
    bounds[n_children] = high
    while self.cells[self.first_free].parent:
        self.first_free += 1
    # Looking no further back than this keeps the build linear when old gaps fit nothing.
    base = max(self.first_free + 1024, self.n_cells) - 1024 - edges[0]
    while True:
        grow_to(self, base + 257)
        for i in range(n_children):
            if self.cells[base + edges[i]].parent:
                break
        else:
            break
        base += 1
    self.cells[node].children = base
    for i in range(n_children):
        self.cells[base + edges[i]].parent = node
    for i in range(n_children):
        place(self, base + edges[i], patterns, by_pattern, bounds[i], bounds[i + 1], depth + 1, chain)
    return 0
