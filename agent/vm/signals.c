#include "vm/signals.h"

#include <errno.h>

#include <sonde/base.h>

/* SIGPROF is left to JFR and other profilers. Real-time signals queue up, and when their queue is
 * full the kernel sends SIGIO instead, which ends the process. */
static const int candidates[] = {SIGSTKFLT, SIGPWR, SIGURG, SIGVTALRM, SIGIO};

bool sonde_signal_is_held(int signo, SondeSignalHandler handler)
{
    struct sigaction action;
    return sigaction(signo, nullptr, &action) == 0 && action.sa_sigaction == handler;
}

static bool is_free(int signo)
{
    struct sigaction action;
    sigset_t blocked;

    /* A program that blocks a signal in all its threads may be waiting for it. */
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    return sigaction(signo, nullptr, &action) == 0 && action.sa_handler == SIG_DFL &&
           !sigismember(&blocked, signo);
}

int sonde_signal_claim(SondeSignalHandler handler)
{
    for (size_t i = 0; i < SONDE_COUNT(candidates); i++) {
        if (sonde_signal_is_held(candidates[i], handler))
            return candidates[i];
    }

    /* A library in Go runs on stacks that have no room for a handler, and provides another. */
    struct sigaction action = {.sa_sigaction = handler,
                               .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    for (size_t i = 0; i < SONDE_COUNT(candidates); i++)
        sigaddset(&action.sa_mask, candidates[i]);
    for (size_t i = 0; i < SONDE_COUNT(candidates); i++) {
        if (is_free(candidates[i]) && sigaction(candidates[i], &action, nullptr) == 0)
            return candidates[i];
    }
    return -EBUSY;
}
