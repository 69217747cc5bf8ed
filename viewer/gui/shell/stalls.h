/* stalls.h: measures how long the window goes without answering, for the benchmark. */
#pragma once

/* If SONDE_STALLS names a file, appends a line for each turn of the main loop that takes over 5 ms:
 * when it ended, how long it took, and the main thread's CPU time in it, all in nanoseconds. */
void sonde_stalls_watch(void);
