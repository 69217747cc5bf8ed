/* document.h: one open application or snapshot, and what the user has chosen to see of it.
 *
 * Widgets observe the document and never call each other. All of this runs on the main thread. */
#pragma once

#include <gtk/gtk.h>

#include <sonde/client.h>
#include <sonde/view.h>

#define SONDE_TYPE_DOCUMENT (sonde_document_get_type())
G_DECLARE_FINAL_TYPE(SondeDocument, sonde_document, SONDE, DOCUMENT, GObject)

typedef enum {
    SONDE_DOCUMENT_OPENING, /* loading or connecting; there is no data yet */
    SONDE_DOCUMENT_FAILED,
    SONDE_DOCUMENT_SAVED,
    SONDE_DOCUMENT_LIVE,
    SONDE_DOCUMENT_RECONNECTING,
    SONDE_DOCUMENT_ENDED, /* the application exited or was left; its data stays */
} SondeDocumentState;

typedef enum {
    SONDE_CHANGE_STATE = 1 << 0,
    SONDE_CHANGE_DATA = 1 << 1,
    SONDE_CHANGE_RANGE = 1 << 2,
    SONDE_CHANGE_THREADS = 1 << 3,
    SONDE_CHANGE_OPTIONS = 1 << 4, /* the measure, and the filters on frames */
    SONDE_CHANGE_SEARCH = 1 << 5,
    SONDE_CHANGE_METHOD = 1 << 6,
    SONDE_CHANGE_ZOOM = 1 << 7,
    SONDE_CHANGE_HOVER = 1 << 8,
    SONDE_CHANGE_PROFILE = 1 << 9, /* to a compact copy with other ids, which ends every page */
    SONDE_CHANGE_QUERY = SONDE_CHANGE_RANGE | SONDE_CHANGE_THREADS | SONDE_CHANGE_OPTIONS,
} SondeChange;

static inline bool sonde_range_is_all(SondeRange range)
{
    return range.begin_ns == INT64_MIN && range.end_ns == INT64_MAX;
}

bool sonde_target_is_remote(const SondeTarget *target);
/* The length of "ssh://HOST" at the start of its name, or 0. */
size_t sonde_target_host_length(const SondeTarget *target);

/* Both return at once, in the state OPENING. */
SondeDocument *sonde_document_open_file(const char *path);
SondeDocument *sonde_document_open_target(const SondeTarget *target);

/* A run to compare: a profile that is open, or else a file. */
typedef struct {
    SondeProfile *profile;
    const char *path;
    bool is_live; /* then it is compared as it is now */
} SondeSide;

/* The first `n_before` runs against the others. Every view of it is a difference, as from
 * `sonde diff`; its own profile is the last run's. */
SondeDocument *sonde_document_open_comparison(const char *title, const SondeSide *sides, unsigned n,
                                              unsigned n_before);
bool sonde_document_is_comparison(SondeDocument *self);
/* Of SondeProfile; nullptr unless it is a comparison. */
GPtrArray *sonde_document_runs(SondeDocument *self, unsigned *n_before);

/* Cancels all work and drops the connection. */
void sonde_document_close(SondeDocument *self);

/* Calls `changed(owner)` after each of those changes, for as long as `owner` lives. */
void sonde_document_observe(SondeDocument *self, unsigned changes, void (*changed)(void *owner),
                            void *owner);

SondeDocumentState sonde_document_state(SondeDocument *self);
bool sonde_document_is_live(SondeDocument *self);  /* whether it takes commands now */
bool sonde_document_is_stale(SondeDocument *self); /* its file has changed since it opened */
const char *sonde_document_title(SondeDocument *self);
void sonde_document_set_title(SondeDocument *self, const char *title);
const char *sonde_document_path(SondeDocument *self);          /* nullptr for an application */
const SondeTarget *sonde_document_target(SondeDocument *self); /* nullptr for a file */
const char *sonde_document_failure(SondeDocument *self);       /* why FAILED or RECONNECTING */

