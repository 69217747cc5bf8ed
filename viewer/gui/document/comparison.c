/* comparison.c: loads a document that compares runs. */
#include "document/document-private.h"
#include "document/task.h"

/* The runs before, and then those after. Each has a path, or else a profile from the start. */
typedef struct {
    GPtrArray *paths, *profiles;
    bool *is_live;
} Load;

static void load_free(void *data)
{
    Load *load = data;

    g_ptr_array_unref(load->paths);
    g_ptr_array_unref(load->profiles);
    g_free(load->is_live);
    g_free(load);
}

static gboolean load_run(void *data, const SondeProgress *progress, GCancellable *cancel,
                         GError **error)
{
    Load *load = data;

    for (unsigned i = 0; i < load->paths->len; i++) {
        void **profile = &load->profiles->pdata[i];

        if (load->is_live[i]) {
            SondeProfile *growing = *profile;

            *profile = sonde_profile_copy(growing);
            sonde_profile_unref(growing);
        }
        if (!*profile)
            *profile = sonde_profile_load(load->paths->pdata[i], progress, cancel, error);
        if (!*profile)
            return FALSE;
    }
    return TRUE;
}

static void tell_notes(SondeDocument *self, SondeProfile *profile, const char *side)
{
    size_t n;

    sonde_profile_lock(profile);
    const char *const *notes = sonde_profile_notes(profile, &n);
    for (size_t i = 0; i < n; i++)
        sonde_document_notify(self, GTK_MESSAGE_WARNING, "%s: %s", side, notes[i]);
    sonde_profile_unlock(profile);
}

static void load_done(SondeDocument *self, void *data)
{
    self->runs = g_ptr_array_ref(((Load *)data)->profiles);
    for (unsigned i = 0; i + 1 < self->runs->len; i++)
        tell_notes(self, self->runs->pdata[i], i < self->n_before ? "Before" : "After");
    sonde_document_take_profile(self, sonde_profile_ref(self->runs->pdata[self->runs->len - 1]));
    if (sonde_document_has_heap(self))
        sonde_document_show(self, "memory");
}

SondeDocument *sonde_document_open_comparison(const char *title, const SondeSide *sides, unsigned n,
                                              unsigned n_before)
{
    static const SondeTask task = {"Opening", load_run, load_done, load_free, sonde_document_fail};
    SondeDocument *self = g_object_new(SONDE_TYPE_DOCUMENT, nullptr);
    Load *load = g_new(Load, 1);

    load->paths = g_ptr_array_new_with_free_func(g_free);
    load->profiles = g_ptr_array_new_with_free_func((GDestroyNotify)sonde_profile_unref);
    load->is_live = g_new(bool, n);
    for (const SondeSide *side = sides; side < sides + n; side++) {
        load->is_live[side - sides] = side->is_live;
        g_ptr_array_add(load->paths, g_strdup(side->path));
        g_ptr_array_add(load->profiles, side->profile ? sonde_profile_ref(side->profile) : nullptr);
    }
    self->title = g_utf8_make_valid(title, -1);
    self->n_before = n_before;
    sonde_task_start(self, &task, load);
    return self;
}

bool sonde_document_is_comparison(SondeDocument *self)
{
    return self->n_before > 0;
}

GPtrArray *sonde_document_runs(SondeDocument *self, unsigned *n_before)
{
    *n_before = self->n_before;
    return self->runs;
}
