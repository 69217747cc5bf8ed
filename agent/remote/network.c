#include "network.h"

#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "agent.h"
#include "gate.h"

#define LINGER_NS (500 * SONDE_MS)

static int listener = -1;
static char bound[NI_MAXHOST + 16];

/* Returns 1 if the options ask for a port, 0 if not, or a negative errno. */
static int read_address(const SondeOptions *options, SondeAddress *address, SondeError *error)
{
    const char *listen = sonde_options_text(options, "listen");
    const char *port = sonde_options_text(options, "port");
    bool has_token = sonde_options_has(options, "token-file");

    /* YourKit's way: port=N, and listen=all or listen=localhost. */
    bool everywhere = listen && strcmp(listen, "all") == 0;
    char text[64];
    if (!listen || everywhere || strcmp(listen, "localhost") == 0) {
        if (!has_token || (!listen && !port))
            return 0;
        snprintf(text, sizeof text, "%s:%s", everywhere ? "0.0.0.0" : "127.0.0.1",
                 port ? port : "10001");
        listen = text;
    }

    if (!sonde_address_parse(listen, address))
        return sonde_fail(error, -EINVAL,
                          "“listen=%s” is not valid: “listen” takes HOST:PORT, such as "
                          "127.0.0.1:10001.",
                          listen);
    if (!has_token)
        return sonde_fail(error, -EACCES,
                          "The agent does not listen without a token. Make one with “sonde token "
                          "-o FILE”, and add “token-file=FILE”.");
    return 1;
}

static int read_settings(const SondeOptions *options, SondeAddress *address, SondeKey *key,
                         SondeError *error)
{
    int wanted = read_address(options, address, error);
    int err =
        wanted > 0 ? sonde_key_read(sonde_options_text(options, "token-file"), key, error) : 0;
    return err ? err : wanted;
}

int sonde_network_check(const SondeOptions *options, SondeError *error)
{
    SondeAddress address;
    SondeKey key;

    int wanted = read_settings(options, &address, &key, error);
    explicit_bzero(&key, sizeof key);
    return wanted < 0 ? wanted : 0;
}

static int listen_at(const struct addrinfo *place)
{
    int fd = socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return -errno;
    if (setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(fd, place->ai_addr, place->ai_addrlen) == 0 && listen(fd, 1024) == 0)
        return fd;

    int err = -errno;
    close(fd);
    return err;
}

static int open_port(const SondeAddress *address, SondeError *error)
{
    struct addrinfo hints = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM}, *places;
    int failure = getaddrinfo(address->host, address->port, &hints, &places);
    if (failure)
        return sonde_fail(error, -ENOENT, "Could not listen on “%s”: %s.", address->host,
                          gai_strerror(failure));

    int fd = -EADDRNOTAVAIL;
    for (struct addrinfo *place = places; place && fd < 0; place = place->ai_next)
        fd = listen_at(place);
    freeaddrinfo(places);
    return fd >= 0 ? fd
                   : sonde_fail(error, fd,
                                "Could not listen on %s:%s: %s. Give another address to “listen”.",
                                address->host, address->port, strerror(-fd));
}

/* With port 0, the system has chosen one. */
static void note_address(void)
{
    struct sockaddr_storage address = {};
    socklen_t size = sizeof address;
    char host[NI_MAXHOST] = "?", port[8] = "?";

    if (getsockname(listener, (struct sockaddr *)&address, &size) == 0)
        getnameinfo((struct sockaddr *)&address, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV);
    snprintf(bound, sizeof bound, strchr(host, ':') ? "[%s]:%s" : "%s:%s", host, port);
}

static int start(const SondeAddress *address, const SondeKey *key, SondeError *error)
{
    sonde_network_close();
    int fd = open_port(address, error);
    if (fd < 0)
        return fd;

    int err = sonde_gate_start(fd, key);
    if (err) {
        close(fd);
        return sonde_fail(error, err, "Could not listen: %s.", strerror(-err));
    }
    listener = fd;
    note_address();
    return 0;
}

int sonde_network_open(const SondeOptions *options, SondeError *error)
{
    SondeAddress address;
    SondeKey key;

    int result = read_settings(options, &address, &key, error);
    if (result > 0)
        result = start(&address, &key, error);
    else if (!result &&
             (sonde_options_has(options, "port") || sonde_options_has(options, "listen")))
        sonde_log("No port is opened without “token-file”. Local and ssh:// clients need none.");
    explicit_bzero(&key, sizeof key);
    return result;
}

const char *sonde_network_address(void)
{
    return listener < 0 ? nullptr : bound;
}

void sonde_network_close(void)
{
    if (listener >= 0)
        shutdown(listener, SHUT_RDWR);
    listener = -1;
}

void sonde_network_linger(void)
{
    int64_t start_ns = sonde_now_ns();

    while (sonde_gate_is_running() && sonde_now_ns() - start_ns < LINGER_NS)
        usleep(1000);
}
