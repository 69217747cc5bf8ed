#include "sums.h"

#include <sonde/stacks.h>
#include <sonde/timeline.h>

SondeRow *sonde_sums_row(SondeSums *sums, SondeSumKey key, bool *is_new)
{
    uint64_t hash = sonde_hash(&key, sizeof key);
    uint32_t place = sonde_index_get(&sums->index, hash);

    *is_new = place == 0;
    if (place)
        return sonde_table_row(sums->table, nullptr, place - 1);
    SondeRow *row = sonde_table_add(sums->table, nullptr);
    sonde_index_put(&sums->index, hash, row->index + 1);
    return row;
}

SondeTable *sonde_sums_finish(SondeSums *sums, unsigned weight_column)
{
    sonde_index_clear(&sums->index);
    sonde_table_sort(sums->table, weight_column, true);
    return sums->table;
}

uint32_t *sonde_threads_alike(const SondeDictionary *dictionary, bool by_pool)
{
    g_autoptr(GHashTable) first = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    uint32_t *alike = g_new0(uint32_t, dictionary->threads.n);

    for (uint32_t id = 1; id < dictionary->threads.n; id++) {
        const char *name = sonde_thread_name(dictionary, id);
        char *key = by_pool ? sonde_pool_name(name) : g_strdup(name);
        alike[id] = GPOINTER_TO_UINT(g_hash_table_lookup(first, key));
        if (!alike[id])
            alike[id] = id;
        g_hash_table_insert(first, key, GUINT_TO_POINTER(alike[id]));
    }
    return alike;
}

const char *sonde_thread_or_null(const SondeDictionary *dictionary, int64_t thread)
{
    return thread ? sonde_thread_name(dictionary, thread) : nullptr;
}
