/* export.h: writes a profile in another tool's format. exports.def lists them all. */
#pragma once

#include <stdio.h>

#include <sonde/view.h>

typedef struct {
    const char *name;   /* the value of --to */
    const char *ending; /* ".pb.gz" */
    const char *help;
    bool binary;
    /* Runs under the profile's read lock. The caller reports writes to `out` that failed. */
    gboolean (*write)(SondeProfile *profile, const SondeQuery *query, FILE *out,
                      GCancellable *cancel, GError **error);
} SondeExporter;

extern const SondeExporter *const sonde_exporters[]; /* ends with nullptr */

/* The error lists the formats. */
const SondeExporter *sonde_exporter_find(const char *name, GError **error);

gboolean sonde_export(const SondeExporter *exporter, SondeProfile *profile, const SondeQuery *query,
                      FILE *out, GCancellable *cancel, GError **error);

/* The file appears only once it is whole. */
gboolean sonde_export_file(const SondeExporter *exporter, SondeProfile *profile,
                           const SondeQuery *query, const char *path, bool overwrite,
                           GCancellable *cancel, GError **error);
