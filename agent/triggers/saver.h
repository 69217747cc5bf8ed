/* saver.h: the thread that saves triggered snapshots, one at a time.
 *
 * It starts with the first trigger, because a JVM that is out of memory cannot make a thread. */
#pragma once

#include "shelf.h"

/* On the agent's thread. Starting again only changes the shelf. */
int sonde_saver_start(JNIEnv *jni, const SondeShelf *place);
void sonde_saver_stop(void);

/* Any thread. A request replaces one of the same event that has not begun. */
void sonde_saver_request(const SondeTrigger *trigger, const char *reason);

/* Waits a bounded time until nothing is left to save. Returns at once on the saver's thread. */
void sonde_saver_wait(void);
