/* pauses.h: tells readers when recording was paused. Only for the agent's thread. */
#pragma once

/* Call it when the state changes. */
void sonde_pauses_note(bool paused);

/* Call it after the statistics were discarded. */
void sonde_pauses_reset(bool paused);
