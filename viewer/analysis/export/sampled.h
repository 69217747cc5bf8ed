/* sampled.h: what the exporters of stacks share. */
#pragma once

#include <sonde/export.h>
#include <sonde/stacks.h>

/* As sonde_stacks_new(), but having no stacks is G_IO_ERROR_NOT_FOUND, which says why. Traced
 * stacks are never by line, so that their counts are calls. */
SondeStacks *sonde_export_stacks(SondeProfile *profile, const SondeQuery *query, bool by_line,
                                 GCancellable *cancel, GError **error);

/* The samples of one node, thread and label. */
typedef struct {
    uint32_t node, thread, label;
    SondeCost cost;
} SondeExportSum;

GArray *sonde_export_sums(const SondeStacks *stacks, SondeProfile *profile);

/* A figure as pprof and OpenTelemetry name it: "cpu" in "nanoseconds". */
typedef struct {
    const char *type, *unit;
} SondeValueType;

SondeValueType sonde_export_count_type(const SondeStacks *stacks);
/* That of the count where the weight is unknown, or is the count. */
SondeValueType sonde_export_weight_type(const SondeStacks *stacks);
bool sonde_export_has_weight(const SondeStacks *stacks);
/* "class" or "state"; nullptr if the measure's labels say nothing to others. */
const char *sonde_export_label_key(const SondeStacks *stacks);

/* The query's span in nanoseconds since 1970; it starts at 0 if the date is not known. */
SondeRange sonde_export_dates(SondeProfile *profile, const SondeQuery *query);
/* The snapshot's or the application's name. */
const char *sonde_export_title(SondeProfile *profile);
