#include <errno.h>
#include <fcntl.h>

#include "../wait.h"
#include "remote.h"

#define CONNECT_WITHIN_SECONDS 10
#define HANDSHAKE_WITHIN_NS (10 * SONDE_SECOND)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeTunnel, sonde_tunnel_free)

static gboolean read_key(const SondeTarget *target, SondeKey *key, GError **error)
{
    SondeError problem;
    int err =
        target->token_file
            ? sonde_key_read(target->token_file, key, &problem)
            : sonde_fail(&problem, -EINVAL,
                         "“%s” needs the agent's token. Give it with --token-file.", target->name);
    if (err)
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT, problem.text);
    return !err;
}

static int dial(const SondeAddress *address, GCancellable *cancel, GError **error)
{
    g_autoptr(GSocketClient) dialer = g_socket_client_new();
    g_autoptr(GSocketConnectable) place =
        g_network_address_new(address->host, (guint16)g_ascii_strtoull(address->port, nullptr, 10));

    g_socket_client_set_enable_proxy(dialer, FALSE);
    g_socket_client_set_timeout(dialer, CONNECT_WITHIN_SECONDS);
    g_autoptr(GSocketConnection) connection = g_socket_client_connect(dialer, place, cancel, error);
    if (!connection) {
        g_prefix_error(error, "No agent answers on port %s. Check its “listen” option. ",
                       address->port);
        return -1;
    }

    int fd = fcntl(g_socket_get_fd(g_socket_connection_get_socket(connection)), F_DUPFD_CLOEXEC, 3);
    if (fd < 0)
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, "Could not connect: %s.",
                    g_strerror(errno));
    return fd;
}

static void explain(int err, const char *name, GError **error)
{
    if (err == -EACCES)
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
                    "%s holds another token. Give --token-file a copy of the agent's “token-file”.",
                    name);
    else if (err == -ECONNRESET)
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_CONNECTION_CLOSED,
                    "%s hung up. It is not a Sonde agent, or is turning away a flood.", name);
    else
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                    "What answers at %s is not a Sonde agent. Check the port.", name);
}

/* Returns the local end of the tunnel, or -1. */
static int shake(SondeTunnel *tunnel, const char *name, GCancellable *cancel, GError **error)
{
    int64_t deadline_ns = sonde_now_ns() + HANDSHAKE_WITHIN_NS;
    int result;

    while ((result = sonde_tunnel_shake(tunnel)) == -EAGAIN) {
        struct pollfd fds[2];
        sonde_tunnel_wants(tunnel, fds);
        if (!sonde_wait_for(fds[0].fd, (GIOCondition)fds[0].events, deadline_ns, cancel, error)) {
            g_prefix_error(error, "Greeting %s: ", name);
            return -1;
        }
    }
    if (result < 0)
        explain(result, name, error);
    return MAX(result, -1);
}

static void *pump(void *data)
{
    g_autoptr(SondeTunnel) tunnel = data;

    while (sonde_tunnel_pump(tunnel)) {
        struct pollfd fds[2];
        sonde_tunnel_wants(tunnel, fds);
        poll(fds, G_N_ELEMENTS(fds), -1);
    }
    return nullptr;
}

gboolean sonde_link_open_tls(const SondeTarget *target, const SondeAddress *address,
                             SondeLink *link, GCancellable *cancel, GError **error)
{
    if (target->options && *target->options) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                    "Attaching needs a pid, a name or ssh://. Use “sonde start” for %s.",
                    target->name);
        return FALSE;
    }

    SondeKey key;
    int network = read_key(target, &key, error) ? dial(address, cancel, error) : -1;
    if (network < 0)
        return FALSE;
    g_autoptr(SondeTunnel) tunnel = sonde_tunnel_new(network, &key, false);
    if (!tunnel)
        g_error("Out of memory");
    if ((link->fd = shake(tunnel, target->name, cancel, error)) < 0)
        return FALSE;

    g_thread_unref(g_thread_new("tunnel", pump, g_steal_pointer(&tunnel)));
    return TRUE;
}
