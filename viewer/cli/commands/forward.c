#include <sonde/text.h>

#include "forward/relay.h"

#define DEFAULT_OTLP "http://127.0.0.1:4318"
#define DEFAULT_PROMETHEUS "9464"

static int running; /* relays */

static void *run_relay(void *relay)
{
    sonde_relay_run(relay);
    g_atomic_int_dec_and_test(&running);
    g_main_context_wakeup(nullptr);
    return nullptr;
}

static gboolean relay_all(const SondeRelaySettings *settings, GError **error)
{
    g_autoptr(GPtrArray) relays = g_ptr_array_new_with_free_func((GDestroyNotify)sonde_relay_free);
    g_autoptr(GPtrArray) threads = g_ptr_array_new();

    for (const char *const *target = settings->call->operands; *target; target++) {
        SondeRelay *relay = sonde_relay_new(settings, *target, error);
        if (!relay)
            return FALSE;
        g_ptr_array_add(relays, relay);
    }
    running = relays->len;
    for (unsigned i = 0; i < relays->len; i++)
        g_ptr_array_add(threads, g_thread_new("relay", run_relay, relays->pdata[i]));
    while (g_atomic_int_get(&running) > 0)
        g_main_context_iteration(nullptr, TRUE);
    for (unsigned i = 0; i < threads->len; i++)
        g_thread_join(threads->pdata[i]);
    return TRUE;
}

static gboolean read_limits(const SondeQuery *options, int64_t *period_ns, int64_t *buffer_bytes,
                            GError **error)
{
    const char *period = sonde_query_get(options, "period"),
               *buffer = sonde_query_get(options, "buffer");

    if (period && (!sonde_parse_duration(period, period_ns) || *period_ns < SONDE_SECOND))
        return sonde_usage_error(error, "--period takes a duration of 1s or more, not “%s”.",
                                 period);
    if (buffer && !sonde_parse_size(buffer, buffer_bytes))
        return sonde_usage_error(error, "--buffer takes a size, such as 16m, not “%s”.", buffer);
    return TRUE;
}

static gboolean conclude(SondeOutbox *outbox, GError **error)
{
    sonde_outbox_finish(outbox);

    SondeOutboxCounts counts = sonde_outbox_counts(outbox);
    if (counts.dropped && !counts.sent) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED,
                            "No profile reached the collector.");
        return FALSE;
    }
    sonde_cli_say("Profiles sent: %" G_GUINT64_FORMAT "; dropped: %" G_GUINT64_FORMAT ".",
                  counts.sent, counts.dropped);
    return TRUE;
}

static gboolean run(SondeInvocation *call, GError **error)
{
    const char *url = sonde_query_get(call->options, "otlp");
    const char *address = sonde_query_get(call->options, "prometheus");
    int64_t period_ns = 10 * SONDE_SECOND, buffer_bytes = 16 << 20;
    g_auto(GStrv) arguments = sonde_cli_agent_arguments(call, call->n_operands, error);
    g_autoptr(SondeOutbox) outbox = nullptr;
    g_autoptr(SondeMetrics) metrics = nullptr;

    if (!url && !address) {
        url = DEFAULT_OTLP;
        address = DEFAULT_PROMETHEUS;
    }
    if (!arguments || !read_limits(call->options, &period_ns, &buffer_bytes, error) ||
        (url && !(outbox = sonde_outbox_new(url, sonde_query_get_all(call->options, "header"),
                                            buffer_bytes, error))) ||
        (address && !(metrics = sonde_metrics_new(address, outbox, error))))
        return FALSE;

    SondeRelaySettings settings = {call, (const char *const *)arguments, outbox, metrics,
                                   period_ns};
    return relay_all(&settings, error) && (!outbox || conclude(outbox, error));
}

static const SondeViewOption options[] = {
    {"otlp", "URL", "Send profiles to this collector, over OTLP/HTTP"},
    {"prometheus", "[HOST:]PORT", "Serve telemetry there; without HOST, on loopback"},
    {"period", "DURATION", "How much each profile covers (10s)"},
    {"buffer", "SIZE", "Memory for the profiles that wait through an outage (16m)"},
    {"header", "'NAME: VALUE'", "Add this to each request; repeatable"},
    {"service", "NAME", "The profiles' service.name, in place of the application's name"},
    {nullptr},
};

const SondeCliCommand sonde_cli_forward = {
    .name = "forward",
    .usage = "TARGET… [--otlp URL] [--prometheus [HOST:]PORT]",
    .summary = "Send profiles to OpenTelemetry, and serve telemetry to Prometheus",
    .details = "With neither option it does both: to " DEFAULT_OTLP
               " and on port " DEFAULT_PROMETHEUS ".\n"
               "It starts the modes that are given, or cpu where none is on, and stops them at the "
               "end.",
    .examples = "sonde forward Bootstrap\n"
                "sonde forward shop billing --cpu --alloc --otlp http://collector:4318\n"
                "sonde forward 4242 --prometheus 9464",
    .min_operands = 1,
    .max_operands = INT_MAX,
    .takes = SONDE_TAKES_TARGET | SONDE_TAKES_AGENT,
    .options = options,
    .run = run,
};
