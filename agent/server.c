#include "server.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "agent.h"
#include "call.h"
#include "history.h"
#include "recorder.h"

#define MAX_CLIENTS 64
#define MAX_REQUEST_BYTES (64 << 10)
#define HELLO_WITHIN_MS 5000
/* How far a client may fall behind, beyond the history that it was given. Blocks are shared, so
 * this bounds all clients together. */
#define MAX_LAG_BYTES (24 << 20)

typedef struct Client {
    SondeChannel *channel;
    SondeCall *call;
    uv_timer_t deadline;
    bool admitted, greeted;
    struct Client *next;
} Client;

static Client *clients;
static size_t n_clients;

size_t sonde_server_clients(void)
{
    return n_clients;
}

/* The message gets through if the socket has room for it. */
static void refuse(Client *client, const char *reason)
{
    Sonde__Reply reply = SONDE__REPLY__INIT;
    reply.error = (char *)reason;
    Sonde__Control message = SONDE__CONTROL__INIT;
    message.kind_case = SONDE__CONTROL__KIND_REPLY;
    message.reply = &reply;

    sonde_channel_send_control(client->channel, &message);
    sonde_channel_close(client->channel);
}

static size_t backlog_of(void *data)
{
    return sonde_channel_backlog(((Client *)data)->channel);
}

static int send_block(void *data, SondeBlock *block)
{
    Client *client = data;

    if (backlog_of(client) > sonde_history_bytes() + MAX_LAG_BYTES) {
        sonde_channel_close(client->channel);
        return -ENOBUFS;
    }
    sonde_channel_send(client->channel, block);
    return 0;
}

static void finish_call(void *data, SondeBlock *reply, const char *error)
{
    Client *client = data;

    client->call = nullptr;
    if (!reply || send_block(client, reply))
        sonde_channel_close(client->channel);
}

static uint64_t instance(void)
{
    static uint64_t value;
    struct timespec now;

    if (!value && clock_gettime(CLOCK_REALTIME, &now) == 0)
        value = (uint64_t)(now.tv_sec * SONDE_SECOND + now.tv_nsec) ^ (uint64_t)getpid() << 40;
    return value;
}

/* The client decides what to say of another version, since ours is in the answer. */
static void greet(Client *client, const Sonde__Hello *theirs)
{
    const char *name = sonde_recorder_get_property("name");
    Sonde__Hello hello = SONDE__HELLO__INIT;
    hello.protocol = SONDE_PROTOCOL_VERSION;
    hello.version = SONDE_VERSION;
    hello.pid = getpid();
    hello.name = (char *)(name ? name : "");
    hello.instance = instance();
    Sonde__Control message = SONDE__CONTROL__INIT;
    message.kind_case = SONDE__CONTROL__KIND_HELLO;
    message.hello = &hello;

    sonde_channel_send_control(client->channel, &message);
    uv_timer_stop(&client->deadline);
    client->greeted = true;
    if (theirs->protocol != SONDE_PROTOCOL_VERSION)
        sonde_channel_close(client->channel);
}

/* The request may cross the call's own reply, so it has none. */
static void end_call(Client *client)
{
    if (client->call)
        sonde_call_end(client->call);
}

static void on_block(void *data, const SondeBlockView *block)
{
    static const SondeCallSink sink = {send_block, backlog_of, finish_call};
    Client *client = data;
    Sonde__Control *message = block->kind == SONDE_BLOCK_CONTROL && !block->compressed
                                  ? sonde_block_unpack(block, &sonde__control__descriptor)
                                  : nullptr;
    int kind = message ? message->kind_case : SONDE__CONTROL__KIND__NOT_SET;

    if (kind == SONDE__CONTROL__KIND_HELLO && !client->greeted)
        greet(client, message->hello);
    else if (kind == SONDE__CONTROL__KIND_REQUEST && strcmp(message->request->command, "end") == 0)
        end_call(client);
    else if (kind == SONDE__CONTROL__KIND_REQUEST && client->greeted && !client->call &&
             backlog_of(client) == 0)
        client->call = sonde_call_start(message->request->command,
                                        (const char *const *)message->request->arguments,
                                        message->request->n_arguments, &sink, client);
    else
        refuse(client, "The agent expected a hello, and then one request at a time.");
    if (message)
        sonde__control__free_unpacked(message, nullptr);
}

static void on_wrote(void *data)
{
    Client *client = data;
    if (client->call)
        sonde_call_resume(client->call);
}

static void free_client(uv_handle_t *deadline)
{
    free(deadline->data);
}

static void on_closed(void *data, int status)
{
    Client *client = data, **link = &clients;

    while (*link != client)
        link = &(*link)->next;
    *link = client->next;
    n_clients -= client->admitted;
    if (client->call)
        sonde_call_cancel(client->call);
    uv_close((uv_handle_t *)&client->deadline, free_client);
}

/* After a long pause of the JVM, timers run first, and the hello may be waiting to be read. */
static void on_deadline(uv_timer_t *deadline)
{
    Client *client = deadline->data;

    if (!sonde_channel_has_unread(client->channel))
        refuse(client, "The client sent no hello.");
}

/* Until it is accepted, a connection holds up all later ones: so even without a client. */
static const SondeChannelHandler *handler_for(const Client *client)
{
    static const SondeChannelHandler handler = {on_block, on_wrote, on_closed, MAX_REQUEST_BYTES};
    static const SondeChannelHandler deaf = {};

    return client ? &handler : &deaf;
}

static void welcome(Client *client, SondeChannel *channel, bool admitted)
{
    if (!channel || !client) {
        if (channel)
            sonde_channel_close(channel);
        free(client);
        return;
    }

    *client = (Client){.channel = channel, .next = clients};
    clients = client;
    uv_timer_init(sonde_agent_loop(), &client->deadline);
    client->deadline.data = client;

    if (!admitted) {
        refuse(client, "The agent admits only its own user and root.");
    } else if (n_clients == MAX_CLIENTS) {
        refuse(client, "The agent has too many clients. Close some, and try again.");
    } else {
        client->admitted = true;
        n_clients++;
        uv_update_time(sonde_agent_loop());
        uv_timer_start(&client->deadline, on_deadline, HELLO_WITHIN_MS, HELLO_WITHIN_MS);
    }
}

void sonde_server_accept(uv_stream_t *listener, bool (*admit)(SondeChannel *channel))
{
    Client *client = calloc(1, sizeof *client);
    SondeChannel *channel = sonde_channel_accept(listener, handler_for(client), client);

    welcome(client, channel, channel && admit(channel));
}

void sonde_server_adopt(int fd)
{
    Client *client = calloc(1, sizeof *client);

    welcome(client, sonde_channel_open(sonde_agent_loop(), fd, handler_for(client), client), true);
}

void sonde_server_close_all(void)
{
    for (Client *client = clients; client; client = client->next)
        sonde_channel_close(client->channel);
}
