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
    SONDE_CHANGE_QUERY = SONDE_CHANGE_RANGE | SONDE_CHANGE_THREADS | SONDE_CHANGE_OPTIONS,
} SondeChange;

/* Both return at once, in the state OPENING. */
SondeDocument *sonde_document_open_file(const char *path);
SondeDocument *sonde_document_open_target(const SondeTarget *target);
/* Cancels all work and drops the connection. */
void sonde_document_close(SondeDocument *document);

/* Calls `changed(owner)` after each of those changes, for as long as `owner` lives. */
void sonde_document_observe(SondeDocument *document, unsigned changes, void (*changed)(void *owner),
                            void *owner);

SondeDocumentState sonde_document_state(SondeDocument *document);
bool sonde_document_is_live(SondeDocument *document); /* whether it takes commands now */
const char *sonde_document_title(SondeDocument *document);
const char *sonde_document_path(SondeDocument *document);          /* NULL for an application */
const SondeTarget *sonde_document_target(SondeDocument *document); /* NULL for a file */
const char *sonde_document_failure(SondeDocument *document);       /* why FAILED or RECONNECTING */

/* Never NULL, and the same for the life of any page. Lock it to read it. */
SondeProfile *sonde_document_profile(SondeDocument *document);
/* These take the lock themselves. */
SondeRange sonde_document_span(SondeDocument *document);
const char *sonde_document_property(SondeDocument *document, const char *key); /* or NULL */
bool sonde_document_has_measure(SondeDocument *document, SondeMeasure measure);
bool sonde_document_has_gauge(SondeDocument *document, const char *name);
bool sonde_document_has_events(SondeDocument *document, const char *type);
/* Whether the live agent records that mode; NULL stands for any. */
bool sonde_document_is_recording(SondeDocument *document, const char *mode);

/* The range, threads, measure and filters that every view starts from. */
const SondeQuery *sonde_document_query(SondeDocument *document);
void sonde_document_set_range(SondeDocument *document, SondeRange range);
SondeRange sonde_document_range(SondeDocument *document); /* SONDE_RANGE_ALL if none is chosen */
/* As sonde_query_set(), and adding or removing one value of a repeatable option, like "thread". */
void sonde_document_set_option(SondeDocument *document, const char *name, const char *value);
void sonde_document_toggle_option(SondeDocument *document, const char *name, const char *value);
void sonde_document_set_measure(SondeDocument *document, SondeMeasure measure);
SondeMeasure sonde_document_measure(SondeDocument *document);
/* Takes back the last change of threads or filters. */
bool sonde_document_can_undo(SondeDocument *document);
void sonde_document_undo(SondeDocument *document);

void sonde_document_set_search(SondeDocument *document, const char *text);
const char *sonde_document_search(SondeDocument *document); /* "" if none */

void sonde_document_select_method(SondeDocument *document, const char *method,
                                  const char *signature);
const char *sonde_document_method(SondeDocument *document);    /* or NULL */
const char *sonde_document_signature(SondeDocument *document); /* or NULL */

/* The time that charts show: the zoomed part, or else the whole span. */
void sonde_document_set_zoom(SondeDocument *document, SondeRange zoom);
SondeRange sonde_document_zoom(SondeDocument *document); /* SONDE_RANGE_ALL if not zoomed */
SondeRange sonde_document_shown_time(SondeDocument *document);
/* The time under the pointer, or SONDE_UNKNOWN. */
void sonde_document_set_hover(SondeDocument *document, int64_t time_ns);
int64_t sonde_document_hover(SondeDocument *document);

/* Turns to a page, and to a tab within it: "gc", "cpu/methods". Emits "show" with that path. */
void sonde_document_show(SondeDocument *document, const char *path);

/* Puts plain text in an info bar above the pages. Emits "notice". */
void sonde_document_notify(SondeDocument *document, GtkMessageType type, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Gives the agent a command from a worker thread. A failure is shown in an info bar, and then
 * `answers` is NULL. `done` may be NULL, and is not called once the object `owner` is gone. */
typedef void (*SondeCommandDone)(void *owner, const char *const *answers);
void sonde_document_command(SondeDocument *document, const char *command,
                            const char *const *arguments, SondeCommandDone done, void *owner);
