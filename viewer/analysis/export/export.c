#include <sonde/export.h>

#include <errno.h>
#include <fcntl.h>

#include <sonde/output.h>
#include <sonde/print.h>

#define EXPORT(name) extern const SondeExporter sonde_##name##_exporter;
#include "exports.def"
#undef EXPORT

const SondeExporter *const sonde_exporters[] = {
#define EXPORT(name) &sonde_##name##_exporter,
#include "exports.def"
#undef EXPORT
    nullptr};

const SondeExporter *sonde_exporter_find(const char *name, GError **error)
{
    const char *names[G_N_ELEMENTS(sonde_exporters)] = {};
    g_autoptr(SondeQuery) query = sonde_query_new();

    for (size_t i = 0; sonde_exporters[i]; i++)
        names[i] = sonde_exporters[i]->name;
    sonde_query_set(query, "to", name);
    int chosen = sonde_query_choice(query, "to", names, error);
    return chosen < 0 ? nullptr : sonde_exporters[chosen];
}

static gboolean write_locked(const SondeExporter *exporter, SondeProfile *profile,
                             const SondeQuery *query, FILE *out, GCancellable *cancel,
                             GError **error)
{
    sonde_profile_lock(profile);
    gboolean written = exporter->write(profile, query, out, cancel, error);
    sonde_profile_unlock(profile);
    return written && !g_cancellable_set_error_if_cancelled(cancel, error);
}

gboolean sonde_export(const SondeExporter *exporter, SondeProfile *profile, const SondeQuery *query,
                      FILE *out, GCancellable *cancel, GError **error)
{
    return write_locked(exporter, profile, query, out, cancel, error) &&
           sonde_print_finish(out, error);
}

gboolean sonde_export_file(const SondeExporter *exporter, SondeProfile *profile,
                           const SondeQuery *query, const char *path, bool overwrite,
                           GCancellable *cancel, GError **error)
{
    g_autoptr(SondeOutput) output = sonde_output_open(path, overwrite, error);
    if (!output)
        return FALSE;
    FILE *out = fdopen(fcntl(sonde_output_fd(output), F_DUPFD_CLOEXEC, 0), "w");
    if (!out)
        return sonde_output_check(output, -errno, error);

    gboolean written = write_locked(exporter, profile, query, out, cancel, error);
    int err = fflush(out) || ferror(out) ? -(errno ? errno : EIO) : 0;
    fclose(out);
    return written && sonde_output_check(output, err, error) && sonde_output_commit(output, error);
}
