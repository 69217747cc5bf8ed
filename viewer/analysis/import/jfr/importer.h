/* importer.h: what the parts that turn JFR events into a profile share. */
#pragma once

#include <sonde/profile.h>

#include "chunk.h"

/* A set of kinds of data: each measure, and the rest. */
#define JFR_GIVES(measure) (1U << SONDE_MEASURE_##measure)
#define JFR_TELEMETRY (1U << SONDE_N_MEASURES)
#define JFR_EVERYTHING (~0U)

/* What a chunk's samples mean. An interval is 0 where the file does not give it. */
typedef struct {
    bool async_profiler;
    bool has_cpu, has_wall; /* which of its samplers ran */
    bool timed_event;       /* its main event is a clock, and not such as cache misses */
    int64_t interval_ns, wall_interval_ns, native_interval_ns;
} JfrSettings;

typedef struct {
    SondeProfile *profile;
    SondeDictionary *dictionary;
    JfrChunk *chunk;
    int64_t origin_ns; /* the earliest chunk's start */
    double ns_per_tick;
    unsigned wanted;
    JfrSettings settings;
    bool has_tlab_events, has_cpu_time_events, marks_cpu_samples; /* in this chunk */
    uint32_t counted;                                             /* the label of untimed samples */
    uint32_t java, native, awake, asleep; /* those of wall samples; JFR tells no more of a state */
    SondeIndex meanings;                  /* see jfr_learn_meanings() */
    SondeIndex frames, runs, stacks;      /* ids by a hash of their bytes */
    GArray *path;                         /* scratch */
    GArray *collections, *readings;       /* see telemetry.c */
    SondeIndex collection_places;
    int64_t lost_samples, lost_bytes, heap_limit_bytes;
} JfrImporter;

typedef struct JfrHandler {
    const char *name;
    void (*handle)(JfrImporter *importer, const JfrRecord *event);
    unsigned gives;
    bool early; /* runs in a pass before all others */
} JfrHandler;

/* Each ends with a nullptr name. */
extern const JfrHandler jfr_sample_handlers[], jfr_telemetry_handlers[];

/* A length in ticks as nanoseconds, and an event's start as a time of the profile. */
int64_t jfr_duration(const JfrImporter *importer, int64_t ticks);
int64_t jfr_time(const JfrImporter *importer, const JfrRecord *event);

/* The dictionary's id for what a field refers to; 0 if the chunk lacks it. */
uint32_t jfr_stack(JfrImporter *importer, const JfrRecord *event);
uint32_t jfr_thread(JfrImporter *importer, const JfrRecord *event, JfrSlot slot);
uint32_t jfr_class(JfrImporter *importer, const JfrRecord *event, JfrSlot slot);
uint32_t jfr_string(JfrImporter *importer, const JfrRecord *event, JfrSlot slot);

/* What a key in a stack frame stands for in one chunk. */
typedef struct {
    uint64_t key;
    uint32_t hash; /* never 0 */
} JfrMeaning;

/* One JVM keeps its keys from chunk to chunk, so the same bytes are the same stack. This takes a
 * chunk's meanings, and forgets the known stacks if any key now stands for something else. */
void jfr_learn_meanings(JfrImporter *importer, const GArray *meanings);
void jfr_forget_stacks(JfrImporter *importer);

void jfr_telemetry_begin(JfrImporter *importer);
/* Adds the collections and gauges in the order of time, which events are not in. */
void jfr_telemetry_end(JfrImporter *importer);
