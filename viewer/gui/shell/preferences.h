/* preferences.h: the user's choices that outlast the window, in sonde/viewer.ini. */
#pragma once

#include <glib.h>

/* Empty if there are none. */
GKeyFile *sonde_preferences_read(void);
void sonde_preferences_write(GKeyFile *preferences);
