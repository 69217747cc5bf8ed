/* listener.h: the private Unix socket, /tmp/.sonde-UID-PID/socket. Only for the agent's thread. */
#pragma once

#include <sonde/base.h>

/* If it is open already, this only renews the application's name beside it. */
int sonde_listener_open(SondeError *error);

void sonde_listener_close(void);
