#include "http.h"

#include <sonde/base.h>

#define MAX_HEAD_BYTES 16384

char *sonde_http_read_head(GIOStream *connection, GError **error)
{
    int64_t deadline = sonde_now_ns() + SONDE_HTTP_TIMEOUT_S * SONDE_SECOND;
    char head[MAX_HEAD_BYTES + 1] = "";

    for (size_t used = 0; !strstr(head, "\r\n\r\n");) {
        gssize n = g_input_stream_read(g_io_stream_get_input_stream(connection), head + used,
                                       MAX_HEAD_BYTES - used, nullptr, error);
        if (n < 0)
            return nullptr;
        if (n == 0 || sonde_now_ns() > deadline) {
            g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, "No answer in HTTP");
            return nullptr;
        }
        used += n;
    }
    return g_strndup(head, strcspn(head, "\r"));
}

gboolean sonde_http_send(GIOStream *connection, const char *head, const void *body, size_t size,
                         GError **error)
{
    GOutputStream *out = g_io_stream_get_output_stream(connection);

    return g_output_stream_printf(out, nullptr, nullptr, error,
                                  "%sContent-Length: %zu\r\nConnection: close\r\n\r\n", head,
                                  size) &&
           (size == 0 || g_output_stream_write_all(out, body, size, nullptr, nullptr, error));
}

int sonde_http_post(GUri *uri, const char *headers, GBytes *body, GError **error)
{
    bool secure = g_str_equal(g_uri_get_scheme(uri), "https");
    int port = g_uri_get_port(uri) > 0 ? g_uri_get_port(uri) : secure ? 443 : 80;
    const char *host = g_uri_get_host(uri), *query = g_uri_get_query(uri);
    g_autoptr(GSocketConnectable) address = g_network_address_new(host, port);
    g_autoptr(GSocketClient) client =
        g_object_new(G_TYPE_SOCKET_CLIENT, "timeout", SONDE_HTTP_TIMEOUT_S, "tls", secure,
                     "enable-proxy", FALSE, nullptr);
    g_autoptr(GSocketConnection) connection =
        g_socket_client_connect(client, address, nullptr, error);
    if (!connection)
        return 0;

    bool is_ipv6 = strchr(host, ':');
    g_autofree char *head = g_strdup_printf(
        "POST %s%s%s HTTP/1.1\r\nHost: %s%s%s:%d\r\n%s", g_uri_get_path(uri), query ? "?" : "",
        query ? query : "", is_ipv6 ? "[" : "", host, is_ipv6 ? "]" : "", port, headers);
    if (!sonde_http_send(G_IO_STREAM(connection), head, g_bytes_get_data(body, nullptr),
                         g_bytes_get_size(body), error))
        return 0;

    g_autofree char *line = sonde_http_read_head(G_IO_STREAM(connection), error);
    if (line && g_regex_match_simple("^HTTP/1\\.\\d [1-5]\\d\\d\\b", line, G_REGEX_RAW, 0))
        return g_ascii_strtoull(line + strlen("HTTP/1.1 "), nullptr, 10);
    if (line)
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, "No answer in HTTP");
    return 0;
}
