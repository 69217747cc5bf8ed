#include "ids.h"

#define FIRST_SLOTS 1024
#define PAGE_GRANULES (1 << SONDE_PAGE_BITS)
#define MOST_SHIFT 8 /* of ObjectAlignmentInBytes */

typedef struct {
    SondeIds *ids;
    const SondeCensus *census;
} Builder;

static bool grow_slots(SondeIds *ids, SondeStore *store, GError **error)
{
    const SondeIds old = *ids;

    ids->shape.n_slots = MAX(2 * old.shape.n_slots, FIRST_SLOTS);
    if (!(ids->slots = sonde_store_alloc(store, ids->shape.n_slots * sizeof *ids->slots, error)))
        return false;
    for (uint64_t i = 0; i < old.shape.n_slots; i++)
        if (old.slots[i].page)
            *sonde_ids_slot(ids, old.slots[i].page - 1) = old.slots[i];
    sonde_store_release(store, old.slots);
    return true;
}

static bool add_page(SondeIds *ids, uint64_t page, SondeStore *store, GError **error)
{
    SondePageSlot *slot = sonde_ids_slot(ids, page);
    if (slot->page)
        return true;

    *slot = (SondePageSlot){page + 1, ids->shape.n_granules};
    ids->shape.n_granules += PAGE_GRANULES;
    return ids->shape.n_granules / PAGE_GRANULES < ids->shape.n_slots / 2 ||
           grow_slots(ids, store, error);
}

static bool find_pages(SondeIds *ids, const SondeCensus *census, SondeStore *store, GError **error)
{
    const unsigned shift = ids->shape.shift + 6 + SONDE_PAGE_BITS;
    uint64_t page = UINT64_MAX;

    for (size_t piece = 0; piece < census->pieces.n; piece++) {
        const uint8_t *at = census->ids.items[piece];
        uint64_t id = 0;
        for (uint32_t n = census->pieces.items[piece].n; n; n--) {
            id = sonde_census_next_id(&at, id);
            if (id >> shift != page && !add_page(ids, page = id >> shift, store, error))
                return false;
        }
    }
    return true;
}

/* `run` holds objects that follow each other in the file. A granule with two runs is shuffled. */
static void add_run(SondeIds *ids, uint64_t id, SondeGranule run)
{
    SondeGranule *granule = sonde_ids_granule(ids, id);
    uint64_t before = __atomic_fetch_or(&granule->bits, run.bits, __ATOMIC_RELAXED);

    if (!before) {
        granule->first = run.first;
        return;
    }
    __atomic_store_n(&granule->shuffled, true, __ATOMIC_RELAXED);
    if (before & run.bits)
        __atomic_fetch_add(&ids->shape.n_repeated, sonde_count_bits(before & run.bits),
                           __ATOMIC_RELAXED);
}

static void mark_piece(void *data, size_t job, void *scratch)
{
    const Builder *builder = data;
    const SondeIds ids = *builder->ids;
    const SondePiece piece = builder->census->pieces.items[job];
    const uint8_t *at = builder->census->ids.items[job];
    SondeGranule run = {};
    uint64_t last = 0;

    for (uint32_t i = 0; i < piece.n; i++) {
        const uint64_t id = sonde_census_next_id(&at, last);
        if (!i || id <= last || (id ^ last) >> ids.shape.shift >> 6) {
            if (i)
                add_run(builder->ids, last, run);
            run = (SondeGranule){.first = piece.first + i};
        }
        run.bits |= sonde_ids_bit(&ids, id);
        last = id;
    }
    add_run(builder->ids, last, run);
}

static void place_shuffled(void *data, size_t job, void *scratch)
{
    const Builder *builder = data;
    const SondeIds ids = *builder->ids;
    const SondePiece piece = builder->census->pieces.items[job];
    const uint8_t *at = builder->census->ids.items[job];
    const SondeGranule *granule = nullptr;
    uint64_t last = 0;

    for (uint32_t i = 0; i < piece.n; i++) {
        const uint64_t id = sonde_census_next_id(&at, last);
        if (!i || (id ^ last) >> ids.shape.shift >> 6)
            granule = sonde_ids_granule(&ids, id);
        if (granule->shuffled) {
            uint32_t rank = sonde_count_bits(granule->bits & (sonde_ids_bit(&ids, id) - 1));
            ids.shuffled[granule->first + rank] = piece.first + i;
        }
        last = id;
    }
}

bool sonde_ids_build(SondeIds *ids, const SondeCensus *census, SondeStore *store,
                     const SondeWatch *watch, GError **error)
{
    Builder builder = {ids, census};
    SondeJobs jobs = {.n_jobs = census->pieces.n, .run = mark_piece, .data = &builder};

    /* The first page stays empty, for the ids that are in none. */
    *ids = (SondeIds){.shape = {.shift = __builtin_ctzll(census->totals.id_bits | 1 << MOST_SHIFT),
                                .n_granules = PAGE_GRANULES}};
    if (!grow_slots(ids, store, error) || !find_pages(ids, census, store, error))
        return false;
    ids->granules = sonde_store_alloc(store, ids->shape.n_granules * sizeof(SondeGranule), error);
    if (!ids->granules || !sonde_parallel_run(&jobs, watch, error))
        return false;

    for (uint64_t i = 0; i < ids->shape.n_granules; i++) {
        SondeGranule *granule = &ids->granules[i];
        if (granule->shuffled) {
            granule->first = ids->shape.n_shuffled;
            ids->shape.n_shuffled += sonde_count_bits(granule->bits);
        }
    }
    ids->shuffled = sonde_store_alloc(store, ids->shape.n_shuffled * sizeof(SondeObject), error);
    jobs.run = place_shuffled;
    return ids->shuffled && sonde_parallel_run(&jobs, watch, error);
}

uint64_t sonde_ids_gap(const SondeIds *ids, uint64_t id, uint64_t most)
{
    const unsigned shift = ids->shape.shift;

    for (uint64_t gap = UINT64_C(1) << shift; gap <= most;) {
        const unsigned bit = ((id + gap) >> shift) % 64;
        const uint64_t rest = sonde_ids_granule(ids, id + gap)->bits >> bit;
        gap += (uint64_t)(rest ? (unsigned)__builtin_ctzll(rest) : 64 - bit) << shift;
        if (rest)
            return gap <= most ? gap : 0;
    }
    return 0;
}
