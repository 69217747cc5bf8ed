#include "holders.h"

#include "links.h"
#include "values.h"

#define SHOWN_AT_EACH_END 6
#define PILE_SHARE 8 /* a pile has one in so many of the samples */
#define LEAST_PILE 3u
#define MOST_STEPS 100000 /* to a holder, for one of the samples */

bool sonde_is_jdk_class(const SondeHeapClass *class)
{
    return g_str_has_prefix(class->name, "java.") || g_str_has_prefix(class->name, "jdk.") ||
           g_str_has_prefix(class->name, "sun.") || class->element_type > SONDE_JAVA_OBJECT;
}

/* "com.shop.Cart.items", for a static too. */
static char *name_link(SondeReader *reader, SondeObject holder, SondeObject object)
{
    const SondeHeapClass *described = sonde_heap_described(reader->heap, holder);
    const SondeHeapClass *class = described ? described : sonde_heap_class(reader->heap, holder);
    const SondeMember link = class->element_type && !described
                                 ? (SondeMember){}
                                 : sonde_link_find(reader, holder, object);

    return link.name ? g_strconcat(class->name, ".", link.name, nullptr) : g_strdup(class->name);
}

/* A lambda's fields have no names, and a map's own are those of its table. */
static bool has_telling_fields(const SondeHeapClass *class)
{
    return !class->element_type && !sonde_is_jdk_class(class) && !strstr(class->name, "$$Lambda") &&
           !sonde_class_extends(class, "java.util.AbstractMap") &&
           !sonde_class_extends(class, "java.util.AbstractCollection");
}

static bool tells_much(const SondeHeap *heap, SondeObject holder, SondeObject target)
{
    const SondeHeapClass *described = sonde_heap_described(heap, holder);
    const SondeHeapClass *class = described ? described : sonde_heap_class(heap, holder);

    if (class->loader == target)
        return false;
    return described || (has_telling_fields(class) && class != sonde_heap_class(heap, target));
}

static char *find_holder(SondeReader *reader, SondeObject target, uint64_t most_steps)
{
    const SondeHeap *heap = reader->heap;
    SondeObject object = target, below = SONDE_NO_OBJECT;

    for (SondeObject holder; (holder = heap->holder_of[object]) != SONDE_NO_OBJECT;
         object = holder) {
        if (tells_much(heap, holder, target) || !most_steps--)
            return name_link(reader, holder, object);
        below = object;
    }

    const SondeHeapClass *described = sonde_heap_described(heap, object);
    if (described && described->is_permanent)
        return g_strconcat("static fields of ", described->name, nullptr);

    g_autofree char *root = sonde_root_describe(reader, object);
    g_autofree char *thread = sonde_value_thread_name(reader, object);
    if (below != SONDE_NO_OBJECT && thread &&
        sonde_class_extends(sonde_heap_class(heap, object), "java.lang.Thread")) {
        g_autofree char *link = name_link(reader, object, below);
        return g_strdup_printf("%s" SONDE_OF_THREAD "%s”", link, thread);
    }
    return root ? g_steal_pointer(&root) : g_strdup("no root");
}

char *sonde_holder_name(SondeReader *reader, SondeObject object)
{
    return find_holder(reader, object, UINT64_MAX);
}

char *sonde_holder_path(SondeReader *reader, SondeObject object)
{
    const SondeHeap *heap = reader->heap;
    g_autoptr(GArray) path = sonde_path_to(heap, object);
    const SondeObject *steps = &g_array_index(path, SondeObject, 0);
    g_autofree char *root =
        sonde_heap_described(heap, *steps) ? nullptr : sonde_root_describe(reader, *steps);
    GString *text = g_string_new(nullptr);

    if (root)
        g_string_printf(text, "%s: ", root);
    for (size_t i = 0; i + 1 < path->len; i++) {
        if (i == SHOWN_AT_EACH_END && path->len - i > SHOWN_AT_EACH_END + 1) {
            g_string_append_printf(text, "… %zu more → ", path->len - i - SHOWN_AT_EACH_END);
            i = path->len - SHOWN_AT_EACH_END;
        }
        g_autofree char *link = name_link(reader, steps[i], steps[i + 1]);
        g_string_append_printf(text, "%s → ", link);
    }
    const SondeHeapClass *described = sonde_heap_described(heap, object);
    g_string_append_printf(text, "%s%s", described ? "class " : "",
                           (described ? described : sonde_heap_class(heap, object))->name);
    return g_string_free(text, FALSE);
}

