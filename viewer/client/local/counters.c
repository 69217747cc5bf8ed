#include "counters.h"

/* The layout of HotSpot's perfMemory.hpp, unchanged since JDK 5, in the machine's byte order. */
typedef struct {
    uint8_t magic[4], byte_order, major, minor, accessible;
    uint32_t used, overflow;
    int64_t changed;
    uint32_t first_entry, n_entries;
} Prologue;

typedef struct {
    uint32_t length, name_offset, vector_length;
    uint8_t type, flags, units, variability;
    uint32_t data_offset;
} Entry;

#define MAX_BYTES (2 << 20)

GBytes *sonde_counters_load(const SondeProcess *process, const char *maps)
{
    /* The mapping names the file, whatever the user is called in that container. */
    const char *folder = strstr(maps, "/tmp/hsperfdata_");
    if (!folder)
        return NULL;

    const char *user = folder + strlen("/tmp/hsperfdata_");
    g_autofree char *path = g_strdup_printf("/tmp/hsperfdata_%.*s/%d", (int)strcspn(user, "/\n"),
                                            user, process->inner_pid);
    size_t size;
    char *data = sonde_process_file(process->pid, path, MAX_BYTES, &size);
    return data ? g_bytes_new_take(data, size) : NULL;
}

static const char *find(GBytes *counters, const char *name, uint8_t type, size_t *value_size)
{
    size_t size = 0, name_size = strlen(name) + 1;
    const char *data = counters ? g_bytes_get_data(counters, &size) : NULL;
    Prologue prologue;
    Entry entry;

    if (size < sizeof prologue || memcmp(data, "\xca\xfe\xc0\xc0", 4) != 0)
        return NULL;
    memcpy(&prologue, data, sizeof prologue);

    for (size_t at = prologue.first_entry; at + sizeof entry <= size; at += entry.length) {
        memcpy(&entry, data + at, sizeof entry);
        if (entry.length < sizeof entry || entry.length > size - at)
            return NULL;
        if (entry.type == type && entry.name_offset + name_size <= entry.length &&
            entry.data_offset <= entry.length &&
            memcmp(data + at + entry.name_offset, name, name_size) == 0) {
            *value_size = entry.length - entry.data_offset;
            return data + at + entry.data_offset;
        }
    }
    return NULL;
}

char *sonde_counters_text(GBytes *counters, const char *name)
{
    size_t size;
    const char *value = find(counters, name, 'B', &size);

    return value ? g_utf8_make_valid(value, (gssize)strnlen(value, size)) : NULL;
}

bool sonde_counters_number(GBytes *counters, const char *name, int64_t *value)
{
    size_t size;
    const char *bytes = find(counters, name, 'J', &size);

    if (!bytes || size < sizeof *value)
        return false;
    memcpy(value, bytes, sizeof *value);
    return true;
}
