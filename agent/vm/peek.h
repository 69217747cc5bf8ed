/* peek.h: reads of this process's memory that cannot crash.
 *
 * The JVM frees and unmaps its structures without telling us. The kernel does these copies and
 * reports a bad address as an error, so the agent needs no SIGSEGV handler. Each call costs about
 * a microsecond. All are signal-safe, and may change errno. */
#pragma once

#include <string.h>
#include <sys/uio.h>

#include <sonde/base.h>

/* Call before the others, outside a signal handler. False if the system offers no such copy. */
bool sonde_peek_init(void);

/* In a child after a fork: read the copy, and not the parent. */
void sonde_peek_follow_fork(void);

/* False unless all of it could be read. */
bool sonde_peek(void *to, uintptr_t from, size_t size);

/* Reads several regions, one after the other, into `to`, with one system call. */
bool sonde_peek_regions(void *to, const struct iovec *regions, int n_regions);

/* Returns 0 for a bad address. */
uintptr_t sonde_peek_word(uintptr_t base, intptr_t offset);

/* Copies a C string, cut to fit. Gives "" for a bad address. */
void sonde_peek_text(char *to, size_t size, uintptr_t from);

/* A field of a structure that has been copied. */
static inline int32_t sonde_int_in(const char *copy, size_t offset)
{
    int32_t value;
    memcpy(&value, copy + offset, sizeof value);
    return value;
}
