#include <sonde/client.h>

#include <errno.h>
#include <signal.h>

#include <sonde/channel.h>

#include "link.h"

/* The agent answers from a thread that the JVM can hold up, as it does during a long collection. */
#define HELLO_WITHIN_SECONDS 30

struct SondeClient {
    uv_loop_t loop;
    uv_timer_t deadline;
    int seconds_waited;
    SondeChannel *channel; /* nullptr once closed */
    SondeAgentInfo agent;

    /* The exchange in progress. */
    const SondeRequest *request;
    GStrv answers;
    GError *error;
    bool done;
};

/* Takes over the error. The connection cannot be used after it. */
static void abandon(SondeClient *client, GError *error)
{
    if (client->done)
        g_error_free(error);
    else
        client->error = error;
    client->done = true;
    if (client->channel)
        sonde_channel_close(client->channel);
}

static void on_hello(SondeClient *client, const Sonde__Hello *hello)
{
    g_free(client->agent.name);
    g_free(client->agent.version);
    client->agent.name = g_utf8_make_valid(hello->name, -1);
    client->agent.version = g_utf8_make_valid(hello->version, -1);
    client->agent.instance = hello->instance;
    if (!client->agent.pid)
        client->agent.pid = (int)hello->pid;
    if (hello->protocol != SONDE_PROTOCOL_VERSION)
        abandon(client,
                g_error_new(G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                            "The agent, version %s, speaks protocol %u, and this release "
                            "speaks %d. Use the same release on both sides.",
                            client->agent.version, hello->protocol, SONDE_PROTOCOL_VERSION));
    client->done = true;
}

static void on_reply(SondeClient *client, const Sonde__Reply *reply)
{
    client->done = true;
    if (*reply->error || !client->request) {
        g_autofree char *text = g_utf8_make_valid(reply->error, -1);
        client->error = g_error_new_literal(G_IO_ERROR, G_IO_ERROR_FAILED, text);
        return;
    }
    client->answers = g_new0(char *, 2 * reply->n_answers + 1);
    for (size_t i = 0; i < reply->n_answers; i++) {
        client->answers[2 * i] = g_utf8_make_valid(reply->answers[i]->key, -1);
        client->answers[2 * i + 1] = g_utf8_make_valid(reply->answers[i]->value, -1);
    }
}

static GError *garbage_error(void)
{
    return g_error_new_literal(G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                               "What answers there is not a Sonde agent, or its data is damaged.");
}

static void send_request(SondeClient *client, const char *command, const char *const *arguments)
{
    Sonde__Request body = SONDE__REQUEST__INIT;
    body.command = (char *)command;
    body.arguments = (char **)arguments;
    body.n_arguments = body.arguments ? g_strv_length(body.arguments) : 0;
    Sonde__Control message = SONDE__CONTROL__INIT;
    message.kind_case = SONDE__CONTROL__KIND_REQUEST;
    message.request = &body;

    if (client->channel)
        sonde_channel_send_control(client->channel, &message);
}

static void on_time_up(uv_timer_t *timer)
{
    send_request(timer->data, "end", nullptr);
}

static void on_finish_wanted(uv_poll_t *poll, int status, int events)
{
    uv_poll_stop(poll);
    send_request(poll->data, "end", nullptr);
}

static void on_progress(SondeClient *client, const Sonde__Progress *progress)
{
    const SondeRequest *request = client->request;

    if (request->duration_ns && !uv_is_active((uv_handle_t *)&client->deadline))
        uv_timer_start(&client->deadline, on_time_up, request->duration_ns / SONDE_MS, 0);
    sonde_progress_report(request->progress, progress->stage, progress->done, progress->total);
}

static void on_control(SondeClient *client, const SondeBlockView *block)
{
    Sonde__Control *message = sonde_block_unpack(block, &sonde__control__descriptor);
    if (!message) {
        abandon(client, garbage_error());
        return;
    }

    if (message->kind_case == SONDE__CONTROL__KIND_HELLO && !client->request)
        on_hello(client, message->hello);
    else if (message->kind_case == SONDE__CONTROL__KIND_REPLY)
        on_reply(client, message->reply);
    else if (message->kind_case == SONDE__CONTROL__KIND_PROGRESS && client->request)
        on_progress(client, message->progress);
    sonde__control__free_unpacked(message, nullptr);
}

static void on_block(void *data, const SondeBlockView *block)
{
    SondeClient *client = data;
    const SondeRequest *request = client->request;
    GError *error = nullptr;

    if (client->done)
        return;
    if (block->kind == SONDE_BLOCK_CONTROL)
        on_control(client, block);
    else if (request && request->block && !request->block(request->data, block, &error))
        abandon(client, error);
}

static GError *lost_error(void)
{
    return g_error_new_literal(G_IO_ERROR, G_IO_ERROR_CONNECTION_CLOSED,
                               "The connection to the agent was lost. The JVM may have ended, or "
                               "this client fell too far behind.");
}

static void on_closed(void *data, int status)
{
    SondeClient *client = data;

    client->channel = nullptr;
    abandon(client, status == -EBADMSG ? garbage_error() : lost_error());
}

