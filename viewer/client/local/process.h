/* process.h: what Linux tells about another process, which may live in namespaces of its own. */
#pragma once

#include <gio/gio.h>
#include <stdint.h>

/* As it was at the time of reading. Ids are those of our own namespaces, unless they say "inner".
 */
typedef struct {
    int pid;
    int leader_pid; /* differs from `pid` for a thread */
    int inner_pid;
    uid_t uid, inner_uid; /* effective */
    gid_t gid;
    char state; /* R, S, T, Z... */
    int n_threads;
    uint64_t caught_signals, ignored_signals; /* bit N - 1 is signal N */
} SondeProcess;

/* False if there is no such process. */
bool sonde_process_read(int pid, SondeProcess *process);

/* The text of /proc/PID/NAME, or nullptr with errno set. */
char *sonde_process_text(int pid, const char *name);
/* The same for "cmdline" and "environ"; empty if it cannot be read. */
char **sonde_process_list(int pid, const char *name);

int64_t sonde_process_uptime_ns(int pid); /* or SONDE_UNKNOWN */
char *sonde_process_user(const SondeProcess *process);
/* A short name of its container; "" if it is in none, and nullptr if we may not know. */
char *sonde_process_container(const SondeProcess *process);

/* Whether a thread has this name, as Linux cuts it to 15 bytes. */
bool sonde_process_has_thread(int pid, const char *name);
