/* process.h: what Linux tells about another process, which may live in namespaces of its own. */
#pragma once

#include <gio/gio.h>
#include <stdbool.h>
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

/* The text of /proc/PID/NAME, or NULL with errno set. */
char *sonde_process_text(int pid, const char *name);
/* The same for "cmdline" and "environ"; empty if it cannot be read. */
char **sonde_process_list(int pid, const char *name);

int64_t sonde_process_uptime_ns(int pid); /* or SONDE_UNKNOWN */
char *sonde_process_user(const SondeProcess *process);
/* A short name of its container; "" if it is in none, and NULL if we may not know. */
char *sonde_process_container(const SondeProcess *process);

/* Whether a thread has this name, as Linux cuts it to 15 bytes. */
bool sonde_process_has_thread(int pid, const char *name);

/* Opens an absolute path as that process would: its links cannot lead out of its root.
 * Returns the descriptor, or -1 with errno set. */
int sonde_process_open(int pid, const char *path, int flags);

/* Where a library whose path ends in `suffix` is, as the process names it; or NULL.
 * `maps` is the text of /proc/PID/maps. `deleted` tells whether the file has gone since. */
char *sonde_process_library(int pid, const char *maps, const char *suffix, bool *deleted);

/* As root, makes this thread alone act as the process's user, until sonde_process_leave().
 * Old JVMs admit nobody else, and what we create in their folders must be theirs. */
void sonde_process_enter(const SondeProcess *process);
void sonde_process_leave(void);

/* Reads a regular file in the process's root, up to `limit` bytes, and adds a NUL. Or NULL. */
char *sonde_process_file(int pid, const char *path, size_t limit, size_t *size);

/* Connects to a socket in a folder, and checks that the process is what listens there.
 * Returns the socket, or -1 with errno set: EBADE if another process answered. */
int sonde_process_connect(int pid, int folder, const char *name);

/* For `SONDE_AUTO_FD int fd`: closes it at the end of the block, unless it is negative. */
#define SONDE_AUTO_FD __attribute__((cleanup(sonde_close_fd)))
void sonde_close_fd(const int *fd);