static void on_cancelled(uv_poll_t *poll, int status, int events)
{
    abandon(poll->data, g_error_new_literal(G_IO_ERROR, G_IO_ERROR_CANCELLED, "Cancelled."));
}

/* Counting seconds leaves out the time for which this process itself was stopped. */
static void on_second(uv_timer_t *timer)
{
    SondeClient *client = timer->data;

    if (++client->seconds_waited < HELLO_WITHIN_SECONDS)
        return;
    abandon(client, g_error_new_literal(G_IO_ERROR, G_IO_ERROR_TIMED_OUT,
                                        "The agent does not answer. The JVM may be stopped, "
                                        "at a debugger's breakpoint, or in a very long pause."));
}

/* Calls back when a GCancellable, which may be nullptr, is cancelled. */
typedef struct {
    uv_poll_t poll;
    GCancellable *source;
} Alarm;

static void set_alarm(SondeClient *client, Alarm *alarm, GCancellable *source, uv_poll_cb callback)
{
    int fd = g_cancellable_get_fd(source);

    *alarm = (Alarm){.poll.data = client, .source = fd >= 0 ? source : nullptr};
    if (alarm->source) {
        uv_poll_init(&client->loop, &alarm->poll, fd);
        uv_poll_start(&alarm->poll, UV_READABLE, callback);
    }
}

static void clear_alarm(Alarm *alarm)
{
    if (!alarm->source)
        return;
    uv_close((uv_handle_t *)&alarm->poll, nullptr);
    uv_run(alarm->poll.loop, UV_RUN_NOWAIT);
    g_cancellable_release_fd(alarm->source);
}

/* Runs the loop until the answer to what was sent has come. */
static gboolean await_answer(SondeClient *client, GCancellable *cancel, GError **error)
{
    Alarm cancelled, finished;

    set_alarm(client, &cancelled, cancel, on_cancelled);
    set_alarm(client, &finished, client->request ? client->request->finish : nullptr,
              on_finish_wanted);
    client->done = false;
    if (!client->channel)
        abandon(client, lost_error());
    while (!client->done)
        uv_run(&client->loop, UV_RUN_ONCE);

    uv_timer_stop(&client->deadline);
    clear_alarm(&finished);
    clear_alarm(&cancelled);
    if (!client->error)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&client->error));
    return FALSE;
}

static gboolean shake_hands(SondeClient *client, GCancellable *cancel, GError **error)
{
    Sonde__Hello hello = SONDE__HELLO__INIT;
    hello.protocol = SONDE_PROTOCOL_VERSION;
    hello.version = SONDE_VERSION;
    Sonde__Control message = SONDE__CONTROL__INIT;
    message.kind_case = SONDE__CONTROL__KIND_HELLO;
    message.hello = &hello;

    uv_timer_start(&client->deadline, on_second, 1000, 1000);
    if (client->channel)
        sonde_channel_send_control(client->channel, &message);
    return await_answer(client, cancel, error);
}

static SondeClient *client_new(GError **error)
{
    /* As GIO does for its sockets: an agent that has gone must not end this process. */
    signal(SIGPIPE, SIG_IGN);

    SondeClient *client = g_new0(SondeClient, 1);
    int err = uv_loop_init(&client->loop);
    if (err) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, "Could not connect: %s.",
                    uv_strerror(err));
        g_free(client);
        return nullptr;
    }
    uv_timer_init(&client->loop, &client->deadline);
    client->deadline.data = client;
    return client;
}

SondeClient *sonde_client_connect(const SondeTarget *target, GCancellable *cancel, GError **error)
{
    static const SondeChannelHandler handler = {on_block, nullptr, on_closed,
                                                SONDE_BLOCK_MAX_BYTES};
    g_autoptr(SondeClient) client = client_new(error);
    SondeLink link = {};
    if (!client || !sonde_link_open(target, &link, cancel, error))
        return nullptr;

    client->agent.pid = link.pid;
    client->agent.attached = link.attached;
    client->channel = sonde_channel_open(&client->loop, link.fd, &handler, client);
    return shake_hands(client, cancel, error) ? g_steal_pointer(&client) : nullptr;
}

void sonde_client_free(SondeClient *client)
{
    if (!client)
        return;

    client->done = true;
    if (client->channel)
        sonde_channel_close(client->channel);
    uv_close((uv_handle_t *)&client->deadline, nullptr);
    uv_run(&client->loop, UV_RUN_DEFAULT);
    uv_loop_close(&client->loop);
    g_free(client->agent.name);
    g_free(client->agent.version);
    g_free(client);
}

const SondeAgentInfo *sonde_client_agent(const SondeClient *client)
{
    return &client->agent;
}

char **sonde_client_call(SondeClient *client, const SondeRequest *request, GCancellable *cancel,
                         GError **error)
{
    client->request = request;
    send_request(client, request->command, request->arguments);
    return await_answer(client, cancel, error) ? g_steal_pointer(&client->answers) : nullptr;
}
