/* profile-private.h: what the profile's own files share. */
#pragma once

#include <sonde/decoder.h>
#include <sonde/parallel.h>
#include <sonde/profile.h>

struct SondeProfile {
    GRWLock lock;
    int revision;
    uint64_t sequence;
    SondeRange span;
    SondeDictionary *dictionary;
    SondeDecoder *decoder;
    bool only_samples; /* then the samples of other measures are dropped */
    int only_measure;  /* -1 for the default one */
    GStringChunk *texts;
    GArray *samples[SONDE_N_MEASURES];
    GHashTable *events; /* name to SondeEvents */
    GHashTable *gauges; /* name to an array of SondePoint */
    GPtrArray *gauge_names, *notes;
    GArray *properties, *blocks;
    GHashTable *property_places; /* key to its index in `properties`, plus 1 */
    GPtrArray *block_copies;
    SondeLock attachment_lock;
    GArray *attachments;

    size_t detail_bytes;      /* the last bound, or 0 */
    size_t n_changes;         /* of properties, whose old values stay in `texts` */
    size_t compacted_entries; /* what compaction measures growth against */
};

/* Both need the write lock, and the second gives it up. `data` is the profile. */
void sonde_profile_put_property(void *data, const char *key, const char *value);
void sonde_profile_end_change(SondeProfile *profile);

/* How many of the samples are totals, which come before those that have times. */
size_t sonde_samples_count_totals(const GArray *samples);

/* Folds the oldest samples, until the stacks of the others also fit in the last bound. */
void sonde_profile_bound_stacks(SondeProfile *profile);
