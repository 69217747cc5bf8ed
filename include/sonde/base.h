/* base.h: the few tools that code without GLib needs. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define SONDE_COUNT(array) (sizeof(array) / sizeof(array)[0])
#define SONDE_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

#define SONDE_US INT64_C(1000)
#define SONDE_MS INT64_C(1000000)
#define SONDE_SECOND INT64_C(1000000000)

/* glibc's macro, for musl. */
#ifndef __GLIBC__
#define TEMP_FAILURE_RETRY(call)                                                                   \
    ({                                                                                             \
        long result_;                                                                              \
        do                                                                                         \
            result_ = (call);                                                                      \
        while (result_ == -1 && errno == EINTR);                                                   \
        result_;                                                                                   \
    })
#endif

/* A figure that is not known. It is shown as unknown, never as zero. */
#define SONDE_UNKNOWN INT64_MIN

/* A sentence for the user: the cause, and what to do. */
typedef struct {
    char text[512];
} SondeError;

/* Fills in the error, if it is not nullptr, and returns `code`, a negative errno. */
int sonde_fail(SondeError *error, int code, const char *format, ...) SONDE_PRINTF(3, 4);

/* CLOCK_MONOTONIC. Signal-safe. */
int64_t sonde_now_ns(void);

/* Writes everything, through interruptions and short writes. Returns 0 or a negative errno. */
int sonde_write_all(int fd, const void *data, size_t size);
/* The same at an offset, or if that is negative at the file's position. */
int sonde_write_all_at(int fd, const void *data, size_t size, int64_t offset);

/* A growing array; a zeroed one is empty. Free `items`. */
#define SONDE_ARRAY(Type)                                                                          \
    struct {                                                                                       \
        Type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        size_t n, capacity;                                                                        \
    }

/* Makes room for `total` items; new room is zeroed. False if memory ran out. */
#define SONDE_RESERVE(array, total)                                                                \
    ((total) <= (array).capacity ||                                                                \
     sonde_grow(&(array).items, &(array).capacity, (total), sizeof *(array).items))

/* Appends a value. False if memory ran out. */
#define SONDE_PUSH(array, ...)                                                                     \
    (SONDE_RESERVE(array, (array).n + 1) && ((array).items[(array).n++] = (__VA_ARGS__), true))

bool sonde_grow(void *items_address, size_t *capacity, size_t total, size_t item_size);
