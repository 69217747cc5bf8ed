#include "metrics.h"

#include <sonde/parallel.h>
#include <sonde/text.h>

#include "command.h"
#include "http.h"

#define MOST_SCRAPES_AT_ONCE 8

/* Counted, since a scrape's thread may outlast the command. */
struct SondeMetrics {
    GSocketService *service;
    SondeLock lock;
    SondeOutbox *outbox;
    GHashTable *lines; /* from a reporter to its lines */
};

static void append_label(GString *labels, const char *name, const char *value)
{
    g_autoptr(GString) escaped = g_string_new(value);

    g_string_replace(escaped, "\\", "\\\\", 0);
    g_string_replace(escaped, "\"", "\\\"", 0);
    g_string_replace(escaped, "\n", "\\n", 0);
    g_string_append_printf(labels, "%s%s=\"%s\"", labels->len ? "," : "", name, escaped->str);
}

/* Prometheus wants base units. */
static void add_line(GPtrArray *lines, const char *key, const char *labels, int64_t value)
{
    g_autoptr(GString) name = g_string_new(key);
    double scale = g_string_replace(name, "_ppm", "_ratio", 1)    ? 1e6
                   : g_string_replace(name, "_ns", "_seconds", 1) ? 1e9
                                                                  : 1;
    char digits[G_ASCII_DTOSTR_BUF_SIZE];

    g_strcanon(name->str, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
    g_ptr_array_add(
        lines, g_strdup_printf("sonde_%s{%s} %s", name->str, labels,
                               g_ascii_formatd(digits, sizeof digits, "%.15g", value / scale)));
}

/* "heap_pool:Eden:used_bytes" is heap_pool_used_bytes with the label name="Eden". */
static void add_gauge(GPtrArray *lines, const char *gauge, const char *common, int64_t value)
{
    const char *first = strchr(gauge, ':'), *last = strrchr(gauge, ':');
    if (!first) {
        add_line(lines, gauge, common, value);
        return;
    }
    g_autoptr(GString) labels = g_string_new(common);
    g_autofree char *name =
        g_strndup(first + 1, last > first ? (size_t)(last - first - 1) : strlen(first));
    g_autofree char *key =
        g_strdup_printf("%.*s%s", (int)(first - gauge), gauge, last > first ? last : "");

    append_label(labels, "name", name);
    add_line(lines, key, labels->str, value);
}

void sonde_metrics_update(SondeMetrics *metrics, const SondeReporter *reporter,
                          SondeProfile *profile)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) labels = g_string_new(nullptr);
    size_t n_gauges, n;
    const char *const *gauges = sonde_profile_gauge_names(profile, &n_gauges);

    append_label(labels, "application", reporter->name);
    g_string_append_printf(labels, ",pid=\"%d\"", reporter->pid);
    add_line(lines, "up", labels->str, reporter->connected);
    add_line(lines, "gc_pauses_total", labels->str, reporter->pauses);
    add_line(lines, "gc_pause_ns_total", labels->str, reporter->pause_ns);
    for (size_t i = 0; reporter->connected && i < n_gauges; i++) {
        const SondePoint *points = sonde_profile_gauge(profile, gauges[i], &n);
        if (n > 0 && points[n - 1].value != SONDE_UNKNOWN)
            add_gauge(lines, gauges[i], labels->str, points[n - 1].value);
    }
    sonde_lock(&metrics->lock);
    g_hash_table_insert(metrics->lines, (void *)reporter, lines);
    sonde_unlock(&metrics->lock);
}

static GPtrArray *gather_lines(SondeMetrics *metrics)
{
    SONDE_HOLD(&metrics->lock);
    GPtrArray *all = g_ptr_array_new_with_free_func(g_free);
    GHashTableIter iter;
    void *lines;

    for (g_hash_table_iter_init(&iter, metrics->lines);
         g_hash_table_iter_next(&iter, nullptr, &lines);)
        for (unsigned i = 0; i < ((GPtrArray *)lines)->len; i++)
            g_ptr_array_add(all, g_strdup(((GPtrArray *)lines)->pdata[i]));
    if (metrics->outbox) {
        SondeOutboxCounts counts = sonde_outbox_counts(metrics->outbox);
        add_line(all, "profiles_sent_total", "", counts.sent);
        add_line(all, "profiles_dropped_total", "", counts.dropped);
        add_line(all, "profiles_waiting_bytes", "", counts.waiting_bytes);
    }
    return all;
}

