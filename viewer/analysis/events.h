/* events.h: a profile's rows of one event type, held as columns. */
#pragma once

#include <sonde/profile.h>

SondeEvents *sonde_events_new(SondeRetention retention);
void sonde_events_free(SondeEvents *events);

SondeRetention sonde_events_retention(const SondeEvents *events);
void sonde_events_append(SondeEvents *events, const SondeEventType *type, int64_t *const *columns,
                         size_t n_rows);

size_t sonde_events_bytes(const SondeEvents *events);
/* Drops the rows whose time is earlier. A row's time is its first field of that type. */
void sonde_events_drop_before(SondeEvents *events, int64_t time_ns);

/* All of the rows, for as long as none is added. `type` points into this. */
typedef struct {
    SondeEventType type;
    SondeField fields[SONDE_MAX_FIELDS];
    const int64_t *columns[SONDE_MAX_FIELDS];
} SondeEventRows;

void sonde_events_describe(SondeEvents *events, const char *name, SondeEventRows *rows);
