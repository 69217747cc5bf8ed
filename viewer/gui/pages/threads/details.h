/* details.h: the pane under the timeline, about the stretch that was clicked. */
#pragma once

#include <sonde/timeline.h>

#include "document/document.h"

GtkWidget *sonde_moment_pane_new(SondeDocument *document);
void sonde_moment_pane_show(GtkWidget *widget, const SondeThreadLane *lane,
                            const SondeMoment *moment);
