#include "ledger/views.h"

#include <sys/param.h>
#include <unistd.h>

#include "telemetry/cycles.h"

enum {
    N_VIEWS = 3,
    MOST_BATCHES = 256
};

typedef struct {
    int pages;
    uintptr_t first_view; /* the others start at twice and four times this address */
    int64_t n_counted, n_repeated;
} Tally;

bool sonde_heap_has_views(void)
{
    return sonde_gc_kind() == SONDE_GC_Z && !sonde_cycles_have_generations();
}

static void count_batch(Tally *tally, uintptr_t at, size_t n)
{
    uint8_t states[SONDE_PAGE_BATCH];
    bool was_seen[SONDE_PAGE_BATCH] = {};

    for (int view = 0; view < N_VIEWS; view++) {
        sonde_pages_read(tally->pages, at - tally->first_view + (tally->first_view << view), n,
                         states);
        for (size_t i = 0; i < n; i++) {
            bool is_resident = sonde_page_is_resident(states[i]);
            tally->n_counted += is_resident;
            tally->n_repeated += is_resident && was_seen[i];
            was_seen[i] |= is_resident;
        }
    }
}

static bool is_in_first_view(const Tally *tally, const SondeMapping *mapping)
{
    return mapping->kind == SONDE_MAPPING_Z_HEAP && mapping->begin / 2 < tally->first_view;
}

double sonde_views_repeated_share(int pages, const SondeMappings *mappings)
{
    const SondeMapping *end = mappings->items + mappings->n;
    size_t batch_bytes = SONDE_PAGE_BATCH * (size_t)getpagesize(), bytes = 0, n_passed = 0;
    Tally tally = {pages};

    for (const SondeMapping *mapping = mappings->items; mapping < end; mapping++) {
        if (mapping->kind == SONDE_MAPPING_Z_HEAP && !tally.first_view)
            tally.first_view = (uintptr_t)1 << (63 - __builtin_clzl(mapping->begin));
        if (is_in_first_view(&tally, mapping))
            bytes += mapping->end - mapping->begin;
    }

    size_t stride = MAX(howmany(bytes, batch_bytes * MOST_BATCHES), 1);
    for (const SondeMapping *mapping = mappings->items; mapping < end; mapping++)
        for (uintptr_t at = mapping->begin; is_in_first_view(&tally, mapping) && at < mapping->end;
             at += batch_bytes)
            if (n_passed++ % stride == 0)
                count_batch(&tally, at, MIN(mapping->end - at, batch_bytes) / getpagesize());
    return (double)tally.n_repeated / MAX(tally.n_counted, 1);
}
