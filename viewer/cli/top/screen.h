/* screen.h: one frame of `sonde top`. */
#pragma once

#include <sonde/client.h>

typedef struct {
    const SondeAgentInfo *agent;
    const char *measure; /* one whose weight is a time */
    int columns, rows;
    bool by_total;    /* orders the methods by their time with callees */
    bool is_terminal; /* draws over the frame before, with bold headings */
} SondeScreen;

/* Writes the last seconds of the profile to standard output. */
gboolean sonde_screen_draw(const SondeScreen *screen, SondeProfile *profile, GError **error);
