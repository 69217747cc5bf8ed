/* tunnel.h: TLS between a network socket and a local one, so that channels need not know of it.
 *
 * TLS 1.2 with ECDHE-PSK and ChaCha20-Poly1305: each side proves that it holds the token, and
 * traffic that was captured stays secret if the token leaks later. Nothing here waits. */
#pragma once

#include <poll.h>

#include <sonde/base.h>

#define SONDE_TOKEN_MIN_LENGTH 32

/* The SHA-256 of a token, which is the pre-shared key. */
typedef struct {
    uint8_t bytes[32];
} SondeKey;

/* Reads a token file. No message repeats the token. */
int sonde_key_read(const char *path, SondeKey *key, SondeError *error);

typedef struct {
    char host[256]; /* without the brackets of an IPv6 address */
    char port[6];
} SondeAddress;

/* "HOST:PORT" or "[IPV6]:PORT". */
bool sonde_address_parse(const char *text, SondeAddress *address);

typedef struct SondeTunnel SondeTunnel;

/* Takes over a connected socket, even when it returns nullptr. */
SondeTunnel *sonde_tunnel_new(int network, const SondeKey *key, bool server);
void sonde_tunnel_free(SondeTunnel *tunnel); /* accepts nullptr */

/* Goes on with the handshake. When that is done, returns the local socket, which is the caller's.
 * Otherwise -EAGAIN, -EACCES if the tokens differ, -ECONNRESET if the peer hung up, or -EPROTO. */
int sonde_tunnel_shake(SondeTunnel *tunnel);

/* After the handshake, moves what can be moved. False once either side has ended. */
bool sonde_tunnel_pump(SondeTunnel *tunnel);

/* What to wait for before the next shake or pump: the network socket, and the local one. */
void sonde_tunnel_wants(const SondeTunnel *tunnel, struct pollfd fds[2]);
