/* suspects.c: what probably leaks, judging by one heap. */
#include "holders.h"
#include "selection.h"

#define LEAST_SHARE 10        /* percent of the strongly reachable bytes */
#define LEAST_BYTES (2 << 20) /* an empty JVM's own tables are no suspects */
#define STATIC_SHARE 5        /* percent of what its class holds, for a static to be listed */
#define PASSED_ON_SHARE 70    /* percent that its big children must hold for a look further down */

typedef struct {
    const SondeHeap *heap;
    SondeReader reader;
    uint64_t total_bytes, least_bytes;
    GPtrArray *suspects;
    GHashTable *stale_loaders; /* to their numbers, from 1 */
} Detective;

static void free_suspect(void *data)
{
    SondeSuspect *suspect = data;
    if (!suspect)
        return;

    g_free(suspect->class_name);
    g_free(suspect->holder);
    g_free(suspect->path);
    g_free(suspect->verdict);
    g_free(suspect);
}

static SondeSuspect *new_suspect(Detective *detective, SondeObject object, const char *class_name,
                                 uint64_t objects, uint64_t bytes)
{
    SondeSuspect *suspect = g_new(SondeSuspect, 1);

    *suspect =
        (SondeSuspect){g_strdup(class_name), sonde_reader_record(&detective->reader, object)->id,
                       (int64_t)bytes, (int64_t)objects};
    suspect->holder = sonde_holder_name(&detective->reader, object);
    suspect->path = sonde_holder_path(&detective->reader, object);
    g_ptr_array_add(detective->suspects, suspect);
    return suspect;
}

/* "12.5 MB (91% of the heap)". */
static char *weigh(const Detective *detective, const SondeSuspect *suspect)
{
    g_autofree char *size =
        sonde_cell_format(SONDE_COLUMN_BYTES, (SondeCell){.number = suspect->bytes});

    return g_strdup_printf("%s (%.0f%% of the heap)", size,
                           100.0 * (double)suspect->bytes / (double)detective->total_bytes);
}

static char *count(const SondeSuspect *suspect)
{
    g_autofree char *n =
        sonde_cell_format(SONDE_COLUMN_COUNT, (SondeCell){.number = suspect->objects});

    return g_strdup_printf("%s instance%s of %s", n, suspect->objects == 1 ? "" : "s",
                           suspect->class_name);
}

/* Tomcat's loader keeps its state: an enum from version 7, and a flag up to 8.0. */
static bool is_stopped(SondeReader *reader, SondeObject loader)
{
    const SondeHeap *heap = reader->heap;
    const SondeHeapClass *class = sonde_heap_class(heap, loader);
    if (!sonde_class_extends(class, "org.apache.catalina.loader.WebappClassLoaderBase") &&
        !sonde_class_extends(class, "org.apache.catalina.loader.WebappClassLoader"))
        return false;

    const SondeObject state = sonde_reader_follow(reader, loader, "state");
    if (state == SONDE_NO_OBJECT)
        return sonde_class_field(class, "started") && !heap->layout.redacted &&
               !sonde_reader_number(reader, loader, "started");

    const SondeHeapField *end = sonde_class_static(sonde_heap_class(heap, state), "DESTROYED");
    return end && sonde_ids_find(&heap->ids, end->value) == state;
}

static uint32_t stale_number(const Detective *detective, SondeObject loader)
{
    return GPOINTER_TO_UINT(
        g_hash_table_lookup(detective->stale_loaders, GUINT_TO_POINTER(loader)));
}

static uint32_t number_of_its_loader(const void *data, SondeObject object)
{
    const Detective *detective = data;

    return stale_number(detective, sonde_loader_of(detective->heap, object));
}

static bool is_stale(const Detective *detective, SondeObject object)
{
    return number_of_its_loader(detective, object) != 0;
}

/* A loader's classes and their instances are held from many places, so it dominates few of them.
 * Returns a tally for each stale loader's number. */
static SondeTally *tally_stale(const Detective *detective)
{
    const SondeHeap *heap = detective->heap;
    const uint32_t n = g_hash_table_size(detective->stale_loaders) + 1;
    g_autofree uint32_t *numbers = g_new(uint32_t, heap->catalog.classes.n);
    SondeTally *tallies = g_new0(SondeTally, n);

    for (size_t i = 0; i < heap->catalog.classes.n; i++)
        numbers[i] = stale_number(detective, heap->catalog.classes.items[i]->loader);
    sonde_heap_tally(heap, sonde_heap_scope(heap, SONDE_SCOPE_STRONG),
                     &(SondeGrouping){numbers, n, number_of_its_loader, detective}, tallies);
    return tallies;
}

