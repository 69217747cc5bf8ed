/* outbox.h: posts OTLP requests to a collector, in order, from a thread of its own.
 *
 * Through an outage it keeps the newest requests that fit its buffer, and tries again. */
#pragma once

#include <gio/gio.h>

#include <sonde/base.h>

typedef struct SondeOutbox SondeOutbox;

typedef struct {
    uint64_t sent, dropped, waiting_bytes;
} SondeOutboxCounts;

/* `headers` are "Name: value", and end with nullptr. A bad URL or header is a G_OPTION_ERROR. */
SondeOutbox *sonde_outbox_new(const char *url, const char *const *headers, size_t capacity,
                              GError **error);
/* Any thread may call these two. The first takes over the request. */
void sonde_outbox_add(SondeOutbox *outbox, GBytes *request);
SondeOutboxCounts sonde_outbox_counts(SondeOutbox *outbox);
/* Gives what waits one more try, and drops the rest. */
void sonde_outbox_finish(SondeOutbox *outbox);
void sonde_outbox_free(SondeOutbox *outbox);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeOutbox, sonde_outbox_free)
