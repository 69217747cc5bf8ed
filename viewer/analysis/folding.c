#include "folding.h"

#include <sonde/table.h>

static uint64_t key_of(const SondeSample *sample)
{
    const uint32_t ids[] = {sample->thread, sample->stack, sample->label};

    return sonde_hash(ids, sizeof ids);
}

bool sonde_folding_has(const SondeFolding *folding, const SondeSample *sample)
{
    return sonde_index_get(&folding->index, key_of(sample));
}

bool sonde_folding_add(SondeFolding *folding, SondeSample sample)
{
    uint64_t key = key_of(&sample);
    uint32_t place = sonde_index_get(&folding->index, key);

    if (place) {
        SondeSample *total = &g_array_index(folding->totals, SondeSample, place - 1);
        total->weight = sonde_sum(total->weight, sample.weight);
        total->count = sonde_sum(total->count, sample.count);
        return false;
    }
    if (!folding->totals)
        folding->totals = g_array_new(FALSE, FALSE, sizeof(SondeSample));
    sample.time_ns = SONDE_TIME_FOLDED;
    g_array_append_val(folding->totals, sample);
    sonde_index_put(&folding->index, key, folding->totals->len);
    return true;
}

void sonde_folding_prepend(SondeFolding *folding, GArray *samples)
{
    sonde_index_clear(&folding->index);
    if (folding->totals)
        g_array_prepend_vals(samples, folding->totals->data, folding->totals->len);
    g_clear_pointer(&folding->totals, g_array_unref);
}
