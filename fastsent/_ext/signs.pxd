# Finds signs: the few characters at which markup may start. Plain text costs the markup reader only this.
#
# There are eight kinds of sign, a bit each. Three tables say which kinds allow a character's low four bits,
# its high four bits, and the high four bits of the character after it. That admits a few characters that
# are no sign, which the reader then passes over.
from libc.stdint cimport uint8_t, uint32_t

from .batch cimport Text
from .common cimport AVX2
from .normalise cimport character_at, width_of
from .syntax cimport is_cyrillic


cdef extern from "signs.h" nogil:
    size_t next_sign_avx2 "fs_next_sign_avx2"(const uint8_t*, int, size_t, size_t, const uint8_t*)

cdef enum:
    CYRILLIC = 0x80


cdef struct Signs:
    uint8_t by_low[16]
    uint8_t by_high[16]
    uint8_t by_next[16]


cdef inline int prepare_signs(Signs* signs) except -1:
    cdef uint8_t byte
    anything, letters, cyrillic = bytes(range(256)), b"ABCDEFGHIJKLMNOPQRSTUVWXYZaz", bytes([CYRILLIC])
    kinds = [
        (b"#&*", anything),
        (b"<", anything),
        (b"@", anything),
        (b"[]_~", anything),
        (b"./", letters + b"0"),
        (b"\n\r", anything[:ord("`")] + anything[128:]),  # a lower-case letter goes on with the sentence
        (letters, cyrillic),
        (cyrillic, letters),
    ]
    for kind, (firsts, seconds) in enumerate(kinds):
        for byte in firsts:
            signs.by_low[byte & 15] |= 1 << kind
            signs.by_high[byte >> 4] |= 1 << kind
        for byte in seconds:
            signs.by_next[byte >> 4] |= 1 << kind
    return 0


cdef inline uint8_t outline(uint32_t character) noexcept nogil:
    return CYRILLIC if is_cyrillic(character) else min(character, 0xFFu)


cdef inline Py_ssize_t next_sign(const Signs* signs, int level, const Text* text, Py_ssize_t at) noexcept nogil:
    """The first sign from `at` on, or the text's length."""
    cdef uint8_t byte, following
    if level >= AVX2:
        return next_sign_avx2(<const uint8_t*>text.data, width_of(text), at, text.length, signs.by_low)
    following = outline(character_at(text, at))
    while at < text.length:
        byte, following = following, outline(character_at(text, at + 1))
        if signs.by_low[byte & 15] & signs.by_high[byte >> 4] & signs.by_next[following >> 4]:
            return at
        at += 1
    return text.length
