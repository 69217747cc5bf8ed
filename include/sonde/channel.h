/* channel.h: a connection that carries blocks, for the agent and its clients alike.
 * A channel belongs to the thread that runs its loop. */
#pragma once

#include <uv.h>

#include <sonde/block.h>

#include "sonde.pb-c.h"

typedef struct SondeChannel SondeChannel;

typedef struct {
    /* The view lasts until the callback returns. */
    void (*block)(void *data, const SondeBlockView *block);
    /* Some of the backlog was written. May be nullptr. */
    void (*wrote)(void *data);
    /* The last call; the channel is freed after it. `status` is 0 after our own close, UV_EOF after
     * the peer's, -EBADMSG for garbage, -EMSGSIZE for an oversized block, or another errno. */
    void (*closed)(void *data, int status);
    size_t max_block_bytes;
} SondeChannelHandler;

/* Both return nullptr on failure. The second takes over a connected socket, even then. */
SondeChannel *sonde_channel_accept(uv_stream_t *listener, const SondeChannelHandler *handler,
                                   void *data);
SondeChannel *sonde_channel_open(uv_loop_t *loop, int fd, const SondeChannelHandler *handler,
                                 void *data);

/* These never wait. A failure closes the channel. */
void sonde_channel_send(SondeChannel *channel, SondeBlock *block); /* adds a reference */
void sonde_channel_send_control(SondeChannel *channel, const Sonde__Control *message);

/* Bytes that are queued and not yet written. */
size_t sonde_channel_backlog(const SondeChannel *channel);
int sonde_channel_fd(const SondeChannel *channel);

/* Drops the backlog. May be called again, and from any callback, until `closed` comes. */
void sonde_channel_close(SondeChannel *channel);

/* Whether bytes have come that the loop has yet to read. */
bool sonde_channel_has_unread(SondeChannel *channel);
