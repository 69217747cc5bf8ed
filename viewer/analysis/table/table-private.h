/* table-private.h: what only sonde_view_run() does to a table. */
#pragma once

#include <sonde/profile.h>
#include <sonde/table.h>

/* Keeps the profile alive, and takes its read lock around the expander. */
void sonde_table_hold_profile(SondeTable *table, SondeProfile *profile);
