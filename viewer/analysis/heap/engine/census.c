#include "census.h"

#define PIECE_OBJECTS 32768
#define PIECE_BYTES (2u << 20)
#define SLAB_BYTES (2u << 20)
#define VARINT_BYTES 10

typedef struct {
    const SondeOutline *outline;
    SondeStore *store;
    const SondeWatch *watch;
    SondeCensus *parts; /* of each segment, with objects numbered from its start */
    SondeLock lock;     /* for the rest */
    GPtrArray *slabs;
    GError *error;
} Taker;

typedef struct {
    SondeHprofCursor cursor;
    uint8_t *ids, *slab_end;
} Worker;

static bool make_room(Taker *taker, Worker *worker)
{
    if (worker->slab_end - worker->ids >= PIECE_OBJECTS * VARINT_BYTES)
        return true;

    SONDE_HOLD(&taker->lock);
    uint8_t *slab =
        taker->error ? nullptr : sonde_store_alloc(taker->store, SLAB_BYTES, &taker->error);
    if (!slab)
        return false;
    g_ptr_array_add(taker->slabs, slab);
    worker->ids = slab;
    worker->slab_end = slab + SLAB_BYTES;
    return true;
}

/* Returns false at a record that cannot be read. */
static bool read_piece(Worker *worker, uint64_t limit, SondeCensus *found)
{
    SondeHprofCursor *cursor = &worker->cursor;
    SondePiece piece = {.begin = sonde_hprof_tell(cursor), .first = found->totals.n_objects};
    const uint64_t stop = MIN(limit, piece.begin + PIECE_BYTES);
    uint64_t at = piece.begin, last_id = 0, wide_bytes = 0, id_bits = 0, reference_bytes = 0;
    uint8_t *ids = worker->ids;
    SondeHprofRecord record;

    for (; at < stop && piece.n < PIECE_OBJECTS; at = sonde_hprof_tell(cursor)) {
        if (sonde_hprof_next(cursor, limit, &record))
            break;
        sonde_hprof_skip(cursor, record.body_bytes);
        if (G_UNLIKELY(record.kind <= SONDE_RECORD_CLASS)) {
            SONDE_APPEND(found->landmarks, (SondeLandmark){at, found->totals.n_objects + piece.n});
            if (record.kind != SONDE_RECORD_CLASS)
                continue;
        }
        const uint64_t step = record.id - last_id;
        ids = sonde_varint_put(ids, step << 1 ^ (uint64_t)((int64_t)step >> 63));
        found->totals.narrow_arrays += step < wide_bytes;
        wide_bytes = record.element_type == SONDE_JAVA_OBJECT ? record.length * UINT64_C(8) : 0;
        reference_bytes += record.element_type > SONDE_JAVA_OBJECT ? 0 : record.body_bytes;
        id_bits |= last_id = record.id;
        piece.n++;
    }
    piece.end = at;
    if (piece.n) {
        SONDE_APPEND(found->pieces, piece);
        SONDE_APPEND(found->ids, worker->ids);
    }
    worker->ids = ids;
    found->totals.n_objects += piece.n;
    found->totals.most_edges += reference_bytes / cursor->id_size + piece.n;
    found->totals.id_bits |= id_bits;

    bool stuck = at < stop && piece.n < PIECE_OBJECTS;
    sonde_fault_add(&found->totals.unreadable, (SondeFault){stuck, at});
    return !stuck;
}

static void read_segment(void *data, size_t job, void *scratch)
{
    Taker *taker = data;
    Worker *worker = scratch;
    const SondeExtent segment = taker->outline->segments.items[job];

    if (!worker->cursor.at)
        worker->cursor = sonde_hprof_cursor(taker->outline->fd, taker->outline->id_size, 0);
    sonde_hprof_seek(&worker->cursor, segment.begin);
    while (sonde_hprof_tell(&worker->cursor) < segment.end &&
           !g_cancellable_is_cancelled(taker->watch->cancel) && make_room(taker, worker) &&
           read_piece(worker, segment.end, &taker->parts[job]))
        continue;
}

static void end_worker(void *data, void *scratch)
{
    free(((Worker *)scratch)->cursor.buffer);
}

static void add_part(SondeCensus *census, const SondeCensus *part)
{
    SondeCensusTotals *totals = &census->totals;

    for (size_t i = 0; i < part->pieces.n; i++) {
        SondePiece piece = part->pieces.items[i];
        piece.first += totals->n_objects;
        SONDE_APPEND(census->pieces, piece);
        SONDE_APPEND(census->ids, part->ids.items[i]);
    }
    for (size_t i = 0; i < part->landmarks.n; i++) {
        SondeLandmark landmark = part->landmarks.items[i];
        landmark.object += totals->n_objects;
        SONDE_APPEND(census->landmarks, landmark);
    }
    totals->n_objects += part->totals.n_objects;
    totals->most_edges += part->totals.most_edges;
    totals->id_bits |= part->totals.id_bits;
    totals->narrow_arrays += part->totals.narrow_arrays;
    sonde_fault_add(&totals->unreadable, part->totals.unreadable);
}

bool sonde_census_take(SondeCensus *census, const SondeOutline *outline, SondeStore *store,
                       const SondeWatch *watch, GError **error)
{
    g_autofree SondeCensus *parts = g_new0(SondeCensus, outline->segments.n);
    Taker taker = {outline, store, watch, parts, .slabs = g_ptr_array_new()};
    const SondeJobs jobs = {"Counting objects", outline->segments.n, read_segment, &taker,
                            sizeof(Worker),     end_worker};
    bool done = sonde_parallel_run(&jobs, watch, error);

    *census = (SondeCensus){.slabs = taker.slabs};
    for (size_t i = 0; i < outline->segments.n; i++) {
        add_part(census, &parts[i]);
        sonde_census_clear(&parts[i], store);
    }
    if (taker.error) {
        g_propagate_error(done ? error : nullptr, taker.error);
        return false;
    }
    if (done && census->totals.n_objects > SONDE_MAX_OBJECTS)
        return sonde_refuse(error, "The dump holds %" G_GUINT64_FORMAT " objects; the limit is %u.",
                            census->totals.n_objects, SONDE_MAX_OBJECTS);
    return done;
}

void sonde_census_clear(SondeCensus *census, SondeStore *store)
{
    for (unsigned i = 0; census->slabs && i < census->slabs->len; i++)
        sonde_store_release(store, census->slabs->pdata[i]);
    g_clear_pointer(&census->slabs, g_ptr_array_unref);
    free(census->pieces.items);
    free(census->landmarks.items);
    free(census->ids.items);
    *census = (SondeCensus){};
}
