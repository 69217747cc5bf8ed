/* format.h: a kind of file that opens as a profile. formats.def lists them all. */
#pragma once

#include <sonde/profile.h>

#define SONDE_INPUT_HEAD_BYTES 8192

typedef struct {
    const char *path;
    GBytes *bytes;       /* the whole file, mapped */
    bool gzip;           /* then `bytes` is still compressed */
    const uint8_t *head; /* its first few kilobytes, decompressed */
    size_t head_size;
    bool only_samples;   /* then a format may leave out all but those of `measure` */
    const char *measure; /* nullptr for the default one */
    const SondeProgress *progress;
    GCancellable *cancel;
} SondeInput;

typedef struct {
    const char *name;
    bool (*recognises)(const uint8_t *head, size_t size);
    /* Fills an empty profile. A file that opens in part succeeds, and adds a note. The caller
     * puts the file's name before the error. */
    gboolean (*load)(SondeProfile *profile, const SondeInput *input, GError **error);
} SondeFormat;

/* The whole file, decompressed if need be. Of a gzip file that is cut short or damaged, it gives
 * what it can and adds a note to the profile. */
GBytes *sonde_input_contents(const SondeInput *input, SondeProfile *profile, GError **error);

/* The JVM's and the agent's own limits on depth are far lower. */
#define SONDE_MAX_STACK_FRAMES 100000

/* Real profiles expand less than a hundredfold; deflate's own bound is about a thousandfold. */
#define SONDE_MAX_EXPANSION 500

static inline size_t sonde_most_expanded(size_t gzip_bytes)
{
    return MAX(gzip_bytes * SONDE_MAX_EXPANSION, 256 << 20);
}
