"""Stem whole words, with the normaliser and the suffix engine that the feature generator uses."""
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport uint8_t

from .batch cimport Batch
from .common cimport reserve
from .normalise cimport CharacterTable, Normaliser
from .suffixes cimport SuffixTable, room_to_stem


def stem_batches(batches, CharacterTable characters, SuffixTable table):
    cdef Normaliser normaliser = Normaliser(characters)
    cdef Batch batch
    cdef Py_ssize_t i, length
    cdef uint8_t* word
    stems = []
    for batch in batches:
        for i in range(batch.size):
            normaliser.run(&batch.texts[i])
            reserve(&normaliser.out, room_to_stem(normaliser.length))
            word = normaliser.out.data
            length = table.stem(word, normaliser.length, False)
            stems.append(PyUnicode_DecodeUTF8(<const char*>word, length, "replace"))
    return stems
