/* network.h: the `listen` port. Only for the agent's thread.
 *
 * A thread of its own does all the TLS, and hands the server only clients that hold the token. */
#pragma once

#include <sonde/options.h>

/* Checks the address and the token. It needs no JVM, and opens nothing. */
int sonde_network_check(const SondeOptions *options, SondeError *error);

/* Listens where the options say, in place of any earlier port. Does nothing if they name none. */
int sonde_network_open(const SondeOptions *options, SondeError *error);

const char *sonde_network_address(void); /* "HOST:PORT", or nullptr */

/* Frees the port. Clients that are connected stay until the server closes them. */
void sonde_network_close(void);

/* At exit: gives the last replies a moment to leave. */
void sonde_network_linger(void);
