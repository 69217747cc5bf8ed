#include "relay.h"

#include <stdlib.h>

#include <sonde/export.h>
#include <sonde/jvms.h>

#define RETRY_MS 2000

struct SondeRelay {
    const SondeRelaySettings *settings;
    const char *target;
    SondeClient *client; /* nullptr while the connection is lost */
    SondeProfile *profile;
    uint64_t instance; /* of the agent */
    SondeReporter reporter;
    GPtrArray *started; /* modes */
    /* The history that a new profile starts with is not sent. */
    int64_t joined_ns, sent_until_ns, last_pause_ns;
};

static char **ask(SondeClient *client, const char *command, const char *const *arguments,
                  GError **error)
{
    return sonde_client_call(client, &(SondeRequest){command, arguments}, nullptr, error);
}

static const char *answer(char **answers, const char *key)
{
    for (; *answers; answers += 2)
        if (g_str_equal(answers[0], key))
            return answers[1];
    return "";
}

static gboolean start_modes(SondeRelay *relay, const char *running, GError **error)
{
    static const char *const by_default[] = {"cpu", nullptr};
    const char *const *arguments = relay->settings->arguments;
    g_auto(GStrv) before = g_strsplit(running, ",", -1);

    if (!*arguments && relay->settings->outbox && g_str_equal(running, "none"))
        arguments = by_default;
    if (!*arguments)
        return TRUE;

    g_auto(GStrv) answers = ask(relay->client, "start", arguments, error);
    g_auto(GStrv) after = g_strsplit(answers ? answer(answers, "modes") : "", ",", -1);
    for (char **mode = after; *mode; mode++)
        if (!g_strv_contains((const char *const *)before, *mode))
            g_ptr_array_add(relay->started, g_strdup(*mode));
    return answers != nullptr;
}

/* A JVM whose agent somebody has detached is left alone. */
static bool may_attach(const SondeRelay *relay)
{
    int pid = relay->profile ? sonde_jvms_find(relay->target, nullptr) : 0;
    return !relay->profile || (pid && pid != relay->reporter.pid);
}

/* The same name may now stand for a JVM that was started again. */
static gboolean join(SondeRelay *relay, GError **error)
{
    relay->client =
        sonde_cli_connect(relay->settings->call, relay->target, may_attach(relay), error);
    if (!relay->client)
        return FALSE;

    const SondeAgentInfo *agent = sonde_client_agent(relay->client);
    if (relay->profile && agent->instance == relay->instance)
        return TRUE;
    g_auto(GStrv) status = ask(relay->client, "status", nullptr, error);
    if (!status)
        return FALSE;

    relay->instance = agent->instance;
    relay->last_pause_ns = INT64_MIN;
    relay->reporter =
        (SondeReporter){g_intern_string(*agent->name ? agent->name : relay->target), agent->pid};
    g_ptr_array_set_size(relay->started, 0);
    sonde_profile_unref(relay->profile);
    relay->profile = sonde_profile_new();
    relay->joined_ns = relay->sent_until_ns =
        g_ascii_strtoll(answer(status, "duration_ns"), nullptr, 10);
    return start_modes(relay, answer(status, "modes"), error);
}

static void send_measure(SondeRelay *relay, const SondeQuery *query)
{
    char *request = nullptr;
    size_t size = 0;
    FILE *out = open_memstream(&request, &size);
    if (!out)
        g_error("Out of memory");

    bool has_stacks = sonde_export(sonde_exporter_find("otlp", nullptr), relay->profile, query, out,
                                   nullptr, nullptr);
    fclose(out);
    if (has_stacks)
        sonde_outbox_add(relay->settings->outbox, g_bytes_new(request, size));
    free(request);
}

/* Samples come a little late, so each is sent with the period in which it came. */
static void close_period(SondeRelay *relay)
{
    g_autoptr(SondeQuery) query = sonde_query_copy(relay->settings->call->options);
    int64_t now_ns = sonde_profile_span(relay->profile).end_ns;

    sonde_query_set_range(query, (SondeRange){relay->joined_ns, INT64_MAX});
    for (int measure = 0; relay->settings->outbox && measure < SONDE_N_MEASURES; measure++) {
        sonde_query_set(query, "measure", sonde_measures[measure].name);
        send_measure(relay, query);
    }
    sonde_profile_forget(relay->profile);
    relay->sent_until_ns = MAX(now_ns, relay->sent_until_ns);
}

