#include "gate.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include <sonde/clock.h>

#include "server.h"

#include "agent.h"

/* Strangers can hold this many of the application's descriptors, and for this long. */
#define MAX_STRANGERS 32
#define HANDSHAKE_WITHIN_NS (4 * SONDE_SECOND)
#define MAX_PEERS (MAX_STRANGERS + 64)

/* Strangers may use one part in COST_SHARE of a core, after a burst. */
#define COST_SHARE 50
#define BURST_NS (400 * SONDE_MS)
#define REST_MS 20
#define LOOK_MS 250

typedef struct {
    int fd;
    SondeTunnel *tunnel; /* made at the first byte; owns the descriptor */
    int64_t came_ns;
    bool admitted;
} Peer;

typedef struct {
    int listener;
    SondeKey key;
    unsigned key_number;
    Peer peers[MAX_PEERS];
    size_t n_peers;
    int64_t paid_until_ns;
} Gate;

static atomic_int n_running;
static atomic_uint newest_key_number; /* moves on when the token changes */

bool sonde_gate_is_running(void)
{
    return n_running > 0;
}

static void remove_peer(Gate *gate, size_t index)
{
    Peer *peer = &gate->peers[index];

    if (peer->tunnel)
        sonde_tunnel_free(peer->tunnel);
    else
        close(peer->fd);
    *peer = gate->peers[--gate->n_peers];
}

/* Those who have said nothing go first, so that idle connections cannot push out a handshake. */
static bool goes_before(const Peer *a, const Peer *b)
{
    return !a->tunnel != !b->tunnel ? !a->tunnel : a->came_ns < b->came_ns;
}

static void make_room(Gate *gate)
{
    size_t n_strangers = 0, worst = 0;

    for (size_t i = 0; i < gate->n_peers; i++)
        if (!gate->peers[i].admitted &&
            (n_strangers++ == 0 || goes_before(&gate->peers[i], &gate->peers[worst])))
            worst = i;
    if (n_strangers == MAX_STRANGERS || (n_strangers && gate->n_peers == MAX_PEERS))
        remove_peer(gate, worst);
}

static void accept_peer(Gate *gate)
{
    int fd = accept4(gate->listener, nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (fd < 0) {
        /* Without descriptors, the socket stays ready. */
        if (errno != EAGAIN && errno != ECONNABORTED)
            gate->paid_until_ns = sonde_now_ns() + REST_MS * SONDE_MS;
        return;
    }

    make_room(gate);
    if (gate->n_peers < MAX_PEERS)
        gate->peers[gate->n_peers++] = (Peer){fd, .came_ns = sonde_now_ns()};
    else
        close(fd);
}

static void hand_over(JNIEnv *jni, void *fd)
{
    sonde_server_adopt((int)(intptr_t)fd);
}

static bool shake(Gate *gate, Peer *peer)
{
    if (!peer->tunnel && !(peer->tunnel = sonde_tunnel_new(peer->fd, &gate->key, true))) {
        peer->fd = -1;
        return false;
    }

    int local = sonde_tunnel_shake(peer->tunnel);
    if (local < 0)
        return local == -EAGAIN;
    peer->admitted = sonde_agent_post(hand_over, (void *)(intptr_t)local);
    if (!peer->admitted)
        close(local);
    return peer->admitted && sonde_tunnel_pump(peer->tunnel);
}

static void charge(Gate *gate, int64_t cost_ns)
{
    int64_t earliest_ns = sonde_now_ns() - BURST_NS * COST_SHARE;

    if (gate->paid_until_ns < earliest_ns)
        gate->paid_until_ns = earliest_ns;
    gate->paid_until_ns += cost_ns * COST_SHARE;
}

/* Returns the time to wait, in milliseconds. fds[0] is the listener, and each peer has two. */
static int gather(const Gate *gate, struct pollfd *fds)
{
    bool resting = gate->paid_until_ns > sonde_now_ns();
    int timeout_ms = resting ? REST_MS : gate->listener < 0 ? LOOK_MS : -1;

    fds[0] = (struct pollfd){gate->listener, resting ? 0 : POLLIN};
    for (size_t i = 0; i < gate->n_peers; i++) {
        const Peer *peer = &gate->peers[i];
        struct pollfd *pair = &fds[1 + 2 * i];

        pair[0] = pair[1] = (struct pollfd){-1};
        if (peer->admitted || (peer->tunnel && !resting))
            sonde_tunnel_wants(peer->tunnel, pair);
        else if (!resting)
            pair[0] = (struct pollfd){peer->fd, POLLIN};
        if (!peer->admitted && !resting)
            timeout_ms = LOOK_MS;
    }
    return timeout_ms;
}

static bool serve_peer(Gate *gate, Peer *peer, bool ready)
{
    if (gate->key_number != newest_key_number)
        return false;
    if (peer->admitted)
        return !ready || sonde_tunnel_pump(peer->tunnel);
    if (gate->listener < 0 || sonde_now_ns() - peer->came_ns > HANDSHAKE_WITHIN_NS)
        return false;
    return !ready || shake(gate, peer);
}

static void turn(Gate *gate)
{
    struct pollfd fds[1 + 2 * MAX_PEERS];

    int timeout_ms = gather(gate, fds);
    int64_t start_ns = sonde_own_cpu_ns(), clients_ns = 0;
    if (poll(fds, 1 + 2 * gate->n_peers, timeout_ms) < 0)
        usleep(REST_MS * 1000);
    if (fds[0].revents & (POLLHUP | POLLERR)) {
        close(gate->listener);
        gate->listener = -1;
    }

    for (size_t i = gate->n_peers; i-- > 0;) {
        bool ready = fds[1 + 2 * i].revents || fds[2 + 2 * i].revents;
        bool is_client = ready && gate->peers[i].admitted;
        clients_ns -= is_client ? sonde_own_cpu_ns() : 0;
        if (!serve_peer(gate, &gate->peers[i], ready))
            remove_peer(gate, i);
        clients_ns += is_client ? sonde_own_cpu_ns() : 0;
    }
    if (gate->listener >= 0 && fds[0].revents)
        accept_peer(gate);
    if (!clients_ns || fds[0].revents || timeout_ms >= 0)
        charge(gate, sonde_own_cpu_ns() - start_ns - clients_ns);
}

static void *run(void *data)
{
    Gate *gate = data;

    pthread_setname_np(pthread_self(), "Sonde network");
    while (gate->listener >= 0 || gate->n_peers)
        turn(gate);
    explicit_bzero(gate, sizeof *gate);
    free(gate);
    n_running--;
    return nullptr;
}

static unsigned number_of(const SondeKey *key)
{
    static SondeKey newest;

    if (memcmp(key, &newest, sizeof newest) != 0)
        newest_key_number++;
    newest = *key;
    return newest_key_number;
}

int sonde_gate_start(int listener, const SondeKey *key)
{
    Gate *gate = malloc(sizeof *gate);
    if (!gate)
        return -ENOMEM;
    *gate = (Gate){listener, *key, number_of(key), .paid_until_ns = INT64_MIN};

    /* The application's signals are for its own threads. */
    sigset_t all, saved;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &saved);
    n_running++;
    int err = pthread_create(&thread, nullptr, run, gate);
    pthread_sigmask(SIG_SETMASK, &saved, nullptr);

    if (err) {
        n_running--;
        free(gate);
        return -err;
    }
    pthread_detach(thread);
    return 0;
}