static void suspect_loader(Detective *detective, SondeObject loader, uint64_t tallied_bytes)
{
    const SondeHeap *heap = detective->heap;
    const uint64_t bytes = MAX(tallied_bytes, sonde_heap_retained_at(heap, heap->place_of[loader]));
    SondeSuspect *suspect =
        new_suspect(detective, loader, sonde_heap_class(heap, loader)->name, 1, bytes);
    g_autofree char *weight = weigh(detective, suspect);

    suspect->is_stale_loader = true;
    suspect->verdict = g_strdup_printf(
        "The class loader of a web application that Tomcat has stopped is still held by %s. It "
        "keeps all its classes and %s alive, and each redeploy may add another.",
        suspect->holder, weight);
}

static void suspect_loaders(Detective *detective)
{
    const SondeHeap *heap = detective->heap;
    const SondePlaces strong = sonde_heap_scope(heap, SONDE_SCOPE_STRONG);
    g_autoptr(GArray) loaders = g_array_new(FALSE, FALSE, sizeof(SondeObject));

    for (SondeObject object = 0; object < heap->graph.n; object++) {
        if (!sonde_heap_class(heap, object)->is_loader || heap->place_of[object] >= strong.end ||
            !is_stopped(&detective->reader, object))
            continue;
        g_array_append_val(loaders, object);
        g_hash_table_insert(detective->stale_loaders, GUINT_TO_POINTER(object),
                            GUINT_TO_POINTER(loaders->len));
    }

    g_autofree SondeTally *tallies = loaders->len ? tally_stale(detective) : nullptr;
    for (unsigned i = 0; i < loaders->len; i++)
        suspect_loader(detective, g_array_index(loaders, SondeObject, i),
                       tallies[i + 1].retained_bytes);
}

/* A collection's own nodes and arrays say little about what it is for. */
static uint64_t how_telling(const SondeHeapClass *class, SondeTally tally)
{
    if (tally.objects < 2)
        return 0;
    if (class->element_type == SONDE_JAVA_OBJECT || g_str_has_prefix(class->name, "java.util."))
        return tally.shallow_bytes / 8;
    return sonde_is_jdk_class(class) ? tally.retained_bytes / 3 : tally.retained_bytes;
}

/* The class that tells most about what a tree holds. */
static uint32_t find_content(const SondeHeap *heap, uint32_t place, SondeTally *found)
{
    const SondeCatalog *catalog = &heap->catalog;
    g_autofree SondeTally *tallies = g_new0(SondeTally, catalog->classes.n);
    uint32_t best = catalog->namesakes[heap->class_of[heap->tree.order[place]]];
    uint64_t best_score = sonde_heap_shallow(heap, heap->tree.order[place]) / 8;

    sonde_heap_tally(heap, (SondePlaces){place, place + heap->tree.span[place]},
                     &(SondeGrouping){catalog->namesakes, catalog->classes.n}, tallies);
    for (uint32_t i = 0; i < catalog->classes.n; i++) {
        const uint64_t score = how_telling(catalog->classes.items[i], tallies[i]);
        if (score > best_score) {
            best = i;
            best_score = score;
        }
    }
    *found = tallies[best];
    return best;
}

static void suspect_object(Detective *detective, uint32_t place)
{
    const SondeHeap *heap = detective->heap;
    SondeTally tally;
    const SondeHeapClass *class = heap->catalog.classes.items[find_content(heap, place, &tally)];
    SondeSuspect *suspect = new_suspect(detective, heap->tree.order[place], class->name,
                                        tally.objects, sonde_heap_retained_at(heap, place));
    g_autofree char *weight = weigh(detective, suspect), *instances = count(suspect);

    suspect->verdict = g_strdup_printf("%s holds %s, with %s.", suspect->holder, weight, instances);
}

/* Adds the children that retain at least so much to `open`, if they have most of the weight. */
static bool pass_on(const SondeHeap *heap, uint32_t place, uint64_t least_bytes, GArray *open)
{
    const SondePlaces below = sonde_heap_below(heap, place);
    const uint32_t kind = sonde_heap_kind(heap, heap->tree.order[place]), n_others = open->len;
    uint64_t passed_on = 0;

    for (uint32_t child = below.begin; child < below.end; child += heap->tree.span[child]) {
        const uint64_t bytes = sonde_heap_retained_at(heap, child);
        if (bytes >= least_bytes && sonde_heap_kind(heap, heap->tree.order[child]) != kind) {
            g_array_append_val(open, child);
            passed_on += bytes;
        }
    }
    if (passed_on < sonde_heap_retained_at(heap, place) / 100 * PASSED_ON_SHARE ||
        (open->len > n_others + 1 && sonde_heap_class(heap, heap->tree.order[place])->element_type))
        g_array_set_size(open, n_others);
    return open->len > n_others;
}

