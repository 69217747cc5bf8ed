/* read.c: from the key file to a workspace. */
#include "file.h"

static const SondeKey session_keys[] = {{"record", offsetof(SondeSession, record)}, {nullptr}};

const SondeKey sonde_target_keys[] = {
    {"command", offsetof(SondeSessionTarget, command)},
    {"folder", offsetof(SondeSessionTarget, folder)},
    {"environment", offsetof(SondeSessionTarget, environment)},
    {"jvm", offsetof(SondeSessionTarget, jvm)},
    {"via", offsetof(SondeSessionTarget, via)},
    {"token-file", offsetof(SondeSessionTarget, token_file)},
    {"duration", offsetof(SondeSessionTarget, duration)},
    {nullptr},
};

const SondeKey sonde_run_keys[] = {
    {"session", offsetof(SondeRun, session)}, {"target", offsetof(SondeRun, target)},
    {"name", offsetof(SondeRun, name)},       {"note", offsetof(SondeRun, note)},
    {"date", offsetof(SondeRun, date)},       {"commit", offsetof(SondeRun, commit)},
    {"status", offsetof(SondeRun, status)},   {nullptr},
};

static void free_texts(void *object, const SondeKey *keys)
{
    for (; keys->key; keys++)
        g_free(*sonde_key_text(keys, object));
    g_free(object);
}

static void target_free(void *data)
{
    g_free(((SondeSessionTarget *)data)->name);
    free_texts(data, sonde_target_keys);
}

void sonde_run_free(SondeRun *run)
{
    g_free(run->id);
    free_texts(run, sonde_run_keys);
}

static void session_free(void *data)
{
    SondeSession *session = data;

    g_free(session->name);
    g_ptr_array_unref(session->targets);
    g_ptr_array_unref(session->runs);
    free_texts(session, session_keys);
}

void sonde_workspace_free(SondeWorkspace *workspace)
{
    if (!workspace)
        return;
    g_free(workspace->folder);
    g_ptr_array_unref(workspace->sessions);
    g_free(workspace);
}

static gboolean read_texts(GKeyFile *file, SondeKeyPlace *place, const SondeKey *keys, void *object,
                           GError **error)
{
    for (; keys->key; keys++) {
        g_autoptr(GError) cause = nullptr;

        if (!g_key_file_has_key(file, place->group, keys->key, nullptr))
            continue;

        g_autofree char *text = g_key_file_get_string(file, place->group, keys->key, &cause);
        if (cause) {
            place->key = keys->key;
            return sonde_refuse(error, "“%s” has a lone backslash. Write it as two.", keys->key);
        }
        if (*g_strchomp(text))
            *sonde_key_text(keys, object) = g_steal_pointer(&text);
    }
    return TRUE;
}

static gboolean refuse_key(const char *name, const SondeKey *keys, GError **error)
{
    g_autoptr(GString) known = g_string_new(nullptr);

    for (; keys->key; keys++)
        g_string_append_printf(known, "%s%s", known->len ? ", " : "", keys->key);
    return sonde_refuse(error, "There is no key “%s”. This group takes: %s.", name, known->str);
}

/* A mistyped key would otherwise change what is measured without a word. */
static gboolean read_only_texts(GKeyFile *file, SondeKeyPlace *place, const SondeKey *keys,
                                void *object, GError **error)
{
    g_auto(GStrv) names = g_key_file_get_keys(file, place->group, nullptr, nullptr);

    for (char **name = names; *name; name++) {
        const SondeKey *key = keys;

        while (key->key && !g_str_equal(key->key, *name))
            key++;
        if (!key->key) {
            place->key = g_intern_string(*name);
            return refuse_key(*name, keys, error);
        }
    }
    return read_texts(file, place, keys, object, error);
}

