/* pieces.h: records the pieces of waits. Long ones are kept apart for the timeline, and the rest
 * are summed. Only for the agent's thread. */
#pragma once

#include "threads/tally.h"

/* `thread` waited from `time_ns` for `weight`, while `other` held a lock of the class `label`. */
void sonde_piece_of_wait(JNIEnv *jni, const SondeTallied *piece);

/* The virtual `thread` kept its carrier from `time_ns` for `weight`, for the cause `label`. */
void sonde_piece_of_pinning(JNIEnv *jni, const SondeTallied *piece);

void sonde_pieces_flush(JNIEnv *jni);
