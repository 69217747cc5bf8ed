/* link.c: reads every object's class, size and references.
 *
 * Workers read pieces at the same time, and take turns in the order of the file to append their
 * edges. Ids are looked up in batches, so that the misses of the cache overlap. */
#include "heap.h"

#define BATCH 1024
#define HELD_EDGES (1u << 19) /* more than a piece has, unless it ends in a large array */
#define ELEMENTS_AT_ONCE 8192
#define CLASS_SLOTS 1024
#define FEW_EDGES 32
#define NEAR 256 /* objects */

typedef struct {
    SondeHeap *heap;
    const SondeHeapClass *stack_chunk;
    const SondeHeapField *stack_words;
    uint32_t *least_gaps; /* by class, of the padded ones */
    SondeLock lock;
    size_t turn; /* the piece that may append; it alone uses the rest */
    uint64_t n_edges;
    bool changed; /* the file is no longer what the census found */
} Linker;

typedef struct {
    Linker *linker;
    SondeHeap *heap;
    SondeHprofCursor cursor;
    size_t job;
    SondeObject object;
    uint64_t record_offset;
    SondeFault dangling, misfitting;
    SondeTally *tallies;
    SONDE_ARRAY(SondeWeakEdge) weak;
    bool has_turn, changed;
    uint64_t first_edge; /* of the piece, once it has the turn */

    struct {
        uint64_t id;
        const SondeHeapClass *class;
    } classes[CLASS_SLOTS];
    unsigned n_pending;
    struct {
        uint64_t id, offset;
        const SondeGranule *granule;
        SondeObject from;
    } pending[BATCH];
    uint32_t n_held;
    SondeObject held[HELD_EDGES + BATCH];
} Worker;

static void take_turn(Worker *worker)
{
    Linker *linker = worker->linker;
    if (worker->has_turn)
        return;

    sonde_lock(&linker->lock);
    while (linker->turn != worker->job)
        sonde_lock_wait(&linker->lock);
    sonde_unlock(&linker->lock);
    worker->has_turn = true;
    worker->first_edge = linker->n_edges;
}

/* Returns where the held edges belong. */
static SondeObject *claim_room(Worker *worker)
{
    Linker *linker = worker->linker;
    const SondeHeap *heap = worker->heap;

    take_turn(worker);
    if (linker->n_edges + worker->n_held >
        heap->facts.census.most_edges + heap->catalog.classes.n) {
        worker->changed = true;
        worker->n_held = 0;
    }
    linker->n_edges += worker->n_held;
    return heap->graph.edges + linker->n_edges - worker->n_held;
}

static void copy_held(Worker *worker, SondeObject *room)
{
    memcpy(room, worker->held, worker->n_held * sizeof *room);
    worker->n_held = 0;
}

/* From JDK 16, a global array lists the class archive's objects, those never dumped included. */
static void note_dangling(Worker *worker, SondeObject holder, uint64_t offset)
{
    const SondeHeapRoot *root = sonde_catalog_root(&worker->heap->catalog, holder);

    if (!root || root->kind != SONDE_ROOT_JNI_GLOBAL)
        sonde_fault_add(&worker->dangling, (SondeFault){1, offset});
}

/* Until its piece is done, first.low holds the number of an object's edges. */
static void resolve_pending(Worker *worker)
{
    const SondeIds ids = worker->heap->ids;
    uint32_t *counts = worker->heap->graph.first.low;
    uint32_t n_held = worker->n_held;

    for (unsigned i = 0; i < worker->n_pending; i++)
        __builtin_prefetch(worker->pending[i].granule =
                               sonde_ids_granule(&ids, worker->pending[i].id));
    for (unsigned i = 0; i < worker->n_pending; i++) {
        SondeObject to = sonde_ids_find_in(&ids, worker->pending[i].granule, worker->pending[i].id);
        if (G_UNLIKELY(to == SONDE_NO_OBJECT)) {
            note_dangling(worker, worker->pending[i].from, worker->pending[i].offset);
            continue;
        }
        worker->held[n_held++] = to;
        counts[worker->pending[i].from]++;
    }
    worker->n_pending = 0;
    worker->n_held = n_held;
    if (n_held >= HELD_EDGES)
        copy_held(worker, claim_room(worker));
}

