#include <sonde/export.h>
#include <sonde/heap.h>

static gboolean write_hprof(SondeProfile *profile, const SondeQuery *query, FILE *out,
                            GCancellable *cancel, GError **error)
{
    return sonde_heap_write_hprof(profile, query, fileno(out), cancel, error);
}

const SondeExporter sonde_hprof_exporter = {
    .name = "hprof",
    .ending = ".hprof",
    .help = "A memory snapshot's heap, for Eclipse MAT, VisualVM and others",
    .binary = true,
    .write = write_hprof,
};
