#include <sonde/view.h>

#include <sonde/text.h>

#include "table/table-private.h"

#define VIEW(name) extern const SondeView sonde_##name##_view;
#include "views.def"
#undef VIEW

const SondeView *const sonde_views[] = {
#define VIEW(name) &sonde_##name##_view,
#include "views.def"
#undef VIEW
    nullptr};

const SondeView *sonde_view_find(const char *name, GError **error)
{
    const char *nearest = nullptr;

    for (const SondeView *const *view = sonde_views; *view; view++) {
        if (g_ascii_strcasecmp((*view)->name, name) == 0)
            return *view;
        if (!nearest ||
            sonde_edit_distance(name, (*view)->name) < sonde_edit_distance(name, nearest))
            nearest = (*view)->name;
    }
    sonde_usage_error(error,
                      "There is no view “%s”. The nearest is “%s”; `sonde report --help` lists "
                      "them all.",
                      name, nearest ? nearest : "");
    return nullptr;
}

SondeTable *sonde_view_run(const SondeView *view, SondeProfile *profile, const SondeQuery *query,
                           GCancellable *cancel, GError **error)
{
    if (g_cancellable_set_error_if_cancelled(cancel, error))
        return nullptr;

    sonde_profile_lock(profile);
    SondeTable *table = view->run(profile, query, cancel, error);
    sonde_profile_unlock(profile);

    if (table)
        sonde_table_hold_profile(table, profile);
    return table;
}
