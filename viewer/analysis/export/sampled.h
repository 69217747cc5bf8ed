/* sampled.h: what the exporters of stacks share. */
#pragma once

#include <sonde/export.h>
#include <sonde/stacks.h>

/* As sonde_stacks_new(), but having no stacks is an error that says why. */
SondeStacks *sonde_export_stacks(SondeProfile *profile, const SondeQuery *query, bool by_line,
                                 GCancellable *cancel, GError **error);
