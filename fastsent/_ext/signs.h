/* The search for places where markup may start. Its portable twin is in signs.pxd. */
#ifndef FASTSENT_SIGNS_H
#define FASTSENT_SIGNS_H

#include <string.h>

#include "simd.h"

#ifdef FS_WITH_AVX2

FS_WITH_AVX2 static inline __m256i fs_load_16_characters(const uint8_t *text, int width) {
    const __m256i *vectors = (const __m256i *)text;
    if (width == 2) return _mm256_loadu_si256(vectors);
    __m256i packed = _mm256_packus_epi32(_mm256_loadu_si256(vectors), _mm256_loadu_si256(vectors + 1));
    return _mm256_permute4x64_epi64(packed, 0xD8);
}

FS_WITH_AVX2 static inline __m256i fs_outline_16_characters(const uint8_t *text, int width) {
    __m256i wide = fs_load_16_characters(text, width);
    __m256i is_cyrillic = _mm256_cmpeq_epi16(_mm256_srli_epi16(wide, 8), _mm256_set1_epi16(4));
    return _mm256_xor_si256(_mm256_min_epu16(wide, _mm256_set1_epi16(0xFF)), _mm256_srli_epi16(is_cyrillic, 9));
}

/* A byte for each of 32 characters, as `outline` in signs.pxd gives it. */
FS_WITH_AVX2 static inline __m256i fs_outline_32_characters(const uint8_t *text, int width) {
    if (width == 1) return _mm256_loadu_si256((const __m256i *)text);
    __m256i first = fs_outline_16_characters(text, width);
    __m256i second = fs_outline_16_characters(text + 16 * width, width);
    return _mm256_permute4x64_epi64(_mm256_packus_epi16(first, second), 0xD8);
}

/* A bit for each of 32 characters that is a sign, with the last one taken to end the text. */
FS_WITH_AVX2 static inline uint32_t fs_signs_among_32(const uint8_t *text, int width, const uint8_t *tables) {
    const __m256i by_low = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)tables));
    const __m256i by_high = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)tables + 1));
    const __m256i by_next = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)tables + 2));
    const __m256i nibble = _mm256_set1_epi8(15);
    __m256i bytes = fs_outline_32_characters(text, width);
    __m256i high = _mm256_and_si256(_mm256_srli_epi16(bytes, 4), nibble);
    __m256i next = _mm256_alignr_epi8(_mm256_permute2x128_si256(high, high, 0x81), high, 1);
    __m256i kinds = _mm256_and_si256(_mm256_shuffle_epi8(by_low, _mm256_and_si256(bytes, nibble)),
                                     _mm256_shuffle_epi8(by_high, high));
    kinds = _mm256_and_si256(kinds, _mm256_shuffle_epi8(by_next, next));
    return ~(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(kinds, _mm256_setzero_si256()));
}

/* The first sign from `at` on, or `length`. A character is `width` bytes; none past the text is read. */
FS_WITH_AVX2 static inline size_t fs_next_sign_avx2(const uint8_t *text, int width, size_t at, size_t length,
                                                    const uint8_t *tables) {
    uint32_t signs;
    for (; at + 32 < length; at += 31) {
        signs = fs_signs_among_32(text + at * width, width, tables) & 0x7FFFFFFF;
        if (signs) return at + fs_lowest_bit(signs);
    }
    if (at >= length) return length;
    if (length >= 32) {
        signs = fs_signs_among_32(text + (length - 32) * width, width, tables) >> (at + 32 - length);
    } else {
        uint8_t padded[32 * 4] = {0};
        memcpy(padded, text, length * width);
        signs = fs_signs_among_32(padded, width, tables) >> at;
    }
    return signs ? at + fs_lowest_bit(signs) : length;
}

#else
#define fs_next_sign_avx2(text, width, at, length, tables) 0
#endif

#endif
