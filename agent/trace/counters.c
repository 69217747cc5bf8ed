#include "trace/counters.h"

#include <errno.h>
#include <pthread.h>

#include "recorder.h"
#include "trace/arena.h"
#include "trace/sites.h"
#include "vm/threads.h"

#define MAX_TABLES 2048
#define TABLE_BYTES (SONDE_MAX_SITES * sizeof(int64_t))
/* Far from the keys that the registry of threads gives out. */
#define ALL_THREADS_KEY (UINT64_MAX - 0x100)

typedef struct {
    _Atomic int64_t *counts; /* never unmapped: a probe may be about to write */
    SondeCounterSlot *slot;  /* nullptr while the table is free */
    uint64_t thread_key;
} Table;

static struct {
    pthread_mutex_t lock;
    atomic_bool has_room;
    size_t max_bytes;
    Table tables[MAX_TABLES];
    _Atomic size_t n_tables;
    _Atomic int64_t *shared;
    int64_t *reported, *sums;
} counters = {PTHREAD_MUTEX_INITIALIZER};

static void zero(void *table)
{
    sonde_zero_pages(table, TABLE_BYTES);
}

static void zero_all(void)
{
    for (size_t i = 0; i < MAX_TABLES && counters.tables[i].counts; i++)
        zero(counters.tables[i].counts);
    zero(counters.shared);
    zero(counters.reported);
    zero(counters.sums);
}

int sonde_counters_open(size_t max_bytes)
{
    if (!counters.shared) {
        int64_t *three = sonde_map_lazily(3 * TABLE_BYTES);
        if (!three)
            return -ENOMEM;
        counters.reported = three + SONDE_MAX_SITES;
        counters.sums = counters.reported + SONDE_MAX_SITES;
        counters.shared = (_Atomic int64_t *)three;
    }
    zero_all();
    counters.max_bytes = max_bytes;
    counters.has_room = true;
    return 0;
}

static void release(Table *table)
{
    if (table->slot)
        SONDE_STORE(table->slot->inverted_tid, 0);
    table->slot = nullptr;
}

void sonde_counters_close(void)
{
    pthread_mutex_lock(&counters.lock);
    counters.has_room = false;
    for (size_t i = 0; i < counters.n_tables; i++)
        release(&counters.tables[i]);
    counters.n_tables = 0;
    pthread_mutex_unlock(&counters.lock);
    zero_all();
}

void sonde_counters_recycle(void)
{
    pthread_mutex_lock(&counters.lock);
    for (Table *table = counters.tables; table < counters.tables + counters.n_tables; table++) {
        if (table->slot && sonde_thread_is_gone(table->thread_key)) {
            release(table);
            counters.has_room = true;
        }
    }
    pthread_mutex_unlock(&counters.lock);
}

static Table *take_table(void)
{
    for (size_t i = 0; i < counters.n_tables; i++)
        if (!counters.tables[i].slot)
            return &counters.tables[i];

    size_t n = counters.n_tables;
    if (n == MAX_TABLES || n * sonde_sites_limit() * sizeof(int64_t) > counters.max_bytes)
        return nullptr;
    Table *table = &counters.tables[n];
    if (!table->counts)
        table->counts = sonde_map_lazily(TABLE_BYTES);
    counters.n_tables += table->counts != nullptr;
    return table->counts ? table : nullptr;
}

/* The probe looks in these two. */
static SondeCounterSlot *free_slot(uint64_t tid)
{
    for (int i = 0; i < 2; i++) {
        SondeCounterSlot *slot = &sonde_arena->counter_slots[(tid ^ i) % SONDE_ARENA_SLOTS];
        if (!slot->inverted_tid)
            return slot;
    }
    return nullptr;
}

static void give_table(int64_t tid, const SondeVmThread *thread)
{
    SondeCounterSlot *slot = counters.has_room ? free_slot(tid) : nullptr;
    Table *table = slot ? take_table() : nullptr;

    if (table) {
        table->slot = slot;
        table->thread_key = thread->key;
        slot->counters = (int64_t *)table->counts;
        SONDE_STORE(slot->inverted_tid, ~tid);
    } else if (slot) {
        counters.has_room = false;
    }
}

void sonde_counters_count(int64_t tid, uint32_t site)
{
    atomic_fetch_add_explicit(&counters.shared[site], 1, memory_order_relaxed);

    /* A thread that is still constructing its own Thread object has no id. */
    SondeVmThread *thread = tid && counters.has_room ? sonde_threads_current() : nullptr;
    if (thread && pthread_mutex_trylock(&counters.lock) == 0) {
        give_table(tid, thread);
        pthread_mutex_unlock(&counters.lock);
    }
}

void sonde_counters_report(void)
{
    SondeDictionary *dictionary = sonde_recorder_dictionary();
    uint32_t limit = sonde_sites_limit();

    for (uint32_t site = 0; site < limit; site++)
        counters.sums[site] = SONDE_LOAD(counters.shared[site]);
    for (size_t i = 0; i < counters.n_tables; i++)
        for (uint32_t site = 0; site < limit; site++)
            counters.sums[site] += SONDE_LOAD(counters.tables[i].counts[site]);

    SondeSample sample = {
        .time_ns = sonde_now_ns(),
        .thread =
            sonde_dictionary_thread(dictionary, &(SondeThread){ALL_THREADS_KEY, "[all threads]"}),
        .label = sonde_dictionary_string(dictionary, "counted"),
    };
    for (uint32_t site = SONDE_FIRST_SITE; site < limit; site++) {
        sample.count = counters.sums[site] - counters.reported[site];
        if (sample.count <= 0)
            continue;
        counters.reported[site] = counters.sums[site];
        sample.stack = sonde_dictionary_push(dictionary, 0, sonde_site_frame(site));
        sonde_recorder_sample(SONDE_MEASURE_TRACED, &sample);
    }
}
