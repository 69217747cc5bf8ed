#include "plan.h"

#include <errno.h>

#include <glib/gstdio.h>

const SondeHost *const sonde_hosts[] = {&sonde_tomcat_host, &sonde_systemd_host,
                                        &sonde_eclipse_host, NULL};

gboolean sonde_plan_refuse(GError **error, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(G_IO_ERROR, G_IO_ERROR_FAILED, format, arguments));
    va_end(arguments);
    return FALSE;
}

bool sonde_folder_has(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

char *sonde_plan_agent_flag(const char *agent, const char *options, GError **error)
{
    if (strchr(agent, '=') || strpbrk(agent, "\r\n") || strpbrk(options, "\r\n")) {
        sonde_plan_refuse(error,
                          "A JVM cannot load “%s”: its path may hold no “=”, and neither it nor "
                          "the options a line break.",
                          agent);
        return NULL;
    }
    return g_strconcat("-agentpath:", agent, *options ? "=" : "", options, NULL);
}

gboolean sonde_plan_read(const char *path, GBytes **bytes, GError **error)
{
    GStatBuf status;
    char *data;
    size_t size;

    if (g_lstat(path, &status) && errno == ENOENT)
        return TRUE;
    if (g_stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return sonde_plan_refuse(error, "“%s” is not a plain file.", path);
    if (!g_file_get_contents(path, &data, &size, error))
        return FALSE;
    *bytes = g_bytes_new_take(data, size);
    return TRUE;
}

void sonde_plan_add(SondePlan *plan, const SondeEdit *edit)
{
    if (edit->before && edit->after ? g_bytes_equal(edit->before, edit->after)
                                    : edit->before == edit->after)
        return;

    SondeEdit copy = {g_strdup(edit->path), edit->before ? g_bytes_ref(edit->before) : NULL,
                      edit->after ? g_bytes_ref(edit->after) : NULL, edit->is_text,
                      edit->with_folder};
    g_array_append_val(plan->edits, copy);
}

static void clear_edit(void *data)
{
    SondeEdit *edit = data;

    g_free(edit->path);
    g_bytes_unref(edit->before);
    g_bytes_unref(edit->after);
}

SondePlan *sonde_integrate(const SondeHost *host, const SondeIntegration *request, GError **error)
{
    g_autoptr(SondePlan) plan = g_new0(SondePlan, 1);

    plan->edits = g_array_new(FALSE, FALSE, sizeof(SondeEdit));
    g_array_set_clear_func(plan->edits, clear_edit);
    if (!*request->where) {
        sonde_plan_refuse(error, "Name %s.", host->where);
        return NULL;
    }
    return host->plan(plan, request, error) ? g_steal_pointer(&plan) : NULL;
}

void sonde_plan_free(SondePlan *plan)
{
    if (!plan)
        return;
    g_array_unref(plan->edits);
    g_free(plan->advice);
    g_free(plan);
}

bool sonde_plan_is_empty(const SondePlan *plan)
{
    return plan->edits->len == 0;
}

const char *sonde_plan_advice(const SondePlan *plan)
{
    return plan->advice;
}

static char **lines_of(GBytes *bytes)
{
    size_t size = 0;
    const char *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    g_autofree char *text = g_utf8_make_valid(size ? data : "", (gssize)size);

    if (g_str_has_suffix(text, "\n"))
        text[strlen(text) - 1] = '\0';
    return g_strsplit(text, "\n", -1);
}

/* Our edits change one run of lines. */
static void describe_lines(GString *text, const SondeEdit *edit)
{
    g_auto(GStrv) before = lines_of(edit->before);
    g_auto(GStrv) after = lines_of(edit->after);
    unsigned first = 0, n_before = g_strv_length(before), n_after = g_strv_length(after);

    while (first < MIN(n_before, n_after) && g_str_equal(before[first], after[first]))
        first++;
    for (; MIN(n_before, n_after) > first && g_str_equal(before[n_before - 1], after[n_after - 1]);
         n_after--)
        n_before--;
    for (unsigned i = first; i < n_before; i++)
        g_string_append_printf(text, "- %s\n", before[i]);
    for (unsigned i = first; i < n_after; i++)
        g_string_append_printf(text, "+ %s\n", after[i]);
}

char *sonde_plan_describe(const SondePlan *plan)
{
    GString *text = g_string_new(NULL);

    for (unsigned i = 0; i < plan->edits->len; i++) {
        const SondeEdit *edit = &g_array_index(plan->edits, SondeEdit, i);
        g_autofree char *name = g_filename_display_name(edit->path);
        g_string_append_printf(text, "%s %s\n",
                               !edit->before  ? "Create"
                               : !edit->after ? "Remove"
                                              : "Change",
                               name);
        if (edit->is_text)
            describe_lines(text, edit);
    }
    return g_string_free(text, FALSE);
}

static gboolean refuse_write(const char *path, int code, GError **error)
{
    return sonde_plan_refuse(error, "Could not change “%s”: %s. Nothing was changed.%s", path,
                             g_strerror(code),
                             code == EACCES ? " Run this as its owner, or with sudo." : "");
}

/* Root could write it, but someone meant it to stay as it is. */
static gboolean check_writable(const SondeEdit *edit, GError **error)
{
    GStatBuf status;

    if (edit->before && g_stat(edit->path, &status) == 0 && !(status.st_mode & 0222))
        return sonde_plan_refuse(error, "“%s” is read-only. Make it writable, and try again.",
                                 edit->path);
    return !edit->before || g_access(edit->path, W_OK) == 0 ||
           refuse_write(edit->path, errno, error);
}

/* Whatever the umask, a service's own user must be able to read what is new. GIO keeps the owner,
 * the mode and the links of a file that it replaces. */
static gboolean put(const SondeEdit *edit, GBytes *bytes, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(edit->path);
    g_autoptr(GFile) file = g_file_new_for_path(edit->path);
    bool exists = g_file_test(edit->path, G_FILE_TEST_EXISTS);

    if (!bytes) {
        if (exists && g_unlink(edit->path))
            return refuse_write(edit->path, errno, error);
        if (edit->with_folder)
            g_rmdir(folder); /* stays if it holds more */
        return TRUE;
    }
    if (!exists && g_mkdir(folder, 0755) == 0)
        g_chmod(folder, 0755);
    else if (!exists && (errno != EEXIST || g_access(folder, W_OK)))
        return refuse_write(folder, errno, error);

    size_t size;
    const char *data = g_bytes_get_data(bytes, &size);
    return g_file_replace_contents(file, size ? data : "", size, NULL, FALSE, 0, NULL, NULL,
                                   error) &&
           (exists || g_chmod(edit->path, 0644) == 0 || refuse_write(edit->path, errno, error));
}

gboolean sonde_plan_apply(SondePlan *plan, GError **error)
{
    const SondeEdit *edits = (const SondeEdit *)plan->edits->data;
    unsigned done = 0;

    for (unsigned i = 0; i < plan->edits->len; i++)
        if (!check_writable(&edits[i], error))
            return FALSE;
    while (done < plan->edits->len && put(&edits[done], edits[done].after, error))
        done++;
    if (done == plan->edits->len)
        return TRUE;

    /* A replacement that failed has left its file alone; a creation may not have. */
    for (done += !edits[done].before; done-- > 0;)
        put(&edits[done], edits[done].before, NULL);
    return FALSE;
}