/* Goes down while the weight passes on to a few big objects, to where it spreads over many. */
static void follow_weight(Detective *detective, uint32_t top)
{
    const SondeHeap *heap = detective->heap;
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof top);

    for (g_array_append_val(open, top); open->len;) {
        const uint32_t place = g_array_index(open, uint32_t, open->len - 1);
        const SondeObject object = heap->tree.order[place];
        const uint64_t least_static =
            MAX(sonde_heap_retained_at(heap, place) / 100 * STATIC_SHARE, LEAST_BYTES);

        g_array_set_size(open, open->len - 1);
        if (is_stale(detective, object) || pass_on(heap, place, detective->least_bytes, open))
            continue;
        /* A class is no collection: its statics have little to do with each other. */
        if (!sonde_heap_described(heap, object) || !pass_on(heap, place, least_static, open))
            suspect_object(detective, place);
    }
}

static GArray *list_instances(const SondeHeap *heap, uint32_t namesake, uint64_t below_bytes)
{
    const SondePlaces strong = sonde_heap_scope(heap, SONDE_SCOPE_STRONG);
    GArray *objects = g_array_new(FALSE, FALSE, sizeof(SondeObject));

    for (uint32_t place = 0; place < strong.end; place += heap->tree.span[place])
        if (heap->catalog.namesakes[heap->class_of[heap->tree.order[place]]] == namesake &&
            sonde_heap_retained_at(heap, place) < below_bytes)
            g_array_append_val(objects, heap->tree.order[place]);
    return objects;
}

/* Of the instances at the top of the tree that are too small to be suspects by themselves. */
static void suspect_class(Detective *detective, uint32_t namesake, uint64_t bytes)
{
    g_autoptr(GArray) objects = list_instances(detective->heap, namesake, detective->least_bytes);
    SondeSuspect *suspect =
        new_suspect(detective, sonde_holder_typical(&detective->reader, objects),
                    detective->heap->catalog.classes.items[namesake]->name, objects->len, bytes);
    g_autofree char *weight = weigh(detective, suspect), *instances = count(suspect);

    suspect->verdict =
        g_strdup_printf("%s retain%s %s. Most of that is reached through %s.", instances,
                        objects->len == 1 ? "s" : "", weight, suspect->holder);
}

static void suspect_tops(Detective *detective)
{
    const SondeHeap *heap = detective->heap;
    const SondePlaces strong = sonde_heap_scope(heap, SONDE_SCOPE_STRONG);
    g_autofree uint64_t *scattered = g_new0(uint64_t, heap->catalog.classes.n);

    for (uint32_t place = 0; place < strong.end; place += heap->tree.span[place]) {
        const SondeObject object = heap->tree.order[place];
        const uint64_t bytes = sonde_heap_retained_at(heap, place);
        if (bytes >= detective->least_bytes)
            follow_weight(detective, place);
        else if (sonde_heap_class(heap, object) != heap->catalog.class_class)
            scattered[heap->catalog.namesakes[heap->class_of[object]]] += bytes;
    }
    for (uint32_t i = 0; i < heap->catalog.classes.n; i++)
        if (scattered[i] >= detective->least_bytes)
            suspect_class(detective, i, scattered[i]);
}

static int largest_first(const void *left, const void *right)
{
    const SondeSuspect *a = *(SondeSuspect *const *)left, *b = *(SondeSuspect *const *)right;

    return (a->bytes < b->bytes) - (a->bytes > b->bytes);
}

static Detective hire(const SondeHeap *heap)
{
    const uint64_t total =
        sonde_heap_bytes_between(heap, 0, sonde_heap_scope(heap, SONDE_SCOPE_STRONG).end);

    return (Detective){heap,
                       sonde_reader(heap),
                       total,
                       MAX(total / 100 * LEAST_SHARE, LEAST_BYTES),
                       g_ptr_array_new_with_free_func(free_suspect),
                       g_hash_table_new(nullptr, nullptr)};
}

static GPtrArray *dismiss(Detective *detective)
{
    sonde_reader_clear(&detective->reader);
    g_hash_table_unref(detective->stale_loaders);
    return detective->suspects;
}

GPtrArray *sonde_heap_suspects(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                               GError **error)
{
    const SondeHeap *heap = sonde_profile_heap(profile, query, SONDE_NEED_PATHS, cancel, error);
    if (!heap)
        return nullptr;

    Detective detective = hire(heap);
    suspect_loaders(&detective);
    suspect_tops(&detective);
    g_ptr_array_sort(detective.suspects, largest_first);
    return dismiss(&detective);
}