static void count_pauses(SondeRelay *relay)
{
    const SondeEvents *events = sonde_profile_events(relay->profile, "gc_pause");
    const int64_t *times = sonde_events_column(events, "time_ns", SONDE_FIELD_TIME);
    const int64_t *pauses = sonde_events_column(events, "pause_ns", SONDE_FIELD_NUMBER);

    for (size_t i = 0; i < sonde_events_count(events); i++) {
        if (times[i] <= relay->last_pause_ns)
            continue;
        relay->last_pause_ns = times[i];
        relay->reporter.pauses++;
        relay->reporter.pause_ns = sonde_sum(relay->reporter.pause_ns, MAX(pauses[i], 0));
    }
}

static void publish(SondeRelay *relay, bool connected)
{
    relay->reporter.connected = connected;
    count_pauses(relay);
    if (relay->settings->metrics)
        sonde_metrics_update(relay->settings->metrics, &relay->reporter, relay->profile);
}

static void on_flush(void *data)
{
    SondeRelay *relay = data;
    int64_t now_ns = sonde_profile_span(relay->profile).end_ns;

    if (now_ns < relay->joined_ns)
        return;
    publish(relay, true);
    /* Flushes come each second, give or take. */
    if (now_ns - relay->sent_until_ns >= relay->settings->period_ns - SONDE_SECOND / 2)
        close_period(relay);
}

/* Returns whether the application has ended. */
static bool watch(SondeRelay *relay)
{
    GCancellable *cancel = relay->settings->call->cancel;
    g_autoptr(GError) error = nullptr;
    bool ended =
        sonde_client_watch(relay->client, &relay->profile, on_flush, relay, cancel, &error);

    g_clear_pointer(&relay->client, sonde_client_free);
    publish(relay, g_cancellable_is_cancelled(cancel));
    close_period(relay);
    if (!g_cancellable_is_cancelled(cancel))
        sonde_cli_say("%s: %s", relay->target,
                      ended ? "The application has ended, or its agent was detached."
                            : error->message);
    return ended;
}

static void rest(GCancellable *cancel)
{
    GPollFD cancelled;

    if (!g_cancellable_make_pollfd(cancel, &cancelled))
        return;
    g_poll(&cancelled, 1, RETRY_MS);
    g_cancellable_release_fd(cancel);
}

void sonde_relay_run(SondeRelay *relay)
{
    GCancellable *cancel = relay->settings->call->cancel;
    bool is_pid = g_ascii_string_to_unsigned(relay->target, 10, 1, INT_MAX, nullptr, nullptr);

    while (!g_cancellable_is_cancelled(cancel)) {
        if (relay->client ? watch(relay) : !join(relay, nullptr)) {
            /* A name can come back, but a pid that does is another process. */
            g_clear_pointer(&relay->client, sonde_client_free);
            if (is_pid)
                break;
            rest(cancel);
        }
    }
}

SondeRelay *sonde_relay_new(const SondeRelaySettings *settings, const char *target, GError **error)
{
    SondeRelay *relay = g_new(SondeRelay, 1);

    *relay = (SondeRelay){settings, target, .started = g_ptr_array_new_with_free_func(g_free)};
    if (!join(relay, error))
        g_clear_pointer(&relay, sonde_relay_free);
    return relay;
}

static void stop_modes(SondeRelay *relay)
{
    SondeTarget target = sonde_cli_target(relay->settings->call, relay->target);
    g_autoptr(SondeClient) client = sonde_client_connect(&target, nullptr, nullptr);

    g_ptr_array_add(relay->started, nullptr);
    if (client && sonde_client_agent(client)->instance == relay->instance)
        g_strfreev(ask(client, "stop", (const char *const *)relay->started->pdata, nullptr));
}

void sonde_relay_free(SondeRelay *relay)
{
    sonde_client_free(relay->client);
    if (relay->started->len > 0)
        stop_modes(relay);
    g_ptr_array_unref(relay->started);
    sonde_profile_unref(relay->profile);
    g_free(relay);
}