/* Samples are spread evenly over the bytes, so each stands for as many. */
SondeObject sonde_holder_typical(SondeReader *reader, const GArray *objects)
{
    g_autoptr(GHashTable) votes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    SondeObject winner = g_array_index(objects, SondeObject, 0);
    uint64_t total = 0, sum = 0, most_votes = 0;

    for (unsigned i = 0; i < objects->len; i++)
        total += sonde_heap_shallow(reader->heap, g_array_index(objects, SondeObject, i));

    const uint64_t stride = total / SONDE_HOLDER_SAMPLES + 1;
    for (unsigned i = 0; i < objects->len; i++) {
        const SondeObject object = g_array_index(objects, SondeObject, i);
        const uint64_t before = sum;
        sum += sonde_heap_shallow(reader->heap, object);
        if (sum / stride == before / stride)
            continue;

        char *holder = find_holder(reader, object, MOST_STEPS);
        const size_t n =
            GPOINTER_TO_SIZE(g_hash_table_lookup(votes, holder)) + sum / stride - before / stride;
        g_hash_table_replace(votes, holder, GSIZE_TO_POINTER(n));
        if (n > most_votes) {
            most_votes = n;
            winner = object;
        }
    }
    return winner;
}

static unsigned count_at(GHashTable *counts, SondeObject object)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(counts, GUINT_TO_POINTER(object)));
}

/* Counts the paths that lead through each object, up to `enough`. */
static void count_path(const SondeHeap *heap, GHashTable *counts, SondeObject object,
                       unsigned enough)
{
    for (unsigned steps = 0, n;
         object != SONDE_NO_OBJECT && steps < MOST_STEPS && (n = count_at(counts, object)) < enough;
         object = heap->holder_of[object], steps++)
        g_hash_table_insert(counts, GUINT_TO_POINTER(object), GUINT_TO_POINTER(n + 1));
}

/* Where the object's path meets enough others; the object itself if it does not. A class or a root
 * is named by its field, so there it is the step before. */
static SondeObject find_pile(const SondeHeap *heap, GHashTable *counts, SondeObject object,
                             unsigned enough)
{
    SondeObject below = object;

    for (unsigned steps = 0; heap->holder_of[below] != SONDE_NO_OBJECT && steps < MOST_STEPS;
         steps++) {
        const SondeObject step = heap->holder_of[below];
        if (count_at(counts, step) >= enough)
            return sonde_heap_described(heap, step) || heap->holder_of[step] == SONDE_NO_OBJECT
                       ? below
                       : step;
        below = step;
    }
    return object;
}

char **sonde_holder_piles(SondeReader *reader, const SondeObject *samples, unsigned n)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(nullptr, nullptr);
    g_autofree SondeObject *piles = g_new(SondeObject, n);
    const unsigned enough = MAX(n / PILE_SHARE, LEAST_PILE);
    char **names = g_new0(char *, n + 1);

    for (unsigned i = 0; i < n; i++)
        count_path(reader->heap, counts, samples[i], enough);
    for (unsigned i = 0; i < n; i++) {
        unsigned same = 0;
        piles[i] = find_pile(reader->heap, counts, samples[i], enough);
        while (piles[same] != piles[i])
            same++;
        names[i] = same < i ? g_strdup(names[same]) : sonde_holder_name(reader, piles[i]);
    }
    return names;
}
