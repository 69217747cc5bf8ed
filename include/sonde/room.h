/* room.h: how much more memory this process may take before the kernel steps in. */
#pragma once

#include <sonde/base.h>

typedef struct {
    int64_t free_bytes, limit_bytes; /* SONDE_UNKNOWN where /proc does not say */
    bool is_cgroup;                  /* a cgroup sets them, and not the machine */
} SondeRoom;

/* The tightest of the machine and the cgroups above the process. Page cache counts as free. */
SondeRoom sonde_room(void);
/* The same of the cgroups alone; `is_cgroup` is false if none has a limit. */
SondeRoom sonde_cgroup_room(void);

/* Gives the folder of the process's cgroup, and then of each ancestor, as any may set a limit. In a
 * container, only the last may exist. `marker` ends with the path's first slash in
 * /proc/self/cgroup.
 */
void sonde_cgroups_visit(const char *marker, const char *root,
                         void (*visit)(const char *folder, void *data), void *data);

/* The number after `key` in a small file, such as "MemTotal:" in /proc/meminfo; with "", the one
 * that the file starts with. SONDE_UNKNOWN if there is none. */
int64_t sonde_file_number(const char *folder, const char *name, const char *key);
