/* accessible.h: names for the controls that GTK makes itself and leaves without one. */
#pragma once

void sonde_accessible_install(void);
