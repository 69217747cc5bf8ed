#include <sonde/room.h>

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *marker; /* before the path in /proc/self/cgroup */
    const char *root, *limit, *usage, *active_cache, *inactive_cache;
} Hierarchy;

static const Hierarchy hierarchies[] = {
    {"0::/", "/sys/fs/cgroup", "memory.max", "memory.current", "active_file ", "inactive_file "},
    {":memory:/", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
     "total_active_file ", "total_inactive_file "},
};

int64_t sonde_file_number(const char *folder, const char *name, const char *key)
{
    char path[PATH_MAX], line[256], *end;
    int64_t number = SONDE_UNKNOWN;
    size_t skip = strlen(key);

    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return number;
    while (fgets(line, sizeof line, file))
        if (strncmp(line, key, skip) == 0) {
            number = strtoll(line + skip, &end, 10);
            number = end == line + skip ? SONDE_UNKNOWN : number;
            break;
        }
    fclose(file);
    return number;
}

static int64_t cache_bytes(const char *folder, const char *key)
{
    int64_t bytes = sonde_file_number(folder, "memory.stat", key);
    return bytes == SONDE_UNKNOWN ? 0 : bytes;
}

typedef struct {
    SondeRoom *room;
    const Hierarchy *hierarchy;
} Tightening;

static void tighten(const char *folder, void *data)
{
    SondeRoom *room = ((Tightening *)data)->room;
    const Hierarchy *hierarchy = ((Tightening *)data)->hierarchy;
    int64_t limit = sonde_file_number(folder, hierarchy->limit, "");
    if (limit == SONDE_UNKNOWN || limit > INT64_MAX / 2) /* version 1's "no limit" */
        return;
    int64_t used = sonde_file_number(folder, hierarchy->usage, "");
    if (used == SONDE_UNKNOWN)
        return;

    used -= cache_bytes(folder, hierarchy->active_cache);
    used -= cache_bytes(folder, hierarchy->inactive_cache);
    int64_t left = used < 0 ? limit : used < limit ? limit - used : 0;
    if (room->free_bytes == SONDE_UNKNOWN || left < room->free_bytes)
        *room = (SondeRoom){left, limit, true};
}

void sonde_cgroups_visit(const char *marker, const char *root,
                         void (*visit)(const char *folder, void *data), void *data)
{
    FILE *groups = fopen("/proc/self/cgroup", "re");
    char line[2048], folder[PATH_MAX], *path = nullptr;

    if (!groups)
        return;
    while (!path && fgets(line, sizeof line, groups))
        path = strstr(line, marker);
    fclose(groups);
    if (!path)
        return;

    path += strlen(marker) - 1;
    for (char *end = path + strcspn(path, "\n"); end; end = strrchr(path, '/')) {
        *end = '\0';
        snprintf(folder, sizeof folder, "%s%s", root, path);
        visit(folder, data);
    }
}

static int64_t machine_bytes(const char *key)
{
    int64_t kilobytes = sonde_file_number("/proc", "meminfo", key);
    return kilobytes == SONDE_UNKNOWN ? kilobytes : kilobytes * 1024;
}

SondeRoom sonde_cgroup_room(void)
{
    SondeRoom room = {SONDE_UNKNOWN, SONDE_UNKNOWN};

    for (const Hierarchy *at = hierarchies; at < hierarchies + SONDE_COUNT(hierarchies); at++)
        sonde_cgroups_visit(at->marker, at->root, tighten, &(Tightening){&room, at});
    return room;
}

SondeRoom sonde_room(void)
{
    SondeRoom machine = {machine_bytes("MemAvailable:"), machine_bytes("MemTotal:")};
    SondeRoom group = sonde_cgroup_room();

    return group.is_cgroup &&
                   (machine.free_bytes == SONDE_UNKNOWN || group.free_bytes < machine.free_bytes)
               ? group
               : machine;
}