/* The lines of one metric must stand together, under its type. */
static GString *make_page(SondeMetrics *metrics)
{
    g_autoptr(GPtrArray) lines = gather_lines(metrics);
    GString *page = g_string_new(nullptr);

    g_ptr_array_sort(lines, sonde_compare_texts);
    for (unsigned i = 0; i < lines->len; i++) {
        const char *line = lines->pdata[i];
        g_autofree char *name = g_strndup(line, strcspn(line, "{"));
        if (i == 0 || strncmp(line, lines->pdata[i - 1], strlen(name) + 1) != 0)
            g_string_append_printf(page, "# TYPE %s %s\n", name,
                                   g_str_has_suffix(name, "_total") ? "counter" : "gauge");
        g_string_append_printf(page, "%s\n", line);
    }
    return page;
}

static gboolean on_scrape(GThreadedSocketService *service, GSocketConnection *connection,
                          GObject *source, void *metrics)
{
    g_socket_set_timeout(g_socket_connection_get_socket(connection), SONDE_HTTP_TIMEOUT_S);
    g_autofree char *line = sonde_http_read_head(G_IO_STREAM(connection), nullptr);

    if (line && g_regex_match_simple("^GET /metrics[ ?]", line, G_REGEX_RAW, 0)) {
        g_autoptr(GString) page = make_page(metrics);
        sonde_http_send(
            G_IO_STREAM(connection),
            "HTTP/1.1 200 OK\r\nContent-Type: text/plain; version=0.0.4; charset=utf-8\r\n",
            page->str, page->len, nullptr);
    } else if (line) {
        static const char hint[] = "Only GET /metrics is served here.\n";
        sonde_http_send(G_IO_STREAM(connection),
                        "HTTP/1.1 404 Not Found\r\nContent-Type: text/plain\r\n", hint,
                        strlen(hint), nullptr);
    }
    return TRUE;
}

static GSocketAddress *parse_address(const char *text, GError **error)
{
    g_autofree char *full = g_strconcat(strchr(text, ':') ? "" : "127.0.0.1:", text, nullptr);
    g_autoptr(GSocketConnectable) name = g_network_address_parse(full, 0, nullptr);
    g_autoptr(GSocketAddressEnumerator) addresses =
        name ? g_socket_connectable_enumerate(name) : nullptr;
    GSocketAddress *address =
        addresses ? g_socket_address_enumerator_next(addresses, nullptr, nullptr) : nullptr;

    if (!address)
        sonde_usage_error(error, "--prometheus takes PORT or HOST:PORT, not “%s”.", text);
    return address;
}

static void clear(void *data)
{
    SondeMetrics *metrics = data;

    g_hash_table_unref(metrics->lines);
}

static void release(void *metrics, GClosure *unused)
{
    g_atomic_rc_box_release_full(metrics, clear);
}

SondeMetrics *sonde_metrics_new(const char *address, SondeOutbox *outbox, GError **error)
{
    g_autoptr(GSocketAddress) wanted = parse_address(address, error);
    g_autoptr(GSocketService) service = g_threaded_socket_service_new(MOST_SCRAPES_AT_ONCE);
    g_autoptr(GSocketAddress) bound = nullptr;

    if (!wanted ||
        !g_socket_listener_add_address(G_SOCKET_LISTENER(service), wanted, G_SOCKET_TYPE_STREAM,
                                       G_SOCKET_PROTOCOL_TCP, nullptr, &bound, error))
        return nullptr;

    SondeMetrics *metrics = g_atomic_rc_box_new(SondeMetrics);
    *metrics = (SondeMetrics){g_object_ref(service), .outbox = outbox,
                              .lines = g_hash_table_new_full(nullptr, nullptr, nullptr,
                                                             (GDestroyNotify)g_ptr_array_unref)};
    g_signal_connect_data(service, "run", G_CALLBACK(on_scrape), g_atomic_rc_box_acquire(metrics),
                          release, 0);

    g_autofree char *place = g_socket_connectable_to_string(G_SOCKET_CONNECTABLE(bound));
    sonde_cli_say("Serving telemetry at http://%s/metrics", place);
    return metrics;
}

void sonde_metrics_free(SondeMetrics *metrics)
{
    sonde_lock(&metrics->lock);
    metrics->outbox = nullptr;
    sonde_unlock(&metrics->lock);
    g_socket_service_stop(metrics->service);
    g_socket_listener_close(G_SOCKET_LISTENER(metrics->service));
    g_object_unref(metrics->service);
    release(metrics, nullptr);
}
