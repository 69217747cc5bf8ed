#include "shell/recent.h"

static const char application[] = "sonde-viewer";

void sonde_recent_add(const char *path)
{
    g_autofree char *uri = g_filename_to_uri(path, nullptr, nullptr);
    const GtkRecentData data = {.mime_type = "application/octet-stream",
                                .app_name = (char *)application,
                                .app_exec = "sonde-viewer %f",
                                .is_private = TRUE};

    if (uri)
        gtk_recent_manager_add_full(gtk_recent_manager_get_default(), uri, &data);
}

static int latest_first(const void *a, const void *b)
{
    time_t first = gtk_recent_info_get_modified((GtkRecentInfo *)a);
    time_t second = gtk_recent_info_get_modified((GtkRecentInfo *)b);

    return (first < second) - (first > second);
}

GPtrArray *sonde_recent_list(unsigned limit)
{
    GList *items =
        g_list_sort(gtk_recent_manager_get_items(gtk_recent_manager_get_default()), latest_first);
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);

    for (GList *each = items; each && paths->len < limit; each = each->next)
        if (gtk_recent_info_has_application(each->data, application) &&
            gtk_recent_info_exists(each->data))
            g_ptr_array_add(
                paths, g_filename_from_uri(gtk_recent_info_get_uri(each->data), nullptr, nullptr));
    g_list_free_full(items, (GDestroyNotify)gtk_recent_info_unref);
    return paths;
}
