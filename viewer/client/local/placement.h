/* placement.h: putting the agent's library where another process can load it. */
#pragma once

#include "process.h"

typedef struct {
    char *path; /* as the process names it */
    /* Private: the temporary folder that holds a copy, if one was needed. */
    int parent;
    char *folder;
    SondeProcess process;
} SondePlacement;

SondePlacement *sonde_placement_new(const SondeProcess *process, bool for_musl, GError **error);
/* Removes the copy. A library that is loaded stays so, and can be loaded again by its old name. */
void sonde_placement_free(SondePlacement *placement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondePlacement, sonde_placement_free)
