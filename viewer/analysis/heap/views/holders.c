#include "holders.h"

#include "links.h"
#include "values.h"

#define SHOWN_AT_EACH_END 6
#define SAMPLES 48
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

static bool tells_much(const SondeHeap *heap, SondeObject holder, SondeObject target)
{
    const SondeHeapClass *described = sonde_heap_described(heap, holder);
    const SondeHeapClass *class = described ? described : sonde_heap_class(heap, holder);

    if (class->loader == target)
        return false;
    return described || (!class->element_type && !sonde_is_jdk_class(class) &&
                         class != sonde_heap_class(heap, target));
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

    g_autofree char *root = sonde_root_describe(reader, object);
    g_autofree char *thread = sonde_value_thread_name(reader, object);
    if (below != SONDE_NO_OBJECT && thread &&
        sonde_class_extends(sonde_heap_class(heap, object), "java.lang.Thread")) {
        g_autofree char *link = name_link(reader, object, below);
        return g_strdup_printf("%s of thread “%s”", link, thread);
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

    const uint64_t stride = total / SAMPLES + 1;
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
