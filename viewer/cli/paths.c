#include "paths.h"

#include <errno.h>
#include <glob.h>

static char *escape(const char *text)
{
    GString *result = g_string_new(text);

    g_string_replace(result, "%", "%%", 0);
    return g_string_free(result, FALSE);
}

bool sonde_cli_is_pattern(const char *path)
{
    return strstr(path, "%p") || strstr(path, "%n") || strstr(path, "%t");
}

char *sonde_cli_pattern(const char *path)
{
    g_autofree char *here = g_get_current_dir();
    g_autofree char *folder = escape(here);
    g_autofree char *name = sonde_cli_is_pattern(path) ? g_strdup(path) : escape(path);

    return g_path_is_absolute(path) ? g_strdup(name) : g_build_filename(folder, name, nullptr);
}

char *sonde_cli_pattern_for_each(const char *path, GError **error)
{
    g_autofree char *pattern = sonde_cli_pattern(path);
    bool is_folder = g_str_has_suffix(path, "/") || g_file_test(path, G_FILE_TEST_IS_DIR);
    g_autofree char *folder = is_folder ? g_strdup(path) : g_path_get_dirname(path);

    if ((is_folder && g_mkdir_with_parents(folder, 0700)) || access(folder, W_OK | X_OK)) {
        g_set_error(error, G_IO_ERROR, g_io_error_from_errno(errno),
                    "Could not write to the folder “%s”: %s.", folder, g_strerror(errno));
        return nullptr;
    }
    if (is_folder)
        return g_build_filename(pattern, "%n-%p.sonde", nullptr);
    if (strstr(path, "%p"))
        return g_steal_pointer(&pattern);

    const char *name = strrchr(pattern, '/') + 1, *dot = strrchr(name + 1, '.');
    int stem = (int)(dot ? dot - pattern : (ptrdiff_t)strlen(pattern));
    return g_strdup_printf("%.*s-%%n-%%p%s", stem, pattern, pattern + stem);
}

void sonde_cli_anchor_paths(SondeInvocation *call)
{
    for (unsigned i = 0; i < call->agent_options->len; i++) {
        char **item = (char **)&call->agent_options->pdata[i], *value = strchr(*item, '=');
        if (!value || !value[1])
            continue;

        g_autofree char *key = g_strndup(*item, ++value - *item);
        g_autofree char *path = nullptr;
        if (g_str_equal(key, "file="))
            path = sonde_cli_pattern(value);
        else if (g_str_equal(key, "dir=") || g_str_equal(key, "token-file="))
            path = g_canonicalize_filename(value, nullptr);
        if (path) {
            g_free(*item);
            *item = g_strconcat(key, path, nullptr);
        }
    }
}

GHashTable *sonde_cli_find_files(const char *pattern)
{
    GHashTable *files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_autoptr(GString) wildcards = g_string_new(nullptr);
    glob_t found;

    for (const char *at = pattern; *at; at++) {
        bool is_field = at[0] == '%' && at[1] && strchr("pnt%", at[1]);
        at += is_field;
        if (strchr("*?[\\", *at))
            g_string_append_c(wildcards, '\\');
        g_string_append_c(wildcards, is_field && *at != '%' ? '*' : *at);
    }
    if (glob(wildcards->str, GLOB_NOSORT, nullptr, &found) == 0) {
        for (size_t i = 0; i < found.gl_pathc; i++)
            g_hash_table_add(files, g_strdup(found.gl_pathv[i]));
        globfree(&found);
    }
    return files;
}
