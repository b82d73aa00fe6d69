"""Where features come from: the generator, run a token at a time, gives each key's span and name."""
import numpy as np

from libc.stdint cimport int64_t, uint8_t

from .batch cimport Batch
from .lexicon cimport Entry
from .normalise cimport PUNCTUATION_TAG
from .vocabulary cimport Slot, Vocabulary


cdef class Tracer:
    """Calls `found` for every occurrence of a feature, with the token that it ends at."""

    cdef int found(self, uint64_t key, int order, int letters, bint in_second_half) except -1:
        """`letters` is 0 unless the feature is a prefix."""
        return 0

    cdef int walk(self, const Text* text) except -1:
        cdef Generator generator = self.generator
        cdef Py_ssize_t token
        cdef int i
        generator.begin(text)
        for token in range(generator.splitter.n_tokens):
            generator.read_block(token, token + 1)
            if generator.n_kept == 0:
                continue
            for i in range(LONGEST_NGRAM - 1, 0, -1):
                self.tokens[i], self.keys[i] = self.tokens[i - 1], self.keys[i - 1]
            self.tokens[0], self.keys[0] = token, generator.ngrams[0][1]
            for i in range(generator.shortest, generator.longest + 1):
                if not generator.n_incomplete(i):
                    self.found(generator.ngrams[i - 1][1], i, 0, token >= generator.half)
            for i in range(generator.n_prefixes):
                self.found(generator.prefixes[i], 1, generator.lexicon.prefix_lengths[i], False)
        return 0


cdef class Locator(Tracer):
    cdef list occurrences

    cdef int found(self, uint64_t key, int order, int letters, bint in_second_half) except -1:
        cdef Generator generator = self.generator
        start = generator.normaliser.piece_at(generator.splitter.starts[self.tokens[order - 1]]).start
        end = generator.normaliser.piece_at(generator.splitter.ends[self.tokens[0]] - 1).end
        self.occurrences.append((key, start, end, in_second_half))
        return 0


def locate_features(Generator generator, Batch batch):
    """For a batch of one text: each occurrence's key, start and end in the text, and if it is in the second half."""
    cdef Locator locator = Locator()
    locator.generator, locator.occurrences = generator, []
    generator.normaliser.trace(&batch.texts[0])
    locator.walk(&batch.texts[0])
    keys, starts, ends, are_in_second_half = np.array(locator.occurrences, np.uint64).reshape(-1, 4).T
    return keys, starts.astype(np.int64), ends.astype(np.int64), are_in_second_half.astype(bool)


cdef class Namer(Tracer):
    cdef Vocabulary vocabulary
    cdef int64_t[:, ::1] bounds
    cdef bytearray names

    cdef int found(self, uint64_t key, int order, int letters, bint in_second_half) except -1:
        cdef Slot* slot = self.vocabulary.find(key)
        cdef Py_ssize_t start = len(self.names)
        cdef int i
        if slot.columns[0] == 0 or self.bounds[slot.columns[0] - 1, 1]:
            return 0
        for i in range(order - 1, -1, -1):
            self.spell(i, letters)
            self.names += b" " if i else b"\xe2\x80\xa6" if letters else b""
        for i in range(2):
            if slot.columns[i]:
                self.bounds[slot.columns[i] - 1, 0] = start
                self.bounds[slot.columns[i] - 1, 1] = len(self.names)
        return 0

    cdef int spell(self, int back, int letters) except -1:
        cdef Generator generator = self.generator
        cdef Py_ssize_t start = generator.splitter.starts[self.tokens[back]]
        cdef Py_ssize_t length = generator.splitter.ends[self.tokens[back]] - start
        cdef Entry entry
        generator.lexicon.analyse(generator.normaliser.out.data + start, length, &entry)
        cdef const uint8_t* stem = generator.lexicon.stem.data
        length = generator.lexicon.prefix_size(letters) if letters else generator.lexicon.stem_length
        if entry.key != self.keys[back]:
            self.names += b"NOT_"
        self.names += <bytes>stem[stem[0] >= PUNCTUATION_TAG:length]
        return 0


def name_features(Generator generator, Batch batch, Vocabulary vocabulary, bytearray names, bounds):
    """Append the UTF-8 names of the batch's unnamed columns to `names`, and note where each lies."""
    cdef Namer namer = Namer()
    cdef Py_ssize_t row
    namer.generator, namer.vocabulary, namer.names, namer.bounds = generator, vocabulary, names, bounds
    for row in range(batch.size):
        namer.walk(&batch.texts[row])
