/* view.h: a view is a query that returns a table. views.def lists them all. */
#pragma once

#include <sonde/profile.h>
#include <sonde/refuse.h>
#include <sonde/table.h>

/* The user's choices: a time range, and options by the names of their command-line flags. */
typedef struct SondeQuery SondeQuery;

SondeQuery *sonde_query_new(void);
SondeQuery *sonde_query_copy(const SondeQuery *query);
void sonde_query_free(SondeQuery *query);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeQuery, sonde_query_free)

void sonde_query_set_range(SondeQuery *query, SondeRange range);
SondeRange sonde_query_range(const SondeQuery *query); /* SONDE_RANGE_ALL unless set */
/* The part of the range that the recording covers; empty if none. */
SondeRange sonde_query_span(const SondeQuery *query, SondeProfile *profile);
/* A new query with only the range, the threads and the progress of this one. */
SondeQuery *sonde_query_scope(const SondeQuery *query);

/* `set` replaces all values, and nullptr removes them; `add` repeats the option. A flag's value is
 * "".
 */
void sonde_query_set(SondeQuery *query, const char *name, const char *value);
void sonde_query_add(SondeQuery *query, const char *name, const char *value);
const char *sonde_query_get(const SondeQuery *query, const char *name); /* the last, or nullptr */
const char *const *sonde_query_get_all(const SondeQuery *query,
                                       const char *name); /* never nullptr */

/* One flag for each thread id of the dictionary: whether the "thread" option lets it pass.
 * To be freed. */
bool *sonde_query_threads(const SondeQuery *query, SondeProfile *profile);

/* Reads an option whose value is one of `choices`, which ends with nullptr, in any case. Returns
 * its index, 0 if the option is absent, or -1 and an error that lists the choices. */
int sonde_query_choice(const SondeQuery *query, const char *name, const char *const *choices,
                       GError **error);
/* Reads an option that is a whole number, 0 or more. Leaves `*value` alone if it is absent. */
gboolean sonde_query_number(const SondeQuery *query, const char *name, int64_t *value,
                            GError **error);

/* Long views report to this. It is copied. */
void sonde_query_set_progress(SondeQuery *query, const SondeProgress *progress);
const SondeProgress *sonde_query_progress(const SondeQuery *query);

typedef struct {
    const char *name;
    const char *argument; /* "METHOD"; nullptr for a flag */
    const char *help;
} SondeViewOption;

typedef struct {
    const char *name;
    const char *help;
    const SondeViewOption *options; /* ends with a nullptr name; may be nullptr */
    /* The agent command that a live JVM must run first to record the view's data, or nullptr. */
    const char *live_command;
    /* Runs under the profile's read lock, on any thread. A bad option is G_OPTION_ERROR. */
    SondeTable *(*run)(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                       GError **error);
    /* Chooses the live command by the options, and adds its arguments. Both may be nullptr. The
     * command "memory" sends the profile itself. */
    const char *(*live_request)(const SondeQuery *query, GStrvBuilder *arguments);
    /* Whether the options ask a running JVM to collect its garbage first. May be nullptr. */
    bool (*collects)(const SondeQuery *query);
    bool only_samples; /* it needs only those of the query's measure */
} SondeView;

extern const SondeView *const sonde_views[]; /* ends with nullptr */

/* The error names the nearest view. */
const SondeView *sonde_view_find(const char *name, GError **error);

/* The table keeps the profile alive. */
SondeTable *sonde_view_run(const SondeView *view, SondeProfile *profile, const SondeQuery *query,
                           GCancellable *cancel, GError **error);
