/* encoder.h: gathers data that refers to a dictionary, and turns it into flushes that carry the
 * entries they need. Not thread-safe. */
#pragma once

#include <sonde/block.h>
#include <sonde/dictionary.h>

typedef struct SondeEncoder SondeEncoder;

typedef enum {
    SONDE_DISCARD_NOTHING,
    SONDE_DISCARD_STATISTICS,
    SONDE_DISCARD_EVERYTHING,
} SondeDiscard;

typedef struct {
    int64_t begin_ns, end_ns; /* equal for a flush that covers no time */
    uint64_t sequence;
    SondeDiscard discard;
} SondeFlushInfo;

/* With `stands_alone`, every flush decodes by itself; otherwise flushes form chunks.
 * The dictionary must outlive the encoder. Returns nullptr without memory. */
SondeEncoder *sonde_encoder_new(const SondeDictionary *dictionary, bool stands_alone);
void sonde_encoder_free(SondeEncoder *encoder);

/* A flush holds either samples with times or folded ones, for each measure. */
void sonde_encoder_sample(SondeEncoder *encoder, SondeMeasure measure, const SondeSample *sample);
/* `type` must stay valid until the flush. With nullptr for `values`, the type is sent with no rows.
 */
void sonde_encoder_event(SondeEncoder *encoder, const SondeEventType *type, const int64_t *values);
void sonde_encoder_gauge(SondeEncoder *encoder, const char *name, int64_t value);
void sonde_encoder_property(SondeEncoder *encoder, const char *key, const char *value);

/* How many values wait for the next flush. */
size_t sonde_encoder_pending(const SondeEncoder *encoder);

/* Returns what was gathered, compressed. If memory ran out, returns nullptr and starts a new chunk.
 */
SondeBlock *sonde_encoder_flush(SondeEncoder *encoder, const SondeFlushInfo *info);

/* Makes the next flush start a chunk. Call it right after a flush, and always when the dictionary
 * has forgotten its stacks. */
void sonde_encoder_new_chunk(SondeEncoder *encoder);

/* Ends a snapshot with its kind and its name, which may be nullptr. Returns 0 or a negative errno.
 */
int sonde_file_write_label(int fd, const char *kind, const char *name);
