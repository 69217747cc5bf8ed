#include <sonde/counters.h>

#include <string.h>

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

const char *sonde_counters_find(const char *data, size_t size, const char *name,
                                SondeCounterType type, size_t *value_size)
{
    size_t name_size = strlen(name) + 1;
    Prologue prologue;
    Entry entry;

    if (size < sizeof prologue || memcmp(data, "\xca\xfe\xc0\xc0", 4) != 0)
        return nullptr;
    memcpy(&prologue, data, sizeof prologue);

    for (size_t at = prologue.first_entry; at + sizeof entry <= size; at += entry.length) {
        memcpy(&entry, data + at, sizeof entry);
        if (entry.length < sizeof entry || entry.length > size - at)
            return nullptr;
        if (entry.type == type && entry.name_offset + name_size <= entry.length &&
            entry.data_offset <= entry.length &&
            memcmp(data + at + entry.name_offset, name, name_size) == 0) {
            *value_size = entry.length - entry.data_offset;
            return data + at + entry.data_offset;
        }
    }
    return nullptr;
}
