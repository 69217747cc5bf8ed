/* decoder.h: checks flushes, and moves what they hold into a dictionary. Not thread-safe. */
#pragma once

#include <sonde/encoder.h>

typedef struct SondeDecoder SondeDecoder;

/* Called in this order for each flush, with the ids of the decoder's dictionary. Any may be
 * nullptr.
 */
typedef struct {
    void (*flush)(void *data, const SondeFlushInfo *info);
    void (*samples)(void *data, SondeMeasure measure, const SondeSample *samples, size_t n);
    void (*events)(void *data, const SondeEventType *type, int64_t *const *columns, size_t n_rows);
    void (*gauge)(void *data, const char *name, int64_t time_ns, int64_t value);
    void (*property)(void *data, const char *key, const char *value);
} SondeDecoderSink;

SondeDecoder *sonde_decoder_new(SondeDictionary *dictionary, const SondeDecoderSink *sink,
                                void *data);
void sonde_decoder_free(SondeDecoder *decoder);

/* Returns 0, -EBADMSG or -ENOMEM. A damaged flush delivers nothing, and the rest of its chunk is
 * refused too. */
int sonde_decoder_feed(SondeDecoder *decoder, const SondeBlockView *block);

/* Makes a new decoder go on in the chunk where another is. `translate_id` gives each of that one's
 * ids in this one's dictionary. False without memory. */
bool sonde_decoder_take_over(SondeDecoder *decoder, const SondeDecoder *old,
                             uint32_t (*translate_id)(void *data, SondeFieldType type, uint32_t id),
                             void *data);

/* Feeding in two steps, of which any thread may take the first. */
typedef struct SondeUnpacked SondeUnpacked;

SondeUnpacked *sonde_flush_unpack(const SondeBlockView *block); /* nullptr if it is damaged */
void sonde_unpacked_free(SondeUnpacked *unpacked);              /* accepts nullptr */
/* Accepts nullptr. It changes the flush, which can then only be freed. */
int sonde_decoder_take(SondeDecoder *decoder, SondeUnpacked *unpacked);
