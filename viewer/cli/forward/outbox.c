#include "outbox.h"

#include <sonde/parallel.h>

#include "command.h"
#include "http.h"

#define PROFILES_PATH "/v1development/profiles"
#define FIRST_PAUSE_US (G_USEC_PER_SEC / 4)
#define LONGEST_PAUSE_US (15 * G_USEC_PER_SEC)

struct SondeOutbox {
    GUri *uri;
    char *headers;
    size_t capacity;
    GThread *thread;
    char *trouble; /* the last that was reported; the thread's own */

    SondeLock lock;
    GQueue requests;
    SondeOutboxCounts counts;
    bool finishing;
};

typedef enum {
    DELIVERED,
    REFUSED,
    TRY_AGAIN
} Delivery;

/* An outage is reported once, and not with each try. */
static void report(SondeOutbox *outbox, char *trouble)
{
    if (g_strcmp0(trouble, outbox->trouble) != 0)
        sonde_cli_say("%s", trouble ? trouble : "The collector takes profiles again.");
    g_free(outbox->trouble);
    outbox->trouble = trouble;
}

static Delivery deliver(SondeOutbox *outbox, GBytes *request)
{
    g_autoptr(GError) error = nullptr;
    int status = sonde_http_post(outbox->uri, outbox->headers, request, &error);

    if (status / 100 == 2) {
        report(outbox, nullptr);
        return DELIVERED;
    }
    if (!status) {
        report(outbox, g_strdup_printf("The collector cannot be reached, so profiles wait: %s.",
                                       error->message));
        return TRY_AGAIN;
    }
    /* OTLP allows another try after these alone. */
    if (status == 429 || (status >= 502 && status <= 504)) {
        report(outbox,
               g_strdup_printf("The collector is busy (HTTP %d), so profiles wait.", status));
        return TRY_AGAIN;
    }
    report(outbox,
           g_strdup_printf("The collector refuses the profiles (HTTP %d), so they are dropped. "
                           "Check the URL, and that it has a pipeline for profiles.",
                           status));
    return REFUSED;
}

static GBytes *take_oldest(SondeOutbox *outbox)
{
    GBytes *request = g_queue_pop_head(&outbox->requests);

    outbox->counts.waiting_bytes -= g_bytes_get_size(request);
    return request;
}

static void trim(SondeOutbox *outbox, size_t capacity)
{
    while (outbox->counts.waiting_bytes > capacity) {
        g_bytes_unref(take_oldest(outbox));
        if (outbox->counts.dropped++ == 0 && capacity)
            sonde_cli_say("The buffer is full, so the oldest profiles are dropped.");
    }
}

/* Holds the lock, but not while it sends. Returns whether to pause. */
static bool send_oldest(SondeOutbox *outbox)
{
    g_autoptr(GBytes) request = take_oldest(outbox);
    bool last_try = outbox->finishing;

    sonde_unlock(&outbox->lock);
    Delivery delivery = deliver(outbox, request);
    sonde_lock(&outbox->lock);

    outbox->counts.sent += delivery == DELIVERED;
    outbox->counts.dropped += delivery == REFUSED;
    if (delivery == TRY_AGAIN) {
        outbox->counts.waiting_bytes += g_bytes_get_size(request);
        g_queue_push_head(&outbox->requests, g_steal_pointer(&request));
        trim(outbox, last_try ? 0 : outbox->capacity);
    }
    return delivery == TRY_AGAIN;
}

static void *send_all(void *data)
{
    SondeOutbox *outbox = data;
    int64_t pause_us = 0, next_try = 0;

    sonde_lock(&outbox->lock);
    while (outbox->requests.length > 0 || !outbox->finishing) {
        if (outbox->requests.length == 0) {
            sonde_lock_wait(&outbox->lock);
        } else if (!outbox->finishing && g_get_monotonic_time() < next_try) {
            sonde_lock_wait_until(&outbox->lock, next_try);
        } else {
            pause_us =
                send_oldest(outbox) ? CLAMP(2 * pause_us, FIRST_PAUSE_US, LONGEST_PAUSE_US) : 0;
            /* A fleet must not come back all at once. */
            next_try = g_get_monotonic_time() + (int64_t)(pause_us * g_random_double_range(0.5, 1));
        }
    }
    sonde_unlock(&outbox->lock);
    return nullptr;
}

static GUri *parse_url(const char *url, GError **error)
{
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_ENCODED, nullptr);
    const char *const schemes[] = {"http", "https", nullptr};

    if (!uri || !g_strv_contains(schemes, g_uri_get_scheme(uri)) || !g_uri_get_host(uri) ||
        !*g_uri_get_host(uri) || g_uri_get_userinfo(uri) || strpbrk(url, " \r\n")) {
        sonde_usage_error(error,
                          "--otlp takes a URL such as http://127.0.0.1:4318, with no user in it.");
        return nullptr;
    }
    if (strlen(g_uri_get_path(uri)) > 1)
        return g_steal_pointer(&uri);
    return g_uri_build(G_URI_FLAGS_ENCODED, g_uri_get_scheme(uri), nullptr, g_uri_get_host(uri),
                       g_uri_get_port(uri), PROFILES_PATH, g_uri_get_query(uri), nullptr);
}

static char *join_headers(const char *const *headers, GError **error)
{
    g_autoptr(GString) all = g_string_new("Content-Type: application/x-protobuf\r\n"
                                          "User-Agent: sonde/" SONDE_VERSION "\r\n");

    for (; *headers; headers++) {
        if (!g_regex_match_simple("^[\\w-]+:[ -~]*\\z", *headers, 0, 0)) {
            sonde_usage_error(error, "--header takes one line, “Name: value”.");
            return nullptr;
        }
        g_string_append_printf(all, "%s\r\n", *headers);
    }
    return g_strdup(all->str);
}

SondeOutbox *sonde_outbox_new(const char *url, const char *const *headers, size_t capacity,
                              GError **error)
{
    g_autoptr(GUri) uri = parse_url(url, error);
    char *joined = uri ? join_headers(headers, error) : nullptr;
    if (!joined)
        return nullptr;

    SondeOutbox *outbox = g_new(SondeOutbox, 1);
    *outbox = (SondeOutbox){g_steal_pointer(&uri), joined, capacity};
    outbox->thread = g_thread_new("outbox", send_all, outbox);
    return outbox;
}

void sonde_outbox_add(SondeOutbox *outbox, GBytes *request)
{
    sonde_lock(&outbox->lock);
    g_queue_push_tail(&outbox->requests, request);
    outbox->counts.waiting_bytes += g_bytes_get_size(request);
    /* The newest is tried even if it is larger than the whole buffer. */
    trim(outbox, MAX(outbox->capacity, g_bytes_get_size(request)));
    sonde_lock_wake_all(&outbox->lock);
    sonde_unlock(&outbox->lock);
}

SondeOutboxCounts sonde_outbox_counts(SondeOutbox *outbox)
{
    SONDE_HOLD(&outbox->lock);
    return outbox->counts;
}

void sonde_outbox_finish(SondeOutbox *outbox)
{
    sonde_lock(&outbox->lock);
    outbox->finishing = true;
    sonde_lock_wake_all(&outbox->lock);
    sonde_unlock(&outbox->lock);
    g_clear_pointer(&outbox->thread, g_thread_join);
}

void sonde_outbox_free(SondeOutbox *outbox)
{
    sonde_outbox_finish(outbox);
    g_uri_unref(outbox->uri);
    g_free(outbox->headers);
    g_free(outbox->trouble);
    g_free(outbox);
}
