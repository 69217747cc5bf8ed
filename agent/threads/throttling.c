/* throttling.c: how often the cgroup's CPU quota has stopped the process. */
#include <limits.h>
#include <stdio.h>

#include <sonde/room.h>

#include "collector.h"
#include "recorder.h"

#define SEARCH_AGAIN_NS (30 * SONDE_SECOND)

static const struct {
    const char *marker, *root, *quota, *time_key;
    int64_t time_unit_ns;
} hierarchies[] = {
    {"0::/", "/sys/fs/cgroup", "cpu.max", "throttled_usec ", SONDE_US},
    {":cpu,cpuacct:/", "/sys/fs/cgroup/cpu", "cpu.cfs_quota_us", "throttled_time ", 1},
    {":cpuacct,cpu:/", "/sys/fs/cgroup/cpu", "cpu.cfs_quota_us", "throttled_time ", 1},
    {":cpu:/", "/sys/fs/cgroup/cpu", "cpu.cfs_quota_us", "throttled_time ", 1},
};

static struct {
    char folder[PATH_MAX]; /* "" without a quota */
    size_t hierarchy;
    int64_t searched_ns;
} group;

/* The nearest group that has a quota. */
static void consider(const char *folder, void *data)
{
    size_t hierarchy = *(const size_t *)data;

    if (!group.folder[0] && sonde_file_number(folder, hierarchies[hierarchy].quota, "") > 0) {
        snprintf(group.folder, sizeof group.folder, "%s", folder);
        group.hierarchy = hierarchy;
    }
}

/* A quota can be set, or the process moved, while it runs. */
static int start(JNIEnv *jni, const SondeOptions *options, SondeError *error)
{
    group.folder[0] = 0;
    group.searched_ns = sonde_now_ns();
    for (size_t i = 0; i < SONDE_COUNT(hierarchies); i++)
        sonde_cgroups_visit(hierarchies[i].marker, hierarchies[i].root, consider, &i);
    return 0;
}

static void tick(JNIEnv *jni)
{
    if (sonde_now_ns() - group.searched_ns > SEARCH_AGAIN_NS)
        start(jni, nullptr, nullptr);
    if (!group.folder[0])
        return;

    int64_t periods = sonde_file_number(group.folder, "cpu.stat", "nr_periods ");
    int64_t throttled = sonde_file_number(group.folder, "cpu.stat", "nr_throttled ");
    int64_t time =
        sonde_file_number(group.folder, "cpu.stat", hierarchies[group.hierarchy].time_key);
    if (periods < 0 || throttled < 0 || time < 0)
        return;
    sonde_recorder_gauge("cpu_periods", periods);
    sonde_recorder_gauge("throttled_periods", throttled);
    sonde_recorder_gauge("throttled_ns", time * hierarchies[group.hierarchy].time_unit_ns);
}

const SondeCollector sonde_throttling_collector = {
    .name = "throttling",
    .always_on = true,
    .start = start,
    .tick = tick,
};
