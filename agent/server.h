/* server.h: serves the clients that a listener accepts. Only for the agent's thread. */
#pragma once

#include <sonde/channel.h>

/* Accepts a connection. `admit` returns whether to serve it. */
void sonde_server_accept(uv_stream_t *listener, bool (*admit)(SondeChannel *channel));

/* Takes over a socket whose peer has proved itself already. */
void sonde_server_adopt(int fd);

size_t sonde_server_clients(void);
void sonde_server_close_all(void);
