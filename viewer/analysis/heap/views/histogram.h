/* histogram.h: the classes of a running JVM, as its own histogram counted them. */
#pragma once

#include <sonde/view.h>

SondeTable *sonde_histogram_table(SondeProfile *profile, const SondeQuery *query, GError **error);

/* For SondeView.live_request. */
const char *sonde_histogram_live_request(const SondeQuery *query, GStrvBuilder *arguments);
