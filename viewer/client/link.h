/* link.h: a local socket that leads to an agent, wherever that is. Closing it ends the link. */
#pragma once

#include <sonde/client.h>

typedef struct {
    int fd;
    int pid;       /* as the target's machine names it; 0 if only the agent knows */
    bool attached; /* there was no agent until now */
} SondeLink;

gboolean sonde_link_open(const SondeTarget *target, SondeLink *link, GCancellable *cancel,
                         GError **error);
