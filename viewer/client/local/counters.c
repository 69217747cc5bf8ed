#include "counters.h"

#include <sonde/counters.h>

#include "inside.h"

#define MAX_BYTES (2 << 20)

GBytes *sonde_counters_load(const SondeProcess *process, const char *maps)
{
    /* The mapping names the file, whatever the user is called in that container. */
    const char *folder = strstr(maps, "/tmp/hsperfdata_");
    if (!folder)
        return nullptr;

    const char *user = folder + strlen("/tmp/hsperfdata_");
    g_autofree char *path = g_strdup_printf("/tmp/hsperfdata_%.*s/%d", (int)strcspn(user, "/\n"),
                                            user, process->inner_pid);
    size_t size;
    char *data = sonde_process_file(process->pid, path, MAX_BYTES, &size);
    return data ? g_bytes_new_take(data, size) : nullptr;
}

static const char *find(GBytes *counters, const char *name, SondeCounterType type,
                        size_t *value_size)
{
    size_t size = 0;
    const char *data = counters ? g_bytes_get_data(counters, &size) : nullptr;

    return sonde_counters_find(data, size, name, type, value_size);
}

char *sonde_counters_text(GBytes *counters, const char *name)
{
    size_t size;
    const char *value = find(counters, name, SONDE_COUNTER_TEXT, &size);

    return value ? g_utf8_make_valid(value, (gssize)strnlen(value, size)) : nullptr;
}

bool sonde_counters_number(GBytes *counters, const char *name, int64_t *value)
{
    size_t size;
    const char *bytes = find(counters, name, SONDE_COUNTER_NUMBER, &size);

    if (!bytes || size < sizeof *value)
        return false;
    memcpy(value, bytes, sizeof *value);
    return true;
}
