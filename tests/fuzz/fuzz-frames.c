/* The bytes of a connection, which arrive in pieces. */
#include <sys/socket.h>
#include <unistd.h>

#include <sonde/channel.h>

#include "fuzz.h"

#define MAX_BLOCK_BYTES 4096

static void on_block(void *data, const SondeBlockView *block)
{
    g_assert_cmpuint(block->size, <=, MAX_BLOCK_BYTES);
    ProtobufCMessage *message = sonde_block_unpack(block, &sonde__control__descriptor);
    if (message)
        protobuf_c_message_free_unpacked(message, nullptr);
}

static void on_closed(void *is_closed, int status)
{
    g_assert_cmpint(status, <, 0);
    *(bool *)is_closed = true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const SondeChannelHandler handler = {on_block, nullptr, on_closed, MAX_BLOCK_BYTES};
    uv_loop_t *loop = uv_default_loop();
    bool is_closed = false;
    int ends[2];

    g_assert_cmpint(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), ==, 0);
    g_assert_nonnull(sonde_channel_open(loop, ends[0], &handler, &is_closed));
    for (size_t at = 0, piece; at < size && !is_closed; at += piece) {
        piece = MIN(1 + (size_t)data[at], size - at);
        send(ends[1], data + at, piece, MSG_NOSIGNAL | MSG_DONTWAIT);
        uv_run(loop, UV_RUN_NOWAIT);
    }
    close(ends[1]);
    uv_run(loop, UV_RUN_DEFAULT);
    g_assert_true(is_closed);
    return 0;
}
