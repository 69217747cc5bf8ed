/* server.h: serves the clients that a listener accepts. Only for the agent's thread. */
#pragma once

#include <sonde/channel.h>

/* Accepts a connection. `admit` returns whether to serve it. */
void sonde_server_accept(uv_stream_t *listener, bool (*admit)(SondeChannel *channel));

size_t sonde_server_clients(void);
void sonde_server_close_all(void);
