/* edit.c: changes to a workspace's key file. */
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

#include <glib/gstdio.h>

#include "file.h"

/* An edit holds the folder's lock from reading to writing. */
typedef struct {
    int lock;
    GKeyFile *file;
    SondeWorkspace *before;
} Edit;

static void edit_free(Edit *edit)
{
    g_clear_pointer(&edit->file, g_key_file_unref);
    sonde_workspace_free(edit->before);
    if (edit->lock >= 0)
        close(edit->lock);
    g_free(edit);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Edit, edit_free)

static Edit *begin(const char *folder, bool create, GError **error)
{
    g_autoptr(Edit) edit = g_new0(Edit, 1);

    if (create)
        g_mkdir_with_parents(folder, 0777);
    edit->lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (edit->lock < 0) {
        sonde_refuse(error, "Could not open the folder “%s”: %s.", folder, g_strerror(errno));
        return nullptr;
    }
    /* Some network file systems have no locks. The write is atomic there too. */
    flock(edit->lock, LOCK_EX);
    if (create && !sonde_is_workspace(folder)) {
        edit->file = g_key_file_new();
        g_key_file_set_integer(edit->file, "workspace", "format", SONDE_WORKSPACE_FORMAT);
    } else {
        edit->file = sonde_workspace_read(folder, error);
    }
    edit->before = edit->file ? sonde_workspace_parse(folder, edit->file, error) : nullptr;
    return edit->before ? g_steal_pointer(&edit) : nullptr;
}

/* What could not be read again is not written. */
static gboolean commit(Edit *edit, GError **error)
{
    g_autofree char *path = g_build_filename(edit->before->folder, SONDE_WORKSPACE_FILE, nullptr);
    g_autofree char *text = g_key_file_to_data(edit->file, nullptr, nullptr);
    g_autoptr(SondeWorkspace) after =
        sonde_workspace_parse(edit->before->folder, edit->file, error);
    GStatBuf old;

    return after &&
           g_file_set_contents_full(path, text, -1,
                                    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                    g_stat(path, &old) == 0 ? old.st_mode & 0777 : 0600, error);
}

static void write_texts(GKeyFile *file, const char *group, const SondeKey *keys, const void *object)
{
    for (; keys->key; keys++) {
        const char *text = *sonde_key_text(keys, object);

        if (text && *text)
            g_key_file_set_string(file, group, keys->key, text);
        else
            g_key_file_remove_key(file, group, keys->key, nullptr);
    }
}

/* `target` is nullptr for the session's own group. */
static char *group_of(const char *session, const char *target)
{
    return target ? g_strdup_printf("target %s/%s", session, target)
                  : g_strdup_printf("session %s", session);
}

static void remove_group(GKeyFile *file, const char *session, const char *target)
{
    g_autofree char *group = group_of(session, target);

    g_key_file_remove_group(file, group, nullptr);
}

static void write_target(GKeyFile *file, const char *session, const SondeSessionTarget *target)
{
    g_autofree char *group = group_of(session, target->name);

    write_texts(file, group, sonde_target_keys, target);
}

/* Moves the runs of a session, or of one of its targets, to a new name. */
static void rename_in_runs(GKeyFile *file, const SondeSession *session, const char *target,
                           const char *name)
{
    for (unsigned i = 0; i < session->runs->len; i++) {
        const SondeRun *run = session->runs->pdata[i];
        g_autofree char *group = g_strconcat("run ", run->id, nullptr);

        if (!target || g_strcmp0(run->target, target) == 0)
            g_key_file_set_string(file, group, target ? "target" : "session", name);
    }
}

/* With a nullptr name, this removes the session's group and those of its targets. */
static void move_session(GKeyFile *file, const SondeSession *session, const char *name)
{
    remove_group(file, session->name, nullptr);
    for (unsigned i = 0; i < session->targets->len; i++) {
        const SondeSessionTarget *target = session->targets->pdata[i];

        remove_group(file, session->name, target->name);
        if (name)
            write_target(file, name, target);
    }
}

static gboolean save_session(Edit *edit, const SondeSession *old, const SondeSession *session,
                             GError **error)
{
    g_autofree char *group = group_of(session->name, nullptr);
    bool keeps_name = old && g_str_equal(old->name, session->name);

    if (!keeps_name && g_key_file_has_group(edit->file, group))
        return sonde_refuse(error, "There is a session “%s” already.", session->name);
    g_key_file_set_string(edit->file, group, "record",
                          session->record && *session->record ? session->record : "cpu");
    if (old && !keeps_name) {
        move_session(edit->file, old, session->name);
        rename_in_runs(edit->file, old, nullptr, session->name);
    }
    return TRUE;
}

