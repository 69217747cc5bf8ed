#include <sonde/channel.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define READ_BYTES 65536

struct SondeChannel {
    union {
        uv_handle_t handle;
        uv_stream_t stream;
        uv_pipe_t pipe;
        uv_tcp_t tcp;
    };
    SondeChannelHandler handler;
    void *data;
    SONDE_ARRAY(uint8_t) input;
    int status;
};

typedef struct {
    uv_write_t request;
    SondeBlock *block;
} Write;

static void on_closed(uv_handle_t *handle)
{
    SondeChannel *channel = handle->data;

    if (channel->handler.closed)
        channel->handler.closed(channel->data, channel->status);
    free(channel->input.items);
    free(channel);
}

static void close_with(SondeChannel *channel, int status)
{
    if (uv_is_closing(&channel->handle))
        return;
    channel->status = status;
    uv_close(&channel->handle, on_closed);
}

void sonde_channel_close(SondeChannel *channel)
{
    close_with(channel, 0);
}

static void on_room_wanted(uv_handle_t *handle, size_t suggested, uv_buf_t *room)
{
    SondeChannel *channel = handle->data;
    size_t most = channel->handler.max_block_bytes;
    size_t size = most < READ_BYTES ? most : READ_BYTES;

    *room = SONDE_RESERVE(channel->input, channel->input.n + size)
                ? uv_buf_init((char *)channel->input.items + channel->input.n, size)
                : uv_buf_init(nullptr, 0);
}

static void deliver_blocks(SondeChannel *channel)
{
    uint8_t *input = channel->input.items;
    size_t used = 0;

    while (!uv_is_closing(&channel->handle)) {
        SondeBlockView view;
        int err = sonde_block_parse(input + used, channel->input.n - used, &view);
        if (view.size > channel->handler.max_block_bytes)
            err = -EMSGSIZE;
        if (err == -EAGAIN)
            break;
        if (err) {
            close_with(channel, err);
            return;
        }
        used += SONDE_BLOCK_HEADER_BYTES + view.size;
        channel->handler.block(channel->data, &view);
    }
    channel->input.n -= used;
    if (used)
        memmove(input, input + used, channel->input.n);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *room)
{
    SondeChannel *channel = stream->data;

    if (size < 0) {
        close_with(channel, (int)size);
        return;
    }
    channel->input.n += size;
    deliver_blocks(channel);
}

static SondeChannel *create(uv_loop_t *loop, uv_handle_type type)
{
    SondeChannel *channel = calloc(1, sizeof *channel);
    if (!channel)
        return nullptr;

    if (type == UV_TCP)
        uv_tcp_init(loop, &channel->tcp);
    else
        uv_pipe_init(loop, &channel->pipe, 0);
    channel->handle.data = channel;
    return channel;
}

static SondeChannel *start(SondeChannel *channel, int err, const SondeChannelHandler *handler,
                           void *data)
{
    if (err || uv_read_start(&channel->stream, on_room_wanted, on_read)) {
        sonde_channel_close(channel);
        return nullptr;
    }
    channel->handler = *handler;
    channel->data = data;
    return channel;
}

SondeChannel *sonde_channel_accept(uv_stream_t *listener, const SondeChannelHandler *handler,
                                   void *data)
{
    SondeChannel *channel = create(listener->loop, listener->type);
    return channel ? start(channel, uv_accept(listener, &channel->stream), handler, data) : nullptr;
}

SondeChannel *sonde_channel_open(uv_loop_t *loop, int fd, const SondeChannelHandler *handler,
                                 void *data)
{
    SondeChannel *channel = create(loop, UV_NAMED_PIPE);
    int err = channel ? uv_pipe_open(&channel->pipe, fd) : -ENOMEM;
    if (err)
        close(fd);
    return channel ? start(channel, err, handler, data) : nullptr;
}

static void on_written(uv_write_t *request, int status)
{
    Write *pending = (Write *)request;
    SondeChannel *channel = request->handle->data;

    sonde_block_unref(pending->block);
    free(pending);
    if (status)
        close_with(channel, status);
    else if (channel->handler.wrote && !uv_is_closing(&channel->handle))
        channel->handler.wrote(channel->data);
}

void sonde_channel_send(SondeChannel *channel, SondeBlock *block)
{
    if (uv_is_closing(&channel->handle))
        return;

    Write *pending = malloc(sizeof *pending);
    uv_buf_t bytes = uv_buf_init((char *)block->bytes, block->size);
    int err =
        pending ? uv_write(&pending->request, &channel->stream, &bytes, 1, on_written) : -ENOMEM;
    if (err) {
        free(pending);
        close_with(channel, err);
        return;
    }
    pending->block = sonde_block_ref(block);
}

void sonde_channel_send_control(SondeChannel *channel, const Sonde__Control *message)
{
    SondeBlock *block = sonde_block_pack(SONDE_BLOCK_CONTROL, &message->base, false);

    if (block)
        sonde_channel_send(channel, block);
    else
        close_with(channel, -ENOMEM);
    sonde_block_unref(block);
}

size_t sonde_channel_backlog(const SondeChannel *channel)
{
    return uv_stream_get_write_queue_size(&channel->stream);
}

int sonde_channel_fd(const SondeChannel *channel)
{
    int fd;
    return uv_fileno(&channel->handle, &fd) ? -1 : fd;
}

bool sonde_channel_has_unread(SondeChannel *channel)
{
    int fd, n_bytes;
    return !uv_fileno(&channel->handle, &fd) && !ioctl(fd, FIONREAD, &n_bytes) && n_bytes > 0;
}
