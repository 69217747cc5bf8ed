/* reading.h: one reading of the ledger: the process's resident bytes, by part. */
#pragma once

#include <sonde/base.h>

typedef enum {
#define PART(id, ...) SONDE_PART_##id,
#include <sonde/ledger.def>
#undef PART
    SONDE_N_PARTS
} SondePart;

/* What the JVM says of memory that its address does not give away. Any may be SONDE_UNKNOWN. */
typedef struct {
    int64_t metaspace_bytes, direct_bytes, history_bytes;
    int64_t gc_malloc_bytes, jvm_malloc_bytes; /* from Native Memory Tracking */
} SondeAccounts;

typedef struct {
    int64_t bytes[SONDE_N_PARTS]; /* SONDE_UNKNOWN for a part that lies within others */
    bool has_foreign_malloc;      /* such as jemalloc, whose memory is not known */
    int64_t walk_ns;              /* spent in malloc's arenas, which keep a pace of their own */
} SondeReading;

/* Whether to walk malloc's arenas, to tell what is in use from what is free. */
typedef enum {
    SONDE_EFFORT_QUICK, /* if that is due, and they are small */
    SONDE_EFFORT_USUAL, /* if that is due */
    SONDE_EFFORT_FULL,
} SondeEffort;

/* Takes milliseconds, and more for each gigabyte outside the Java heap. It calls no JNI. One thread
 * at a time. Returns 0 or a negative errno. */
int sonde_reading_take(const SondeAccounts *accounts, SondeEffort effort, SondeReading *reading);
