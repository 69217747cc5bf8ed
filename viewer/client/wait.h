/* wait.h: waiting that can be cancelled. Times are those of sonde_now_ns(). */
#pragma once

#include <gio/gio.h>
#include <stdint.h>

#define SONDE_NO_DEADLINE INT64_MAX

/* Waits until the descriptor is ready, or has failed. Past the deadline, it is an error. */
gboolean sonde_wait_for(int fd, GIOCondition condition, int64_t deadline_ns, GCancellable *cancel,
                        GError **error);

/* Sleeps between two looks at something: the longer ago the first was, the longer. */
gboolean sonde_wait_backoff(int64_t start_ns, GCancellable *cancel, GError **error);
