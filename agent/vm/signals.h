/* signals.h: a signal that nobody else in the process uses. */
#pragma once

#include <signal.h>

typedef void (*SondeSignalHandler)(int signo, siginfo_t *info, void *ucontext);

/* Installs the handler on a free signal and returns its number, or -EBUSY. A handler that is
 * installed already keeps its signal. It stays for good, because a signal may still be pending
 * when sampling stops. It must preserve errno. Only for the agent's thread. */
int sonde_signal_claim(SondeSignalHandler handler);

/* False once somebody else has replaced the handler. Claim another signal then. */
bool sonde_signal_is_held(int signo, SondeSignalHandler handler);
