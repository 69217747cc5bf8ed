/* gate.h: the thread behind a listening socket, which admits those who hold the token. */
#pragma once

#include <sonde/tunnel.h>

/* On success it takes over the socket. shutdown() on that makes it close the socket, and end once
 * its clients have gone. */
int sonde_gate_start(int listener, const SondeKey *key);

bool sonde_gate_is_running(void);
