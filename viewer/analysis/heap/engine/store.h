/* store.h: memory for the large arrays of heap analysis, within a limit.
 *
 * An array that does not fit is a mapping of a nameless file, and a thread gives such pages back
 * to the kernel whenever they pass the limit. Any thread may use a store. */
#pragma once

#include <gio/gio.h>
#include <stdint.h>

typedef struct SondeStore SondeStore;

/* A limit of 0 stands for what the machine or the cgroup has free. */
SondeStore *sonde_store_new(uint64_t limit_bytes);
void sonde_store_free(SondeStore *store); /* and every array in it; accepts nullptr */

/* Zeroed, and aligned to a page. */
void *sonde_store_alloc(SondeStore *store, uint64_t bytes, GError **error);
/* For an array that fills from its start, to an end that is not yet known. */
void *sonde_store_reserve(SondeStore *store, uint64_t most_bytes, uint64_t likely_bytes,
                          GError **error);
void sonde_store_release(SondeStore *store, const void *array); /* accepts nullptr */

/* Has the kernel provide the pages of an array's start now, so that another thread which is filling
 * it need not wait for them. It leaves an array on disk alone. */
void sonde_store_populate(SondeStore *store, void *array, uint64_t bytes);

/* Maps part of a file, read-only. With an `array`, the file must hold the same bytes: it takes the
 * array's place, which frees its memory, and readers on other threads notice nothing.
 * Returns nullptr on failure. */
void *sonde_store_map(SondeStore *store, const void *array, int fd, uint64_t offset,
                      uint64_t bytes);

/* An array that is released at the end of its block: g_auto(SondeLoan). */
typedef struct {
    SondeStore *store;
    void *array;
} SondeLoan;

static inline SondeLoan sonde_store_lend(SondeStore *store, uint64_t bytes, GError **error)
{
    return (SondeLoan){store, sonde_store_alloc(store, bytes, error)};
}

static inline void sonde_loan_clear(SondeLoan *loan)
{
    sonde_store_release(loan->store, g_steal_pointer(&loan->array));
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SondeLoan, sonde_loan_clear)

/* Arrays of bits. */
static inline uint64_t sonde_bits_bytes(uint64_t n)
{
    return (n / 64 + 1) * sizeof(uint64_t);
}

static inline bool sonde_bit(const uint64_t *bits, uint64_t i)
{
    return bits[i / 64] >> (i % 64) & 1;
}

static inline void sonde_bit_set(uint64_t *bits, uint64_t i)
{
    bits[i / 64] |= UINT64_C(1) << (i % 64);
}
