/* events.h: a profile's rows of one event type, held as columns. */
#pragma once

#include <sonde/profile.h>

SondeEvents *sonde_events_new(SondeRetention retention);
void sonde_events_free(SondeEvents *events);

SondeRetention sonde_events_retention(const SondeEvents *events);
void sonde_events_append(SondeEvents *events, const SondeEventType *type, int64_t *const *columns,
                         size_t n_rows);
