/* terminal.h: progress on standard error, and Ctrl+C. */
#pragma once

#include <sonde/profile.h>

/* nullptr unless standard error is a terminal. */
const SondeProgress *sonde_terminal_progress(void);
void sonde_terminal_erase_progress(void);

/* The first SIGINT, SIGTERM or SIGHUP cancels, so that partial files are removed; a second one
 * ends the process. */
void sonde_terminal_cancel_on_signal(GCancellable *cancel);
/* Ends the process as that signal would have, if one came. */
void sonde_terminal_reraise(void);
