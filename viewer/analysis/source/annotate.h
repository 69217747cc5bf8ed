/* annotate.h: the view `lines` for a chosen method, with its source text. */
#pragma once

#include <sonde/view.h>

/* Sets `*table` to nullptr if the query names no Java method, or very many. */
gboolean sonde_annotate_lines(SondeProfile *profile, const SondeQuery *query, SondeTable **table,
                              GCancellable *cancel, GError **error);
