#include "threads/tally.h"

#include <stdlib.h>

enum {
    MAX_SUMS = 10000
};

void sonde_tally_add(JNIEnv *jni, SondeTally *tally, const SondeTallied *item)
{
    uint64_t parts[] = {item->label, (uintptr_t)item->stack, (uintptr_t)item->other_stack,
                        item->thread.key, item->other.key};
    uint64_t key = sonde_hash(parts, sizeof parts);
    uint32_t place = sonde_index_get(&tally->index, key);
    if (place) {
        tally->sums.items[place - 1].weight += item->weight;
        tally->sums.items[place - 1].count += item->count;
        return;
    }

    if (tally->sums.n == MAX_SUMS)
        sonde_tally_flush(jni, tally);
    if (!SONDE_PUSH(tally->sums, *item)) {
        tally->write(jni, item);
        return;
    }
    sonde_kept_ref(item->stack);
    sonde_kept_ref(item->other_stack);
    sonde_index_put(&tally->index, key, tally->sums.n);
}

void sonde_tally_flush(JNIEnv *jni, SondeTally *tally)
{
    for (SondeTallied *sum = tally->sums.items; sum < tally->sums.items + tally->sums.n; sum++) {
        tally->write(jni, sum);
        sonde_kept_unref(sum->stack);
        sonde_kept_unref(sum->other_stack);
    }
    free(tally->sums.items);
    sonde_index_clear(&tally->index);
    *tally = (SondeTally){tally->write};
}