static gboolean save_target(Edit *edit, const SondeSession *old, const char *session,
                            const char *old_name, const SondeSessionTarget *target, GError **error)
{
    g_autofree char *group = group_of(session, target->name);
    bool keeps_name = g_strcmp0(old_name, target->name) == 0;

    if (!keeps_name && g_key_file_has_group(edit->file, group))
        return sonde_refuse(error, "There is a target “%s” already.", target->name);
    write_target(edit->file, session, target);
    if (old && old_name && !keeps_name) {
        remove_group(edit->file, session, old_name);
        rename_in_runs(edit->file, old, old_name, target->name);
    }
    return TRUE;
}

gboolean sonde_workspace_save(const char *folder, const char *old_name, const SondeSession *session,
                              const char *old_target, const SondeSessionTarget *target,
                              GError **error)
{
    if (!sonde_workspace_check_session(session, error) ||
        (target && !sonde_workspace_check_target(target, error)))
        return FALSE;

    g_autoptr(Edit) edit = begin(folder, !old_name, error);
    const SondeSession *old =
        edit && old_name ? sonde_workspace_session(edit->before, old_name, error) : nullptr;

    return edit && (old || !old_name) && save_session(edit, old, session, error) &&
           (!target || save_target(edit, old, session->name, old_target, target, error)) &&
           commit(edit, error);
}

static gboolean forget_run(Edit *edit, const char *id, GError **error)
{
    g_autofree char *group = g_strconcat("run ", id, nullptr);

    return g_key_file_remove_group(edit->file, group, error);
}

static void delete_snapshot(const char *folder, const char *id)
{
    g_autofree char *path = sonde_run_path(folder, id);

    g_unlink(path);
}

gboolean sonde_workspace_remove(const char *folder, const char *session, const char *target,
                                GError **error)
{
    g_autoptr(Edit) edit = begin(folder, false, error);
    const SondeSession *old =
        edit ? sonde_workspace_session(edit->before, session, error) : nullptr;

    if (!old || (target && !sonde_session_target(old, target, error)))
        return FALSE;
    if (target) {
        remove_group(edit->file, old->name, target);
        return commit(edit, error);
    }

    move_session(edit->file, old, nullptr);
    for (unsigned i = 0; i < old->runs->len; i++)
        forget_run(edit, ((SondeRun *)old->runs->pdata[i])->id, nullptr);
    if (!commit(edit, error))
        return FALSE;
    for (unsigned i = 0; i < old->runs->len; i++)
        delete_snapshot(folder, ((SondeRun *)old->runs->pdata[i])->id);
    return TRUE;
}

gboolean sonde_workspace_save_run(const char *folder, const SondeRun *run, GError **error)
{
    g_autoptr(Edit) edit =
        sonde_workspace_check_run(run, error) ? begin(folder, false, error) : nullptr;
    g_autofree char *group = g_strconcat("run ", run->id, nullptr);

    if (!edit)
        return FALSE;
    write_texts(edit->file, group, sonde_run_keys, run);
    for (int i = 0; i < SONDE_N_RUN_FIGURES; i++)
        if (run->figures[i] != SONDE_UNKNOWN)
            g_key_file_set_int64(edit->file, group, sonde_run_figures[i].name, run->figures[i]);
    return commit(edit, error);
}

gboolean sonde_workspace_remove_run(const char *folder, const char *id, GError **error)
{
    g_autoptr(Edit) edit = begin(folder, false, error);

    if (!edit || !forget_run(edit, id, error) || !commit(edit, error))
        return FALSE;
    delete_snapshot(folder, id);
    return TRUE;
}

char *sonde_join_words(const char *const *words)
{
    GString *line = g_string_new(nullptr);

    for (; *words; words++) {
        size_t plain = strspn(*words, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-_=+:,./@%");
        g_autofree char *word =
            plain && !(*words)[plain] ? g_strdup(*words) : g_shell_quote(*words);

        g_string_append_printf(line, "%s%s", line->len ? " " : "", word);
    }
    return g_string_free(line, FALSE);
}
