/* feed.h: a standing query that keeps a widget up to date.
 *
 * A feed runs a view on a worker thread, with the document's query and its own options on top.
 * It runs while its widget is on screen: at once when the user changes something, which cancels
 * the run before, and at a pace that leaves the CPU free when live data arrives. It is freed with
 * its widget. */
#pragma once

#include "document/document.h"

typedef struct SondeFeed SondeFeed;

/* Either `result` or `error` is set, or neither when the feed was disabled. A table is borrowed:
 * take a reference to keep it. A job's result lasts until the next call. */
typedef void (*SondeFeedDone)(void *owner, void *result, const GError *error);

/* `view` is a name from views.def. */
SondeFeed *sonde_feed_new(SondeDocument *document, const char *view, SondeFeedDone done,
                          void *owner_widget);

/* Work whose result is not a table. `run` holds the profile's read lock, on a worker thread. */
typedef struct {
    void *(*run)(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                 GError **error);
    GDestroyNotify free;
} SondeJob;

SondeFeed *sonde_feed_new_job(SondeDocument *document, const SondeJob *job, SondeFeedDone done,
                              void *owner_widget);

void sonde_feed_set_view(SondeFeed *feed, const char *view);
/* Overrides the document's option. nullptr ends the override. */
void sonde_feed_set(SondeFeed *feed, const char *option, const char *value);
/* Leaves out these options of the document: "invert by-thread". The text is not copied. */
void sonde_feed_ignore(SondeFeed *feed, const char *options);
/* The changes that make it run again; by default DATA and QUERY. It does not pass on the parts of
 * the query that it does not follow. With METHOD it passes the selected one as "method", and is
 * disabled while there is none. With ZOOM its range is the shown time. */
void sonde_feed_follow(SondeFeed *feed, unsigned changes);
/* Turns each table into another result, still on the worker thread. Set it before the first run. */
typedef void *(*SondeFeedShape)(SondeTable *table, const SondeQuery *query, GCancellable *cancel,
                                GError **error);
void sonde_feed_set_shape(SondeFeed *feed, SondeFeedShape shape, GDestroyNotify free);
/* In a comparison, shows the last run and not the difference. Set it before the first run. */
void sonde_feed_leave_uncompared(SondeFeed *feed);
void sonde_feed_set_enabled(SondeFeed *feed, bool enabled);
void sonde_feed_refresh(SondeFeed *feed);
/* Whether a range or a filter of the document narrows what it shows. */
bool sonde_feed_is_filtered(SondeFeed *feed);

/* Tells the owner about a run that has taken over 200 ms, and with a nullptr stage about its end.
 * `fraction` is negative if unknown. */
typedef void (*SondeFeedBusy)(void *owner, const char *stage, double fraction);
void sonde_feed_on_busy(SondeFeed *feed, SondeFeedBusy busy);
