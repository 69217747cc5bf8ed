/* http.h: as much of HTTP/1.1 as one request to a connection needs. */
#pragma once

#include <gio/gio.h>

#define SONDE_HTTP_TIMEOUT_S 10

/* Reads a message up to its body, and returns its first line, to be freed. */
char *sonde_http_read_head(GIOStream *connection, GError **error);

/* `head` is the first line and any headers, each with its CRLF. */
gboolean sonde_http_send(GIOStream *connection, const char *head, const void *body, size_t size,
                         GError **error);

/* Returns the answer's status, or 0 and an error. Redirections are not followed. */
int sonde_http_post(GUri *uri, const char *headers, GBytes *body, GError **error);