static gboolean read_session(SondeWorkspace *workspace, GKeyFile *file, SondeKeyPlace *place,
                             const char *name, GError **error)
{
    SondeSession *session = g_new0(SondeSession, 1);

    session->name = g_strdup(name);
    session->targets = g_ptr_array_new_with_free_func(target_free);
    session->runs = g_ptr_array_new_with_free_func((GDestroyNotify)sonde_run_free);
    g_ptr_array_add(workspace->sessions, session);
    if (!read_only_texts(file, place, session_keys, session, error))
        return FALSE;
    place->key = session->record ? "record" : nullptr;
    return sonde_workspace_check_session(session, error);
}

static gboolean read_target(SondeWorkspace *workspace, GKeyFile *file, SondeKeyPlace *place,
                            const char *path, GError **error)
{
    const char *slash = strchr(path, '/');

    if (!slash)
        return sonde_refuse(error, "Write it as [target SESSION/NAME].");

    g_autofree char *name = g_strndup(path, slash - path);
    SondeSession *session = sonde_workspace_session(workspace, name, error);
    if (!session)
        return FALSE;

    SondeSessionTarget *target = g_new0(SondeSessionTarget, 1);
    target->name = g_strdup(slash + 1);
    g_ptr_array_add(session->targets, target);
    return read_only_texts(file, place, sonde_target_keys, target, error) &&
           sonde_workspace_check_target(target, error);
}

static gboolean read_figures(GKeyFile *file, SondeKeyPlace *place, SondeRun *run, GError **error)
{
    for (int i = 0; i < SONDE_N_RUN_FIGURES; i++) {
        const char *key = sonde_run_figures[i].name;
        g_autofree char *text = g_key_file_get_value(file, place->group, key, nullptr);
        gint64 figure = SONDE_UNKNOWN;

        if (text &&
            !g_ascii_string_to_signed(g_strchomp(text), 10, 0, INT64_MAX, &figure, nullptr)) {
            place->key = key;
            return sonde_refuse(error, "“%s” takes a whole number, not “%s”.", key, text);
        }
        run->figures[i] = figure;
    }
    return TRUE;
}

static gboolean read_run(SondeWorkspace *workspace, GKeyFile *file, SondeKeyPlace *place,
                         const char *id, GError **error)
{
    g_autoptr(SondeRun) run = g_new0(SondeRun, 1);

    run->id = g_strdup(id);
    if (!read_texts(file, place, sonde_run_keys, run, error) ||
        !read_figures(file, place, run, error) || !sonde_workspace_check_run(run, error))
        return FALSE;

    SondeSession *session = sonde_workspace_session(workspace, run->session, error);
    if (session)
        g_ptr_array_add(session->runs, g_steal_pointer(&run));
    return session != nullptr;
}

static gboolean check_format(GKeyFile *file, SondeKeyPlace *place, GError **error)
{
    int format = g_key_file_get_integer(file, "workspace", "format", nullptr);

    *place = (SondeKeyPlace){"workspace", "format"};
    if (format > SONDE_WORKSPACE_FORMAT)
        return sonde_refuse(error, "It has format %d, which needs a newer Sonde than this one.",
                            format);
    return format > 0 || sonde_refuse(error, "It lacks [workspace] with format=1.");
}

/* An id starts with its time in UTC. */
static int oldest_first(const void *a, const void *b)
{
    return strcmp((*(SondeRun *const *)a)->id, (*(SondeRun *const *)b)->id);
}

/* In the order in which they are read, since later ones refer to sessions. */
static const struct {
    const char *prefix;
    gboolean (*read)(SondeWorkspace *, GKeyFile *, SondeKeyPlace *, const char *, GError **);
} kinds[] = {{"session ", read_session}, {"target ", read_target}, {"run ", read_run}};

static gboolean check_groups(char **groups, SondeKeyPlace *place, GError **error)
{
    for (; *groups; groups++) {
        bool is_known = g_str_equal(*groups, "workspace");

        for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
            is_known |= g_str_has_prefix(*groups, kinds[i].prefix);
        *place = (SondeKeyPlace){*groups};
        if (!is_known)
            return sonde_refuse(error,
                                "[%s] is not [workspace], [session NAME], [target "
                                "SESSION/NAME] or [run ID].",
                                *groups);
    }
    return TRUE;
}

