/* call.h: the side of command calls that the agent's core uses. */
#pragma once

#include "command.h"

/* Sends the history after a sequence, and keeps the call open for every later flush. */
int sonde_call_follow(SondeCall *call, uint64_t after);

/* Cancels slow calls and finishes those that follow, as the recording ends. */
void sonde_calls_end(void);
