/* remote.h: the links that lead to another machine. */
#pragma once

#include <sonde/tunnel.h>

#include "../link.h"

/* To an agent's `listen` port. */
gboolean sonde_link_open_tls(const SondeTarget *target, const SondeAddress *address,
                             SondeLink *link, GCancellable *cancel, GError **error);

/* To `sonde relay`, through the target's `via` command or, for an ssh:// name, through ssh. */
gboolean sonde_link_open_pipe(const SondeTarget *target, SondeLink *link, GCancellable *cancel,
                              GError **error);

/* A relay's first line starts with one of these. After the first come a pid and whether it
 * attached; after the second come a GIOErrorEnum and a message, with C escapes. */
#define SONDE_RELAY_READY "sonde-relay ready "
#define SONDE_RELAY_FAILED "sonde-relay failed "