static gboolean read_groups(SondeWorkspace *workspace, GKeyFile *file, char **groups,
                            SondeKeyPlace *place, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        for (char **group = groups; *group; group++) {
            *place = (SondeKeyPlace){*group};
            if (g_str_has_prefix(*group, kinds[i].prefix) &&
                !kinds[i].read(workspace, file, place, *group + strlen(kinds[i].prefix), error)) {
                g_prefix_error(error, "[%s]: ", *group);
                return FALSE;
            }
        }
    }
    for (unsigned i = 0; i < workspace->sessions->len; i++)
        g_ptr_array_sort(((SondeSession *)workspace->sessions->pdata[i])->runs, oldest_first);
    return TRUE;
}

/* Without a byte order mark. */
static char *read_text(const char *path, size_t *size, GError **error)
{
    static const char mark[] = "\xEF\xBB\xBF";
    char *text = nullptr;

    if (g_file_get_contents(path, &text, size, error) && g_str_has_prefix(text, mark)) {
        *size -= strlen(mark);
        memmove(text, text + strlen(mark), *size + 1);
    }
    return text;
}

static void say_where(const char *folder, const SondeKeyPlace *place, GError **error)
{
    g_autofree char *path = g_build_filename(folder, SONDE_WORKSPACE_FILE, nullptr);
    size_t size;
    g_autofree char *text = read_text(path, &size, nullptr);
    unsigned line = text ? sonde_workspace_line(text, size, place) : 0;

    if (line)
        g_prefix_error(error, "%s, line %u: ", path, line);
    else
        g_prefix_error(error, "%s: ", path);
}

SondeWorkspace *sonde_workspace_parse(const char *folder, GKeyFile *file, GError **error)
{
    g_autoptr(SondeWorkspace) workspace = g_new0(SondeWorkspace, 1);
    g_auto(GStrv) groups = g_key_file_get_groups(file, nullptr);
    SondeKeyPlace place;

    workspace->folder = g_canonicalize_filename(folder, nullptr);
    workspace->sessions = g_ptr_array_new_with_free_func(session_free);
    if (check_format(file, &place, error) && check_groups(groups, &place, error) &&
        read_groups(workspace, file, groups, &place, error))
        return g_steal_pointer(&workspace);
    say_where(workspace->folder, &place, error);
    return nullptr;
}

GKeyFile *sonde_workspace_read(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, SONDE_WORKSPACE_FILE, nullptr);
    g_autoptr(GKeyFile) file = g_key_file_new();
    size_t size;

    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                    "“%s” is not a workspace: it has no " SONDE_WORKSPACE_FILE
                    ". “sonde session add” makes one.",
                    folder);
        return nullptr;
    }

    g_autofree char *text = read_text(path, &size, error);
    if (!text)
        return nullptr;
    if (g_utf8_validate(text, size, nullptr)
            ? g_key_file_load_from_data(file, text, size, G_KEY_FILE_KEEP_COMMENTS, error)
            : sonde_refuse(error, "It is not text in UTF-8."))
        return g_steal_pointer(&file);
    say_where(folder, &(SondeKeyPlace){}, error);
    return nullptr;
}

char *sonde_workspace_folder(const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(path, nullptr);
    g_autofree char *name = g_path_get_basename(whole);

    return g_str_equal(name, SONDE_WORKSPACE_FILE) ? g_path_get_dirname(whole) : g_strdup(whole);
}

bool sonde_is_workspace(const char *path)
{
    g_autofree char *folder = sonde_workspace_folder(path);
    g_autofree char *file = g_build_filename(folder, SONDE_WORKSPACE_FILE, nullptr);

    return g_file_test(file, G_FILE_TEST_EXISTS);
}

SondeWorkspace *sonde_workspace_open(const char *path, GError **error)
{
    g_autofree char *folder = sonde_workspace_folder(path);
    g_autoptr(GKeyFile) file = sonde_workspace_read(folder, error);

    return file ? sonde_workspace_parse(folder, file, error) : nullptr;
}