static inline void refer(Worker *worker, uint64_t id)
{
    const unsigned n = worker->n_pending;

    worker->pending[n].id = id;
    worker->pending[n].offset = worker->record_offset;
    worker->pending[n].from = worker->object;
    worker->n_pending = n + (id != 0);
    if (G_UNLIKELY(worker->n_pending == BATCH))
        resolve_pending(worker);
}

static inline const SondeHeapClass *find_class(Worker *worker, uint64_t id)
{
    const unsigned slot = sonde_graph_slot(id) % CLASS_SLOTS;

    if (G_UNLIKELY(worker->classes[slot].id != id || !worker->classes[slot].class)) {
        worker->classes[slot].id = id;
        worker->classes[slot].class = sonde_catalog_class(&worker->heap->catalog, id);
    }
    return worker->classes[slot].class;
}

static void refer_to_all(Worker *worker, uint64_t from, uint64_t n)
{
    SondeHprofCursor *cursor = &worker->cursor;
    const unsigned id_size = cursor->id_size;

    for (uint64_t step; n; n -= step, from += step * id_size) {
        step = MIN(n, ELEMENTS_AT_ONCE);
        sonde_hprof_seek(cursor, from);
        const uint8_t *at = sonde_hprof_peek(cursor, step * id_size);
        for (uint64_t i = 0; at && i < step; i++)
            refer(worker, sonde_hprof_number(at + i * id_size, id_size));
    }
}

static void refer_weakly(Worker *worker, const SondeHeapClass *class, uint64_t id)
{
    SondeObject to = sonde_ids_find(&worker->heap->ids, id);

    if (to != SONDE_NO_OBJECT)
        SONDE_APPEND(worker->weak, (SondeWeakEdge){worker->object, to, class->referent_scope});
}

