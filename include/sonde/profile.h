/* profile.h: a recording in the viewer's memory, from a file or from a live JVM.
 *
 * A live profile grows on another thread. Hold the read lock while you use anything that the
 * getters return; sonde_view_run() and lazy tables do that for you. Texts, and ids of the
 * dictionary, stay valid for the profile's life. Times count from the recording's start. */
#pragma once

#include <gio/gio.h>

#include <sonde/block.h>
#include <sonde/dictionary.h>

typedef struct SondeProfile SondeProfile;

typedef struct {
    int64_t begin_ns, end_ns; /* the end is outside the range */
} SondeRange;

/* Only a range that is open at the start holds the folded samples. */
#define SONDE_RANGE_ALL ((SondeRange){INT64_MIN, INT64_MAX})

static inline bool sonde_range_holds(SondeRange range, int64_t time_ns)
{
    return time_ns >= range.begin_ns && time_ns < range.end_ns;
}

typedef struct {
    int64_t time_ns, value;
} SondePoint;

typedef struct SondeEvents SondeEvents;

typedef struct {
    const char *key, *value;
} SondeProperty;

/* May be called on any thread. `total` is 0 if it is not known. */
typedef struct {
    void (*report)(void *data, const char *stage, uint64_t done, uint64_t total);
    void *data;
} SondeProgress;

void sonde_progress_report(const SondeProgress *progress, const char *stage, uint64_t done,
                           uint64_t total); /* accepts nullptr */

SondeProfile *sonde_profile_new(void);
SondeProfile *sonde_profile_ref(SondeProfile *profile);
void sonde_profile_unref(SondeProfile *profile); /* accepts nullptr */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeProfile, sonde_profile_unref)

/* The G_IO_ERROR for a file that is in none of the formats. */
#define SONDE_ERROR_FOREIGN_FILE G_IO_ERROR_NOT_REGULAR_FILE

/* Opens a file of any format in formats.def, by its content. What opens only in part has notes. */
SondeProfile *sonde_profile_load(const char *path, const SondeProgress *progress,
                                 GCancellable *cancel, GError **error);
/* The same where only the samples of one measure are needed, which is faster for some formats.
 * A nullptr `measure` is the default one. */
SondeProfile *sonde_profile_load_samples(const char *path, const char *measure,
                                         const SondeProgress *progress, GCancellable *cancel,
                                         GError **error);

/* Writes a performance snapshot of all but the blocks. It does not overwrite. */
gboolean sonde_profile_save(SondeProfile *profile, const char *path, const char *name,
                            GError **error);

/* Reading. The lock may be taken again by the thread that holds it. */
void sonde_profile_lock(SondeProfile *profile);
void sonde_profile_unlock(SondeProfile *profile);

/* Grows with every change. Needs no lock. */
unsigned sonde_profile_revision(SondeProfile *profile);

/* The place in the agent's history that the profile has reached. */
uint64_t sonde_profile_sequence(SondeProfile *profile);

const SondeDictionary *sonde_profile_dictionary(SondeProfile *profile);
/* The time that the recording covers; empty if none. */
SondeRange sonde_profile_span(SondeProfile *profile);
/* The part of that in which samples with times were being taken; all of it if there is none. */
SondeRange sonde_profile_sampled_span(SondeProfile *profile);

/* Roughly in the order of time. */
const SondeSample *sonde_profile_samples(SondeProfile *profile, SondeMeasure measure, size_t *n);

/* In the order of time. A gauge that was never read has no points. */
const SondePoint *sonde_profile_gauge(SondeProfile *profile, const char *name, size_t *n);
const char *const *sonde_profile_gauge_names(SondeProfile *profile, size_t *n);

/* Returns nullptr if the type was never recorded; the next two accept that. */
const SondeEvents *sonde_profile_events(SondeProfile *profile, const char *type);
size_t sonde_events_count(const SondeEvents *events);
/* One value for each row. A field that the recording lacks, or has with another type, reads as
 * SONDE_UNKNOWN for numbers and as 0 for the rest, so ids are always safe to look up. */
const int64_t *sonde_events_column(const SondeEvents *events, const char *field,
                                   SondeFieldType type);

const char *sonde_profile_property(SondeProfile *profile, const char *key); /* or nullptr */
const SondeProperty *sonde_profile_properties(SondeProfile *profile, size_t *n);

/* What the user must know about this data, such as that the file was cut short. */
const char *const *sonde_profile_notes(SondeProfile *profile, size_t *n);

/* Of SondeProperty: the notes, keyed by themselves, and the agent's warnings, each text once.
 * It takes the lock itself. */
GArray *sonde_profile_warnings(SondeProfile *profile);

/* The blocks that are not flushes, such as an object graph, still compressed. */
const SondeBlockView *sonde_profile_blocks(SondeProfile *profile, size_t *n);

/* Anything else that belongs to the profile, such as a heap. These two need no lock, and may be
 * called under it. The first attachment of a name stays: a later one is freed, and the first is
 * returned. `name` is static. */
void *sonde_profile_attach(SondeProfile *profile, const char *name, void *data,
                           GDestroyNotify destroy);
void *sonde_profile_attachment(SondeProfile *profile, const char *name);

/* Writing. Each takes the write lock, so the caller must not hold the read lock. */
gboolean sonde_profile_feed(SondeProfile *profile, const SondeBlockView *block, GError **error);
void sonde_profile_set_property(SondeProfile *profile, const char *key, const char *value);
void sonde_profile_add_note(SondeProfile *profile, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* For a reader that passes data on: drops the samples, the events and all but each gauge's last
 * point, and starts the span at its end. */
void sonde_profile_forget(SondeProfile *profile);
/* For a reader that stays connected: keeps the memory bounded, as the agent's history does. Past
 * `detail_bytes`, the oldest samples fold into totals and the events of their time go. Past
 * `lasting_bytes`, the oldest points of gauges and the oldest rare events go. */
void sonde_profile_bound(SondeProfile *profile, size_t detail_bytes, size_t lasting_bytes);
/* For the thread that feeds a profile without end. Once many of its names, stacks and threads are
 * no longer used, or its totals are beyond the limits in model.h, it trades the reference for a
 * smaller copy with other ids, and returns true. The next flushes go into that. */
bool sonde_profile_compact(SondeProfile **profile);
/* That copy, of a profile that was fed. It takes only the read lock. */
SondeProfile *sonde_profile_copy(SondeProfile *from);

/* For importers and tests, which fill a profile before anyone else sees it. */
SondeDictionary *sonde_profile_edit_dictionary(SondeProfile *profile);
void sonde_profile_add_samples(SondeProfile *profile, SondeMeasure measure,
                               const SondeSample *samples, size_t n);
void sonde_profile_add_event(SondeProfile *profile, const SondeEventType *type,
                             const int64_t *values);
void sonde_profile_add_gauge(SondeProfile *profile, const char *name, int64_t time_ns,
                             int64_t value);
void sonde_profile_cover(SondeProfile *profile, SondeRange span);
