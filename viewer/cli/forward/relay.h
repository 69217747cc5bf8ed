/* relay.h: watches one JVM, and hands what it records to the outbox and the metrics. */
#pragma once

#include "command.h"
#include "metrics.h"

typedef struct {
    SondeInvocation *call;
    const char *const *arguments; /* for the agent's "start" */
    SondeOutbox *outbox;          /* may be nullptr */
    SondeMetrics *metrics;        /* may be nullptr */
    int64_t period_ns;
} SondeRelaySettings;

typedef struct SondeRelay SondeRelay;

/* Connects, and starts the modes that were asked for. */
SondeRelay *sonde_relay_new(const SondeRelaySettings *settings, const char *target, GError **error);
/* Returns when the invocation is cancelled, or when a target that is a pid has ended. */
void sonde_relay_run(SondeRelay *relay);
/* Stops the modes that it started. */
void sonde_relay_free(SondeRelay *relay);
