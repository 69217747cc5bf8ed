/* marker-track.h: the moments and spans that the application named, on the document's time axis.
 *
 * A click chooses a span's range, or that from a moment to the next. It hides while there are none.
 */
#pragma once

#include "document/document.h"

GtkWidget *sonde_marker_track_new(SondeDocument *document, int gutter);
