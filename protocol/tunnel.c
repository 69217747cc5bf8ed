#include <sonde/tunnel.h>

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <unistd.h>

#include <mbedtls/net_sockets.h>
#include <mbedtls/ssl.h>
#include <mbedtls/version.h>

#define IDENTITY "sonde"
#define RECORDS_PER_PUMP 64 /* so that one transfer cannot starve the other tunnels */

typedef struct {
    uint8_t bytes[16384]; /* a TLS record */
    size_t begin, end;
} Buffer;

struct SondeTunnel {
    int network, local;
    short network_events, local_events;
    mbedtls_ssl_config config;
    mbedtls_ssl_context tls;
    Buffer outgoing, incoming;
};

static int fill_random(void *unused, unsigned char *bytes, size_t size)
{
    return TEMP_FAILURE_RETRY(getrandom(bytes, size, 0)) == (ssize_t)size ? 0 : -1;
}

static int send_bytes(void *data, const unsigned char *bytes, size_t size)
{
    SondeTunnel *tunnel = data;
    ssize_t n = TEMP_FAILURE_RETRY(send(tunnel->network, bytes, size, MSG_DONTWAIT | MSG_NOSIGNAL));

    if (n >= 0)
        return (int)n;
    return errno == EAGAIN ? MBEDTLS_ERR_SSL_WANT_WRITE : MBEDTLS_ERR_NET_CONN_RESET;
}

static int receive_bytes(void *data, unsigned char *bytes, size_t size)
{
    SondeTunnel *tunnel = data;
    ssize_t n = TEMP_FAILURE_RETRY(recv(tunnel->network, bytes, size, MSG_DONTWAIT));

    if (n >= 0)
        return (int)n;
    return errno == EAGAIN ? MBEDTLS_ERR_SSL_WANT_READ : MBEDTLS_ERR_NET_CONN_RESET;
}

/* Sends small messages at once, and notices within half a minute that a link has died. */
static void tune(int fd)
{
    static const int settings[][3] = {
        {IPPROTO_TCP, TCP_NODELAY, 1},   {SOL_SOCKET, SO_KEEPALIVE, 1},
        {IPPROTO_TCP, TCP_KEEPIDLE, 10}, {IPPROTO_TCP, TCP_KEEPINTVL, 5},
        {IPPROTO_TCP, TCP_KEEPCNT, 3},
    };
    for (size_t i = 0; i < SONDE_COUNT(settings); i++)
        setsockopt(fd, settings[i][0], settings[i][1], &settings[i][2], sizeof(int));
}

static int configure(mbedtls_ssl_config *config, const SondeKey *key, bool server)
{
    /* No version before TLS 1.2 has this suite. */
    static const int suites[] = {MBEDTLS_TLS_ECDHE_PSK_WITH_CHACHA20_POLY1305_SHA256, 0};

    if (mbedtls_ssl_config_defaults(config, server ? MBEDTLS_SSL_IS_SERVER : MBEDTLS_SSL_IS_CLIENT,
                                    MBEDTLS_SSL_TRANSPORT_STREAM, MBEDTLS_SSL_PRESET_DEFAULT))
        return -1;
    mbedtls_ssl_conf_rng(config, fill_random, nullptr);
    mbedtls_ssl_conf_ciphersuites(config, suites);
#if MBEDTLS_VERSION_MAJOR >= 3
    static const uint16_t groups[] = {MBEDTLS_SSL_IANA_TLS_GROUP_X25519, 0};
    mbedtls_ssl_conf_groups(config, groups);
    mbedtls_ssl_conf_max_tls_version(config, MBEDTLS_SSL_VERSION_TLS1_2);
#else
    static const mbedtls_ecp_group_id curves[] = {MBEDTLS_ECP_DP_CURVE25519, MBEDTLS_ECP_DP_NONE};
    mbedtls_ssl_conf_curves(config, curves);
    mbedtls_ssl_conf_min_version(config, MBEDTLS_SSL_MAJOR_VERSION_3, MBEDTLS_SSL_MINOR_VERSION_3);
#endif
    return mbedtls_ssl_conf_psk(config, key->bytes, sizeof key->bytes, (const uint8_t *)IDENTITY,
                                strlen(IDENTITY));
}

