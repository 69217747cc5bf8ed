/* compressed.h: the streams in which HotSpot packs line numbers and the scopes of compiled code. */
#pragma once

#include "vm/layout.h"

typedef struct {
    const uint8_t *next, *end;
    bool is_overrun;
} SondeCompressed;

static inline uint8_t sonde_compressed_byte(SondeCompressed *stream)
{
    stream->is_overrun |= stream->next == stream->end;
    return stream->is_overrun ? 0 : *stream->next++;
}

/* Pack200's UNSIGNED5. Since JDK 20 it leaves the zero byte out. */
static inline uint32_t sonde_compressed_number(SondeCompressed *stream)
{
    uint32_t sum = 0, excluded = sonde_layout.java_version >= 20;
    for (int i = 0; i < 5; i++) {
        uint32_t byte = sonde_compressed_byte(stream);
        sum += (byte - excluded) << 6 * i;
        if (byte < 192)
            break;
    }
    return sum;
}

static inline int32_t sonde_compressed_signed(SondeCompressed *stream)
{
    uint32_t value = sonde_compressed_number(stream);
    return (int32_t)(value >> 1 ^ -(value & 1));
}
