/* cache-entry.c: a cache file is arrays, each at a multiple of the largest page size, and then a
 * table of them. */
#include "cache.h"

#include <sys/stat.h>
#include <unistd.h>

#include <sonde/index.h>
#include <sonde/parallel.h>

#define ALIGNMENT 65536

typedef struct {
    struct {
        uint64_t offset, bytes;
    } slots[SONDE_CACHE_SLOTS];
    uint64_t hash;
} Table;

struct SondeCacheWriter {
    SondeStore *store;
    SondePool *pool;
    SondeLock lock;
    const void *arrays[SONDE_CACHE_SLOTS];
    bool pending[SONDE_CACHE_SLOTS], evicting[SONDE_CACHE_SLOTS];
    Table table;
    uint64_t end;
    int fd;
    bool failed;
};

/* Under the lock. */
static void evict_if_due(SondeCacheWriter *writer, unsigned slot)
{
    if (writer->evicting[slot] && !writer->pending[slot] && !writer->failed && writer->arrays[slot])
        sonde_store_map(writer->store, g_steal_pointer(&writer->arrays[slot]), writer->fd,
                        writer->table.slots[slot].offset, writer->table.slots[slot].bytes);
}

static void write_slot(void *number, void *data)
{
    SondeCacheWriter *writer = data;
    unsigned slot = GPOINTER_TO_UINT(number) - 1;
    int err = sonde_write_all_at(writer->fd, writer->arrays[slot], writer->table.slots[slot].bytes,
                                 writer->table.slots[slot].offset);

    SONDE_HOLD(&writer->lock);
    writer->failed |= err != 0;
    writer->pending[slot] = false;
    evict_if_due(writer, slot);
}

SondeCacheWriter *sonde_cache_writer_new(SondeStore *store)
{
    SondeCacheWriter *writer = g_new0(SondeCacheWriter, 1);

    writer->store = store;
    writer->fd = sonde_cache_scratch_file(nullptr);
    writer->pool = sonde_pool_new("sonde-cache", 1, write_slot, writer);
    writer->failed = writer->fd < 0;
    return writer;
}

void sonde_cache_writer_add(SondeCacheWriter *writer, unsigned slot, const void *array,
                            uint64_t bytes)
{
    if (!bytes)
        return;
    writer->arrays[slot] = array;
    writer->pending[slot] = true;
    writer->table.slots[slot].offset = writer->end;
    writer->table.slots[slot].bytes = bytes;
    writer->end += (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    sonde_pool_add(writer->pool, GUINT_TO_POINTER(slot + 1));
}

void sonde_cache_writer_evict(SondeCacheWriter *writer, unsigned slot)
{
    SONDE_HOLD(&writer->lock);

    writer->evicting[slot] = true;
    evict_if_due(writer, slot);
}

void sonde_cache_writer_await(SondeCacheWriter *writer, unsigned slot)
{
    sonde_pool_await(writer->pool, GUINT_TO_POINTER(slot + 1));
}

static uint64_t hash_of(const Table *table)
{
    return sonde_hash(table->slots, sizeof table->slots);
}

void sonde_cache_writer_end(SondeCacheWriter *writer, const char *name)
{
    if (name)
        sonde_pool_await_all(writer->pool);
    sonde_pool_free(writer->pool);

    writer->table.hash = hash_of(&writer->table);
    if (name && !writer->failed &&
        sonde_write_all_at(writer->fd, &writer->table, sizeof(Table), writer->end) == 0)
        sonde_cache_publish(writer->fd, name);
    if (writer->fd >= 0)
        close(writer->fd);
    g_free(writer);
}

static bool map_slots(int fd, SondeStore *store, SondeCacheSlot *slots)
{
    struct stat info;
    Table table;
    if (fstat(fd, &info) != 0 ||
        pread(fd, &table, sizeof table, info.st_size - (off_t)sizeof table) != sizeof table ||
        table.hash != hash_of(&table))
        return false;

    for (unsigned i = 0; i < SONDE_CACHE_SLOTS; i++) {
        slots[i] = (SondeCacheSlot){.bytes = table.slots[i].bytes};
        if (table.slots[i].offset + slots[i].bytes > (uint64_t)info.st_size)
            return false;
        slots[i].array = sonde_store_map(store, nullptr, fd, table.slots[i].offset, slots[i].bytes);
        if (!slots[i].array)
            return false;
    }
    return true;
}

bool sonde_cache_read(const char *name, SondeStore *store, SondeCacheSlot slots[SONDE_CACHE_SLOTS])
{
    int fd = sonde_cache_open(name);
    if (fd < 0)
        return false;

    bool whole = map_slots(fd, store, slots);
    close(fd);
    return whole;
}
