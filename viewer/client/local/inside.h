/* inside.h: reaching the files and sockets of another process, from its root and as its user. */
#pragma once

#include "fd.h"
#include "process.h"

/* Opens an absolute path as that process would: its links cannot lead out of its root.
 * Returns the descriptor, or -1 with errno set. */
int sonde_process_open(int pid, const char *path, int flags);

/* Where a library whose path ends in `suffix` is, as the process names it; or nullptr.
 * `maps` is the text of /proc/PID/maps. `deleted` tells whether the file has gone since. */
char *sonde_process_library(int pid, const char *maps, const char *suffix, bool *deleted);

/* As root, makes this thread alone act as the process's user, until sonde_process_leave().
 * Old JVMs admit nobody else, and what we create in their folders must be theirs. */
void sonde_process_enter(const SondeProcess *process);
void sonde_process_leave(void);

/* Reads a regular file in the process's root, up to `limit` bytes, and adds a NUL. Or nullptr. */
char *sonde_process_file(int pid, const char *path, size_t limit, size_t *size);

/* Connects to a socket in a folder, and checks that the process is what listens there.
 * Returns the socket, or -1 with errno set: EBADE if another process answered. */
int sonde_process_connect(int pid, int folder, const char *name);
