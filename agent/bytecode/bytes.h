/* bytes.h: big-endian reading and writing. A failure sticks, so check once, at the end. */
#pragma once

#include <stdlib.h>
#include <string.h>

#include <sonde/base.h>

/* Past the end, reads give 0 and set `failed`. */
typedef struct {
    const uint8_t *at, *end;
    bool failed;
} SondeCursor;

/* A zeroed one is empty. Free `items`. */
typedef struct {
    uint8_t *items;
    size_t n, capacity;
    bool failed;
} SondeBytes;

static inline SondeCursor sonde_cursor(const uint8_t *data, size_t size)
{
    return (SondeCursor){data, data + size};
}

/* Steps over `size` bytes, and returns a cursor on them. */
static inline SondeCursor sonde_take(SondeCursor *cursor, size_t size)
{
    if (size > (size_t)(cursor->end - cursor->at)) {
        *cursor = (SondeCursor){cursor->end, cursor->end, true};
        return *cursor;
    }
    cursor->at += size;
    return sonde_cursor(cursor->at - size, size);
}

static inline uint32_t sonde_take_number(SondeCursor *cursor, int size)
{
    uint32_t value = 0;

    for (SondeCursor part = sonde_take(cursor, size); part.at < part.end; part.at++)
        value = value << 8 | *part.at;
    return value;
}

static inline uint8_t sonde_take_u1(SondeCursor *cursor)
{
    return sonde_take_number(cursor, 1);
}

static inline uint16_t sonde_take_u2(SondeCursor *cursor)
{
    return sonde_take_number(cursor, 2);
}

static inline uint32_t sonde_take_u4(SondeCursor *cursor)
{
    return sonde_take_number(cursor, 4);
}

static inline bool sonde_cursor_is_spent(const SondeCursor *cursor)
{
    return !cursor->failed && cursor->at == cursor->end;
}

static inline void sonde_put(SondeBytes *bytes, const void *data, size_t size)
{
    if (!SONDE_RESERVE(*bytes, bytes->n + size)) {
        bytes->failed = true;
    } else if (size) {
        memcpy(bytes->items + bytes->n, data, size);
        bytes->n += size;
    }
}

static inline void sonde_put_u1(SondeBytes *bytes, uint32_t value)
{
    sonde_put(bytes, (uint8_t[]){value}, 1);
}

static inline void sonde_put_u2(SondeBytes *bytes, uint32_t value)
{
    sonde_put(bytes, (uint8_t[]){value >> 8, value}, 2);
}

static inline void sonde_put_u4(SondeBytes *bytes, uint32_t value)
{
    sonde_put(bytes, (uint8_t[]){value >> 24, value >> 16, value >> 8, value}, 4);
}

/* Overwrites a number that was put earlier. */
static inline void sonde_patch(SondeBytes *bytes, size_t at, int size, uint32_t value)
{
    for (int i = 0; i < size && !bytes->failed; i++)
        bytes->items[at + i] = value >> 8 * (size - 1 - i);
}