/* Never nullptr, and the same for the life of any page. Lock it to read it. */
SondeProfile *sonde_document_profile(SondeDocument *self);
/* For saving, after a dialog: the pages wait for that to close before they turn to a new one. */
SondeProfile *sonde_document_latest_profile(SondeDocument *self);
/* These take the lock themselves. */
SondeRange sonde_document_span(SondeDocument *self);
const char *sonde_document_property(SondeDocument *self, const char *key); /* or nullptr */
bool sonde_document_has_measure(SondeDocument *self, SondeMeasure measure);
bool sonde_document_has_heap(SondeDocument *self);
bool sonde_document_has_gauge(SondeDocument *self, const char *name);
bool sonde_document_has_events(SondeDocument *self, const char *type);
/* Whether the live agent records that mode; nullptr stands for any. */
bool sonde_document_is_recording(SondeDocument *self, const char *mode);
bool sonde_document_is_paused(SondeDocument *self);

/* The range, threads, measure and filters that every view starts from. */
const SondeQuery *sonde_document_query(SondeDocument *self);
void sonde_document_set_range(SondeDocument *self, SondeRange range);
SondeRange sonde_document_range(SondeDocument *self); /* SONDE_RANGE_ALL if none is chosen */
/* As sonde_query_set(), and adding or removing one value of a repeatable option, like "thread". */
void sonde_document_set_option(SondeDocument *self, const char *name, const char *value);
void sonde_document_toggle_option(SondeDocument *self, const char *name, const char *value);
void sonde_document_add_option(SondeDocument *self, const char *name, const char *value);
bool sonde_document_has_flag(SondeDocument *self, const char *name); /* accepts nullptr */
void sonde_document_toggle_flag(SondeDocument *self, const char *name);
void sonde_document_set_measure(SondeDocument *self, SondeMeasure measure);
SondeMeasure sonde_document_measure(SondeDocument *self);
/* The options that narrow the views, each shown as a chip that removes it. */
typedef struct {
    const char *option, *title;
} SondeFilter;

extern const SondeFilter sonde_filters[]; /* ends with a nullptr option */

/* Which of RANGE, THREADS and OPTIONS narrow the views now. */
unsigned sonde_document_filters(SondeDocument *self);
void sonde_document_clear_filters(SondeDocument *self);
/* Takes back the last change of threads or filters. */
bool sonde_document_can_undo(SondeDocument *self);
void sonde_document_undo(SondeDocument *self);

void sonde_document_set_search(SondeDocument *self, const char *text);
const char *sonde_document_search(SondeDocument *self); /* "" if none */

void sonde_document_select_method(SondeDocument *self, const char *method, const char *signature);
const char *sonde_document_method(SondeDocument *self);    /* or nullptr */
const char *sonde_document_signature(SondeDocument *self); /* or nullptr */

/* Turns to the selected method's source, at a line of it; 0 stands for the hottest. */
void sonde_document_show_source(SondeDocument *self, unsigned line);
unsigned sonde_document_line(SondeDocument *self);

/* The time that charts show: the zoomed part, or else all that has data. The page in front says
 * whether its data is samples, which may have been taken in a small part of a long run. */
void sonde_document_set_axis(SondeDocument *self, bool is_sampled);
void sonde_document_set_zoom(SondeDocument *self, SondeRange zoom);
SondeRange sonde_document_zoom(SondeDocument *self); /* SONDE_RANGE_ALL if not zoomed */
SondeRange sonde_document_shown_time(SondeDocument *self);
/* Multiplies the length of the shown time, keeping the anchor in its place. */
void sonde_document_zoom_by(SondeDocument *self, double factor, int64_t anchor_ns);
/* The time under the pointer, or SONDE_UNKNOWN. */
void sonde_document_set_hover(SondeDocument *self, int64_t time_ns);
int64_t sonde_document_hover(SondeDocument *self);

/* Turns to a page, and to a tab within it: "gc", "cpu/methods". Emits "show" with that path. */
void sonde_document_show(SondeDocument *self, const char *path);

/* Puts plain text in an info bar above the pages. Emits "notice". */
void sonde_document_notify(SondeDocument *self, GtkMessageType type, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Gives the agent a command from a worker thread. A failure is shown in an info bar, and then
 * `answers` is nullptr. `done` may be nullptr, and is not called once the object `owner` is gone.
 */
typedef void (*SondeCommandDone)(void *owner, const char *const *answers);
void sonde_document_command(SondeDocument *self, const char *name, const char *const *arguments,
                            SondeCommandDone done, void *owner);

/* A new connection to the document's own JVM, for a worker thread. */
SondeClient *sonde_document_connect(SondeDocument *self, GCancellable *cancel, GError **error);
