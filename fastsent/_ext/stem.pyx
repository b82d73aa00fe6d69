"""Stem words, with the normaliser and the suffix engine that the feature generator uses."""
from cpython.unicode cimport (
    PyUnicode_DATA, PyUnicode_DecodeUTF8, PyUnicode_FromKindAndData, PyUnicode_KIND, PyUnicode_New,
)
from libc.stdint cimport uint8_t, uint16_t
from libc.string cimport memcpy, memset

from .batch cimport LATIN1, UCS2, UCS4, UTF8, Batch, Text
from .common cimport load, reserve
from .normalise cimport CharacterTable, Normaliser
from .suffixes cimport SuffixTable, room_to_stem


cdef str decoded(uint8_t* word, Py_ssize_t length):
    """As PyUnicode_DecodeUTF8, which resizes its result twice for a word such as `odličn`."""
    cdef uint16_t wide[16]
    cdef Py_ssize_t i = 0, n = 0
    cdef bint is_pair
    cdef str text
    if length > 16:
        return PyUnicode_DecodeUTF8(<const char*>word, length, NULL)
    memset(word + length, 0, 16)
    if not (load(word) | load(word + 8)) & 0x8080808080808080ULL:
        text = PyUnicode_New(length, 127)
        memcpy(PyUnicode_DATA(text), word, length)
        return text
    while i < length:
        if word[i] >= 0xE0:
            return PyUnicode_DecodeUTF8(<const char*>word, length, NULL)
        is_pair = word[i] >> 7
        wide[n] = (word[i] & 0x1F) << 6 | word[i + 1] & 0x3F if is_pair else word[i]
        i += 1 + is_pair
        n += 1
    return PyUnicode_FromKindAndData(2, wide, n)


cdef inline str stem_of(const Text* word, Normaliser normaliser, SuffixTable table):
    normaliser.run(word)
    reserve(&normaliser.out, room_to_stem(normaliser.length))
    return decoded(normaliser.out.data, table.stem(normaliser.out.data, normaliser.length, False))


def stem_words(batches, CharacterTable characters, SuffixTable table):
    cdef Normaliser normaliser = Normaliser(characters)
    cdef Batch batch
    cdef Py_ssize_t i
    return [stem_of(&batch.texts[i], normaliser, table) for batch in batches for i in range(batch.size)]


cdef str as_str(const Text* text):
    if text.storage == UTF8:
        return PyUnicode_DecodeUTF8(<const char*>text.data, text.length, "replace")
    return PyUnicode_FromKindAndData(
        4 if text.storage == UCS4 else 2 if text.storage == UCS2 else 1, text.data, text.length
    )


cdef str stem_within(str text, Normaliser normaliser, SuffixTable table, continues):
    cdef Py_ssize_t start, end = 0, copied = 0, length = len(text), width = PyUnicode_KIND(text)
    cdef Text word = Text(NULL, 0, UCS4 if width == 4 else UCS2 if width == 2 else LATIN1)
    cdef Py_UCS4 character
    pieces = []
    while end < length:
        start, end = end, end + 1
        if not text[start].isalnum():
            continue
        while end < length:
            character = text[end]
            if not (character.isalnum() or character > 127 and continues(character)):
                break
            end += 1
        if text[start].isalpha():
            word.data, word.length = <const uint8_t*>PyUnicode_DATA(text) + start * width, end - start
            pieces.append(text[copied:start])
            pieces.append(stem_of(&word, normaliser, table))
            copied = end
    pieces.append(text[copied:])
    return "".join(pieces)


def stem_running(batches, CharacterTable characters, SuffixTable table, continues):
    """A word is a letter, then letters, digits and what `continues` accepts. The rest is copied."""
    cdef Normaliser normaliser = Normaliser(characters)
    cdef Batch batch
    cdef Py_ssize_t i
    return [
        stem_within(as_str(&batch.texts[i]), normaliser, table, continues)
        for batch in batches for i in range(batch.size)
    ]