SondeTunnel *sonde_tunnel_new(int network, const SondeKey *key, bool server)
{
    SondeTunnel *tunnel = calloc(1, sizeof *tunnel);
    if (!tunnel) {
        close(network);
        return nullptr;
    }

    tunnel->network = network;
    tunnel->local = -1;
    tune(network);
    mbedtls_ssl_config_init(&tunnel->config);
    mbedtls_ssl_init(&tunnel->tls);
    if (configure(&tunnel->config, key, server) ||
        mbedtls_ssl_setup(&tunnel->tls, &tunnel->config)) {
        sonde_tunnel_free(tunnel);
        return nullptr;
    }
    mbedtls_ssl_set_bio(&tunnel->tls, tunnel, send_bytes, receive_bytes, nullptr);
    return tunnel;
}

void sonde_tunnel_free(SondeTunnel *tunnel)
{
    if (!tunnel)
        return;
    if (tunnel->local >= 0) {
        mbedtls_ssl_close_notify(&tunnel->tls);
        close(tunnel->local);
    }
    close(tunnel->network);
    mbedtls_ssl_free(&tunnel->tls);
    mbedtls_ssl_config_free(&tunnel->config);
    free(tunnel);
}

/* Notes what the library is waiting for. False if its result was anything else. */
static bool must_wait(SondeTunnel *tunnel, int result)
{
    if (result == MBEDTLS_ERR_SSL_WANT_READ)
        tunnel->network_events |= POLLIN;
    else if (result == MBEDTLS_ERR_SSL_WANT_WRITE)
        tunnel->network_events |= POLLOUT;
    else
        return false;
    return true;
}

int sonde_tunnel_shake(SondeTunnel *tunnel)
{
    int result = mbedtls_ssl_handshake(&tunnel->tls);
    int ends[2];

    tunnel->network_events = 0;
    if (must_wait(tunnel, result))
        return -EAGAIN;
    /* With another key, the first encrypted record fails its check, and an alert says so. */
    if (result == MBEDTLS_ERR_SSL_INVALID_MAC || result == MBEDTLS_ERR_SSL_FATAL_ALERT_MESSAGE)
        return -EACCES;
    if (result == MBEDTLS_ERR_SSL_CONN_EOF || result == MBEDTLS_ERR_NET_CONN_RESET)
        return -ECONNRESET;
    if (result || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return -EPROTO;

    tunnel->local = ends[0];
    tunnel->network_events = tunnel->local_events = POLLIN;
    return ends[1];
}

static bool pump_out(SondeTunnel *tunnel)
{
    Buffer *buffer = &tunnel->outgoing;

    for (int i = 0; i < RECORDS_PER_PUMP; i++) {
        if (buffer->begin == buffer->end) {
            ssize_t n = TEMP_FAILURE_RETRY(
                recv(tunnel->local, buffer->bytes, sizeof buffer->bytes, MSG_DONTWAIT));
            if (n <= 0) {
                tunnel->local_events |= POLLIN;
                return n < 0 && errno == EAGAIN;
            }
            buffer->begin = 0;
            buffer->end = n;
        }
        int n = mbedtls_ssl_write(&tunnel->tls, buffer->bytes + buffer->begin,
                                  buffer->end - buffer->begin);
        if (n < 0)
            return must_wait(tunnel, n);
        buffer->begin += n;
    }
    tunnel->network_events |= POLLOUT;
    return true;
}

static bool pump_in(SondeTunnel *tunnel)
{
    Buffer *buffer = &tunnel->incoming;

    for (int i = 0; i < RECORDS_PER_PUMP; i++) {
        if (buffer->begin == buffer->end) {
            int n = mbedtls_ssl_read(&tunnel->tls, buffer->bytes, sizeof buffer->bytes);
            if (n <= 0)
                return must_wait(tunnel, n);
            buffer->begin = 0;
            buffer->end = n;
        }
        ssize_t n =
            TEMP_FAILURE_RETRY(send(tunnel->local, buffer->bytes + buffer->begin,
                                    buffer->end - buffer->begin, MSG_DONTWAIT | MSG_NOSIGNAL));
        if (n < 0) {
            tunnel->local_events |= errno == EAGAIN ? POLLOUT : 0;
            /* If the local side has closed, pump_out() ends the tunnel after its last bytes. */
            return true;
        }
        buffer->begin += n;
    }
    tunnel->local_events |= POLLOUT;
    return true;
}

bool sonde_tunnel_pump(SondeTunnel *tunnel)
{
    tunnel->network_events = tunnel->local_events = 0;
    return pump_in(tunnel) && pump_out(tunnel);
}

void sonde_tunnel_wants(const SondeTunnel *tunnel, struct pollfd fds[2])
{
    /* A hang-up is reported even with no events, and would make the caller spin. */
    fds[0] = (struct pollfd){tunnel->network_events ? tunnel->network : -1, tunnel->network_events};
    fds[1] = (struct pollfd){tunnel->local_events ? tunnel->local : -1, tunnel->local_events};
}