static void measure_gap(Worker *worker, const SondeHeapClass *class, uint64_t id)
{
    Linker *linker = worker->linker;
    uint32_t *least = &linker->least_gaps[class->number];
    uint32_t gap =
        sonde_ids_gap(&worker->heap->ids, id, class->instance_bytes + SONDE_MOST_PADDING);
    uint32_t seen = __atomic_load_n(least, __ATOMIC_RELAXED);

    while (
        gap >= class->instance_bytes && gap % SONDE_WORD == 0 && (!seen || gap < seen) &&
        !__atomic_compare_exchange_n(least, &seen, gap, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}

/* What few instances have. Returns the size. */
static uint64_t link_rare_parts(Worker *worker, const SondeHprofRecord *record,
                                const SondeHeapClass *class, const uint8_t *end)
{
    const Linker *linker = worker->linker;
    const SondeHeap *heap = worker->heap;
    const unsigned id_size = worker->cursor.id_size;

    if (class->referent)
        refer_weakly(worker, class, sonde_hprof_number(end - class->referent, id_size));
    if (class->is_padded)
        measure_gap(worker, class, record->id);
    if (class->is_loader)
        for (const SondeHeapClass *own = sonde_catalog_defined_by(&heap->catalog, worker->object);
             own; own = own->next_of_loader)
            refer(worker, own->id);
    if (record->tag == SONDE_HPROF_SIZED_INSTANCE) {
        refer_to_all(worker, sonde_hprof_tell(&worker->cursor) + class->body_bytes,
                     (record->body_bytes - class->body_bytes) / id_size);
        return (uint64_t)record->size_words * SONDE_WORD;
    }
    if (class == linker->stack_chunk)
        return sonde_stack_chunk_bytes(&heap->layout, class->instance_bytes,
                                       sonde_hprof_u4(end - linker->stack_words->from_end) &
                                           INT32_MAX);
    return class->instance_bytes;
}

static inline uint64_t link_instance(Worker *worker, const SondeHprofRecord *record,
                                     const SondeHeapClass *class)
{
    const unsigned id_size = worker->cursor.id_size;
    const bool is_sized = record->tag == SONDE_HPROF_SIZED_INSTANCE;
    const uint8_t *end = sonde_hprof_peek(&worker->cursor, class->body_bytes);

    if (G_UNLIKELY(record->body_bytes != class->body_bytes || !end || !class->number) &&
        (!is_sized || record->body_bytes < class->body_bytes || !end)) {
        sonde_fault_add(&worker->misfitting, (SondeFault){1, worker->record_offset});
        return sonde_align_up(worker->heap->layout.header_bytes + record->body_bytes, SONDE_WORD);
    }
    end += class->body_bytes;
    for (const SondeHeapClass *level = class; level; level = level->referring_super)
        for (uint32_t i = 0; i < level->n_references; i++)
            refer(worker, sonde_hprof_number(end - level->references[i], id_size));
    if (G_UNLIKELY(class->referent || class->is_padded || class->is_loader || is_sized ||
                   class == worker->linker->stack_chunk))
        return link_rare_parts(worker, record, class, end);
    return class->instance_bytes;
}

static uint64_t link_class(Worker *worker)
{
    const SondeHeapClass *class = sonde_catalog_described(&worker->heap->catalog, worker->object);

    for (uint32_t i = 0; class && i < class->n_statics; i++)
        if (class->statics[i].type == SONDE_JAVA_OBJECT)
            refer(worker, class->statics[i].value);
    return class ? class->class_bytes : 0;
}

static inline void link_object(Worker *worker, const SondeHprofRecord *record)
{
    SondeHeap *heap = worker->heap;
    const SondeHeapClass *class;
    uint64_t bytes;

    if (record->kind == SONDE_RECORD_INSTANCE) {
        class = find_class(worker, record->class_id);
        bytes = link_instance(worker, record, class);
    } else if (record->kind == SONDE_RECORD_CLASS) {
        class = heap->catalog.class_class;
        bytes = link_class(worker);
    } else {
        bytes = sonde_array_bytes(&heap->layout, record->element_type, record->length);
        class = heap->catalog.primitive_arrays[record->element_type];
        if (!class) {
            class = find_class(worker, record->class_id);
            refer_to_all(worker, sonde_hprof_tell(&worker->cursor), record->length);
        }
    }
    if (!class->is_permanent)
        refer(worker, class->id);
    heap->class_of[worker->object] = class->number;
    heap->words[worker->object] = bytes / SONDE_WORD;
    worker->tallies[class->number].objects++;
    worker->tallies[class->number].shallow_bytes += bytes / SONDE_WORD * SONDE_WORD;
}

/* The search for dominators then finishes an object's neighbours in memory before it jumps away,
 * and can fetch the far ones meanwhile. */
static void put_far_edges_last(Worker *worker, const SondePiece *piece)
{
    const uint32_t *counts = worker->heap->graph.first.low;
    SondeObject *edges = worker->held;

    for (SondeObject from = piece->first; from - piece->first < piece->n; edges += counts[from++]) {
        if (counts[from] < 2 || counts[from] > FEW_EDGES)
            continue;
        for (uint32_t i = 0, n_near = 0; i < counts[from]; i++) {
            const SondeObject to = edges[i];
            edges[i] = edges[n_near];
            edges[n_near] = to;
            n_near += to - from + NEAR < 2 * NEAR;
        }
    }
}

static void append_piece(Worker *worker, const SondePiece *piece)
{
    Linker *linker = worker->linker;
    SondeGraph *graph = &worker->heap->graph;

    resolve_pending(worker);
    if (!worker->has_turn)
        put_far_edges_last(worker, piece);
    SondeObject *room = claim_room(worker);
    uint64_t sum = worker->first_edge;
    for (uint32_t i = 0; i < piece->n; i++) {
        uint32_t count = graph->first.low[piece->first + i];
        sonde_sums_set(&graph->first, piece->first + i, sum);
        sum += count;
    }
    for (size_t i = 0; i < worker->weak.n; i++)
        SONDE_APPEND(graph->weak, worker->weak.items[i]);
    worker->weak.n = 0;
    linker->changed |= worker->changed;

    sonde_lock(&linker->lock);
    linker->turn++;
    sonde_lock_wake_all(&linker->lock);
    sonde_unlock(&linker->lock);
    worker->has_turn = false;
    copy_held(worker, room);
}

static void link_piece(void *data, size_t job, void *scratch)
{
    Worker *worker = scratch;
    SondeHeap *heap = ((Linker *)data)->heap;
    const SondePiece *piece = &heap->pieces[job];
    SondeHprofCursor *cursor = &worker->cursor;

    if (!worker->linker) {
        worker->linker = data;
        worker->heap = heap;
        worker->tallies = g_new0(SondeTally, heap->catalog.classes.n);
        *cursor = sonde_hprof_cursor(heap->outline.fd, heap->outline.id_size, 0);
    }
    worker->job = job;
    worker->record_offset = piece->begin;
    for (worker->object = piece->first; worker->object - piece->first < piece->n;) {
        SondeHprofRecord record;
        if (sonde_hprof_tell(cursor) != worker->record_offset)
            sonde_hprof_skip(cursor, worker->record_offset - sonde_hprof_tell(cursor));
        if (sonde_hprof_next(cursor, piece->end, &record)) {
            worker->changed = true;
            break;
        }
        const uint64_t next_offset = sonde_hprof_tell(cursor) + record.body_bytes;
        if (record.kind >= SONDE_RECORD_CLASS) {
            if (worker->object % SONDE_CHECKPOINT == 0)
                heap->checkpoints[worker->object / SONDE_CHECKPOINT] = worker->record_offset;
            link_object(worker, &record);
            worker->object++;
        }
        worker->record_offset = next_offset;
    }
    append_piece(worker, piece);
}

static void end_worker(void *data, void *scratch)
{
    SondeHeap *heap = ((Linker *)data)->heap;
    Worker *worker = scratch;

    for (size_t i = 0; worker->tallies && i < heap->catalog.classes.n; i++) {
        SondeTally *sum = &heap->plain_tallies[heap->catalog.namesakes[i]];
        sum->objects += worker->tallies[i].objects;
        sum->shallow_bytes += worker->tallies[i].shallow_bytes;
    }
    sonde_fault_add(&heap->facts.dangling, worker->dangling);
    sonde_fault_add(&heap->facts.misfitting, worker->misfitting);
    g_free(worker->tallies);
    free(worker->weak.items);
    free(worker->cursor.buffer);
}

/* The least room that any instance of a padded class had is the size of them all. */
static void apply_gaps(SondeHeap *heap, const uint32_t *least_gaps)
{
    for (SondeObject object = 0; object < heap->graph.n; object++) {
        const uint32_t class = heap->class_of[object];
        if (G_LIKELY(!least_gaps[class]) || sonde_heap_described(heap, object))
            continue;
        heap->plain_tallies[heap->catalog.namesakes[class]].shallow_bytes +=
            least_gaps[class] - sonde_heap_shallow(heap, object);
        heap->words[object] = least_gaps[class] / SONDE_WORD;
    }
}

static bool allocate(SondeHeap *heap, GError **error)
{
    SondeStore *store = heap->store;
    const uint64_t n = heap->graph.n, n_classes = heap->catalog.classes.n;
    const uint64_t most_bytes = (heap->facts.census.most_edges + n_classes) * sizeof(SondeObject);

    return (heap->graph.first.low = sonde_store_alloc(store, (n + 1) * sizeof(uint32_t), error)) &&
           (heap->graph.edges = sonde_store_reserve(store, most_bytes, most_bytes / 2, error)) &&
           (heap->class_of = sonde_store_alloc(store, n * sizeof(uint32_t), error)) &&
           (heap->words = sonde_store_alloc(store, n * sizeof(uint32_t), error)) &&
           (heap->checkpoints =
                sonde_store_alloc(store, (n / SONDE_CHECKPOINT + 1) * sizeof(uint64_t), error)) &&
           (heap->plain_tallies = sonde_store_alloc(store, n_classes * sizeof(SondeTally), error));
}

bool sonde_heap_link(SondeHeap *heap, const SondeWatch *watch, GError **error)
{
    g_autofree uint32_t *least_gaps = g_new0(uint32_t, heap->catalog.classes.n);
    const SondeHeapClass *chunk = sonde_catalog_named(&heap->catalog, "jdk.internal.vm.StackChunk");
    Linker linker = {heap, nullptr, sonde_class_field(chunk, "size"), least_gaps};
    const SondeJobs jobs = {"Reading references", heap->n_pieces, link_piece, &linker,
                            sizeof(Worker),       end_worker};

    if (linker.stack_words && linker.stack_words->type == SONDE_JAVA_INT)
        linker.stack_chunk = chunk;
    if (!allocate(heap, error) || !sonde_parallel_run(&jobs, watch, error))
        return false;
    if (linker.changed)
        return sonde_refuse(error, "The dump changed while it was being read. Wait until it "
                                   "is whole, and open it again.");
    sonde_sums_set(&heap->graph.first, heap->graph.n, linker.n_edges);
    apply_gaps(heap, least_gaps);
    return true;
}
