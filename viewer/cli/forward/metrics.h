/* metrics.h: the latest telemetry of each application, served for Prometheus to scrape. */
#pragma once

#include <sonde/profile.h>

#include "outbox.h"

typedef struct SondeMetrics SondeMetrics;

/* What one application has reported. Its relay owns it. */
typedef struct {
    const char *name;
    int pid;
    bool connected;
    int64_t pauses, pause_ns;
} SondeReporter;

/* `address` is PORT, which is on loopback, or HOST:PORT. It serves while the main context runs.
 * `outbox` may be nullptr, and must outlive the serving. */
SondeMetrics *sonde_metrics_new(const char *address, SondeOutbox *outbox, GError **error);
void sonde_metrics_free(SondeMetrics *metrics);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeMetrics, sonde_metrics_free)

/* Replaces the reporter's figures with the profile's last. Any thread may call it. */
void sonde_metrics_update(SondeMetrics *metrics, const SondeReporter *reporter,
                          SondeProfile *profile);
