/* bitmap.h: a set of addresses in the heap, which takes memory only where it has members. For the
 * child. */
#pragma once

#include "shape.h"

/* A bit for every 8 bytes, and in the summary a bit for every word of those. */
typedef struct {
    uint64_t *bits, *summary;
    size_t n_summary_words;
} SondeBitmap;

SondeBitmap sonde_bitmap_new(void);

static inline size_t sonde_bitmap_place(uintptr_t address)
{
    return (address - sonde_shape.heap_begin) / 8;
}

static inline bool sonde_bitmap_has(const SondeBitmap *bitmap, uintptr_t address)
{
    size_t place = sonde_bitmap_place(address);
    return bitmap->bits[place / 64] >> place % 64 & 1;
}

static inline void sonde_bitmap_add(SondeBitmap *bitmap, uintptr_t address)
{
    size_t place = sonde_bitmap_place(address), word = place / 64;
    bitmap->bits[word] |= UINT64_C(1) << place % 64;
    bitmap->summary[word / 64] |= UINT64_C(1) << word % 64;
}

static inline void sonde_bitmap_remove(SondeBitmap *bitmap, uintptr_t address)
{
    size_t place = sonde_bitmap_place(address);
    bitmap->bits[place / 64] &= ~(UINT64_C(1) << place % 64);
}

/* Removes the members in the order of their addresses, and visits each. What the visitor adds
 * behind itself stays. */
static inline void sonde_bitmap_drain(SondeBitmap *bitmap, void (*visit)(uintptr_t address))
{
    for (size_t i = 0; i < bitmap->n_summary_words; i++)
        while (bitmap->summary[i]) {
            size_t word = i * 64 + __builtin_ctzll(bitmap->summary[i]);
            uint64_t bits = bitmap->bits[word];
            bitmap->summary[i] &= bitmap->summary[i] - 1;
            bitmap->bits[word] = 0;
            for (; bits; bits &= bits - 1)
                visit(sonde_shape.heap_begin + (word * 64 + __builtin_ctzll(bits)) * 8);
        }
}
