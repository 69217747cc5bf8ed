#include "radix.h"

#define FEW 64
#define DIGIT_BITS 8
#define N_DIGITS (1 << DIGIT_BITS)

static void sort_few(SondeKeyed *items, size_t n)
{
    for (size_t i = 1; i < n; i++) {
        const SondeKeyed item = items[i];
        size_t place = i;
        for (; place && items[place - 1].key > item.key; place--)
            items[place] = items[place - 1];
        items[place] = item;
    }
}

static void sort_by_digit(const SondeKeyed *from, SondeKeyed *to, size_t n, unsigned shift)
{
    size_t next[N_DIGITS] = {};

    for (size_t i = 0; i < n; i++)
        next[(from[i].key >> shift) % N_DIGITS]++;
    for (size_t digit = 0, sum = 0; digit < N_DIGITS; digit++) {
        sum += next[digit];
        next[digit] = sum - next[digit];
    }
    for (size_t i = 0; i < n; i++)
        to[next[(from[i].key >> shift) % N_DIGITS]++] = from[i];
}

void sonde_radix_sort(SondeKeyed *items, size_t n)
{
    if (n <= FEW) {
        sort_few(items, n);
        return;
    }

    g_autofree SondeKeyed *spare = g_new(SondeKeyed, n);
    SondeKeyed *sorted = items;
    uint64_t differing = 0;

    for (size_t i = 1; i < n; i++)
        differing |= items[i].key ^ items[0].key;
    for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
        if ((differing >> shift) % N_DIGITS == 0)
            continue;
        SondeKeyed *other = sorted == items ? spare : items;
        sort_by_digit(sorted, other, n, shift);
        sorted = other;
    }
    if (sorted != items)
        memcpy(items, sorted, n * sizeof *items);
}
