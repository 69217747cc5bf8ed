/* file.c: loads a document from a file. */
#include "document/document-private.h"
#include "document/task.h"

typedef struct {
    char *path;
    SondeProfile *profile;
} Load;

static void load_free(void *data)
{
    Load *load = data;

    g_free(load->path);
    sonde_profile_unref(load->profile);
    g_free(load);
}

static gboolean load_run(void *data, const SondeProgress *progress, GCancellable *cancel,
                         GError **error)
{
    Load *load = data;

    load->profile = sonde_profile_load(load->path, progress, cancel, error);
    return load->profile != nullptr;
}

void sonde_document_take_profile(SondeDocument *self, SondeProfile *profile)
{
    sonde_profile_unref(self->profile);
    self->profile = profile;
    sonde_document_set_state(self, SONDE_DOCUMENT_SAVED, nullptr);
}

static void load_done(SondeDocument *self, void *data)
{
    sonde_document_take_profile(self, g_steal_pointer(&((Load *)data)->profile));
}

void sonde_document_fail(SondeDocument *self, const GError *error)
{
    g_autofree char *message = g_utf8_make_valid(error->message, -1);

    sonde_document_set_state(self, SONDE_DOCUMENT_FAILED, message);
}

static char *version_of(const char *path)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GFileInfo) info =
        g_file_query_info(file, G_FILE_ATTRIBUTE_ETAG_VALUE, 0, nullptr, nullptr);

    return info ? g_strdup(g_file_info_get_etag(info)) : nullptr;
}

bool sonde_document_is_stale(SondeDocument *self)
{
    g_autofree char *version = self->path ? version_of(self->path) : nullptr;

    return version && g_strcmp0(version, self->file_version) != 0;
}

SondeDocument *sonde_document_open_file(const char *path)
{
    static const SondeTask task = {"Opening", load_run, load_done, load_free, sonde_document_fail};
    SondeDocument *self = g_object_new(SONDE_TYPE_DOCUMENT, nullptr);
    Load *load = g_new0(Load, 1);

    self->path = g_canonicalize_filename(path, nullptr);
    self->title = g_filename_display_basename(path);
    self->file_version = version_of(path);
    load->path = g_strdup(self->path);
    sonde_task_start(self, &task, load);
    return self;
}
