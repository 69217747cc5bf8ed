/* snapshot.h: asks for a snapshot's name and kind, saves it, and opens it in a new tab. */
#pragma once

#include "shell/window.h"

/* `kind` is the one that is chosen at first: "performance", "memory" or "hprof". */
void sonde_snapshot_ask(SondeWindow *window, SondeDocument *document, const char *kind);
