/* holdings.c: what holds the objects that one line has made.
 *
 * A memory snapshot marks the objects that `alloc` was following, each with its stack. Without
 * those, the line's objects are known only by their class, size and number. */
#include <math.h>

#include <sonde/heap.h>

#include "common.h"
#include "holders.h"
#include "links.h"

#define SIZE_TOLERANCE 0.02
/* Among more than this multiple of a site's bytes, the samples could miss its objects. */
#define MOST_CROWD 10

typedef struct {
    unsigned n, winner, n_votes;
    SondeObject samples[SONDE_HOLDER_SAMPLES];
    char **holders; /* by sample */
} Poll;

static void free_holding(void *data)
{
    SondeHolding *holding = data;

    g_free(holding->holder);
    g_free(holding->path);
    g_strfreev(holding->all_holders);
    g_free(holding);
}

static size_t length_without_thread(const char *holder)
{
    const char *thread = strstr(holder, SONDE_OF_THREAD);

    return thread ? (size_t)(thread - holder) : strlen(holder);
}

/* The threads of a pool count as one holder. */
static bool are_one(const char *a, const char *b)
{
    const size_t length = length_without_thread(a);

    return length == length_without_thread(b) && strncmp(a, b, length) == 0;
}

static void count_votes(SondeReader *reader, Poll *poll)
{
    poll->holders = sonde_holder_piles(reader, poll->samples, poll->n);
    for (unsigned i = 0; i < poll->n; i++) {
        unsigned n_votes = 0;
        for (unsigned other = i; other < poll->n; other++)
            n_votes += are_one(poll->holders[i], poll->holders[other]);
        if (n_votes > poll->n_votes) {
            poll->n_votes = n_votes;
            poll->winner = i;
        }
    }
}

static char *name_root(SondeReader *reader, SondeObject object)
{
    while (reader->heap->holder_of[object] != SONDE_NO_OBJECT)
        object = reader->heap->holder_of[object];
    return sonde_holder_name(reader, object);
}

static void name_winner(SondeReader *reader, const Poll *poll, SondeHolding *holding)
{
    const char *winner = poll->holders[poll->winner];
    g_autoptr(GString) name = g_string_new(winner);
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    g_autofree char *root = name_root(reader, poll->samples[poll->winner]);

    g_strv_builder_add(all, root);
    for (unsigned i = 0; i < poll->n; i++) {
        if (!are_one(winner, poll->holders[i]))
            continue;
        g_strv_builder_add(all, poll->holders[i]);
        if (strcmp(winner, poll->holders[i]) != 0)
            g_string_printf(name, "%.*s of several threads", (int)length_without_thread(winner),
                            winner);
    }
    holding->holder =
        g_strconcat(name->str, 3 * poll->n_votes < 2 * poll->n ? " and others" : "", nullptr);
    holding->path = sonde_holder_path(reader, poll->samples[poll->winner]);
    holding->all_holders = g_strv_builder_end(all);
}

/* By the followed objects */

static char *key_of(const char *class_name, const char *allocator, const char *owner)
{
    return g_strjoin("\n", class_name, allocator, owner, nullptr);
}

static char *place_at(const SondeHprofNames *names, uint32_t trace, size_t depth)
{
    const SondeHprofFrame frame = sonde_hprof_trace_frame(names, trace, depth);
    g_autofree char *method = sonde_frame_method(&frame);

    return frame.line > 0 ? g_strdup_printf("%s:%d", method, frame.line) : g_strdup(method);
}

/* The number of the site, from 1, whose owner is nearest on the stack; or 0. The top frame comes
 * last, because it also stands for stacks that have no line of the application's. */
static unsigned site_of(const SondeHeap *heap, GHashTable *numbers,
                        const SondeHeapAllocation *allocation)
{
    const SondeHprofNames *names = heap->outline.names;
    const size_t depth = sonde_hprof_trace_depth(names, allocation->trace);
    g_autofree char *allocator = place_at(names, allocation->trace, 0);
    unsigned number = 0;

    for (size_t i = 1; !number && i <= depth; i++) {
        g_autofree char *owner = place_at(names, allocation->trace, i % depth);
        g_autofree char *key =
            key_of(sonde_heap_class(heap, allocation->object)->name, allocator, owner);
        number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key));
    }
    return number;
}

static bool is_held(const SondeHeap *heap, SondeObject object)
{
    return sonde_heap_scope_at(heap, heap->place_of[object]) <= SONDE_SCOPE_SOFT;
}

/* For each wanted site, the SondeHeapAllocation of each followed object that is held. */
static GPtrArray *sort_followed(const SondeHeap *heap, const GArray *sites, unsigned n_wanted)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    GPtrArray *followed = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);

    for (unsigned i = sites->len; i > 0; i--) {
        const SondeHeapSite *site = &g_array_index(sites, SondeHeapSite, i - 1);
        g_hash_table_insert(numbers, key_of(site->class_name, site->allocator, site->owner),
                            GUINT_TO_POINTER(i));
    }
    while (followed->len < n_wanted)
        g_ptr_array_add(followed, g_array_new(FALSE, FALSE, sizeof(SondeHeapAllocation)));
    for (size_t i = 0; i < heap->catalog.allocations.n; i++) {
        const SondeHeapAllocation *allocation = &heap->catalog.allocations.items[i];
        const unsigned number =
            is_held(heap, allocation->object) ? site_of(heap, numbers, allocation) : 0;
        if (number && number <= n_wanted)
            g_array_append_vals(followed->pdata[number - 1], allocation, 1);
    }
    return followed;
}

/* They were sampled by their bytes, so each counts the same. One that has yet to meet a collection
 * may only be in use. */
static void ask_followed(SondeReader *reader, const GArray *allocations, SondeHolding *holding)
{
    g_autofree SondeObject *items = g_new(SondeObject, allocations->len);
    size_t n_held = 0;

    for (unsigned i = 0; i < allocations->len; i++) {
        const SondeHeapAllocation *allocation = &g_array_index(allocations, SondeHeapAllocation, i);
        holding->oldest_ns = MAX(holding->oldest_ns, allocation->age_ns);
        if (allocation->collections)
            items[n_held++] = allocation->object;
    }

    Poll poll = {MIN(n_held, SONDE_HOLDER_SAMPLES)};
    for (unsigned i = 0; i < poll.n; i++)
        poll.samples[i] = items[i * n_held / poll.n];
    count_votes(reader, &poll);
    if (poll.n)
        name_winner(reader, &poll, holding);
    holding->n_followed = sonde_heap_is_partial(reader->heap) ? 0 : allocations->len;
    g_strfreev(poll.holders);
}

/* By size and number */

/* The strongly reachable instances of a class. */
typedef struct {
    uint32_t namesake;
    double size; /* or 0 for any */
} Likeness;

static uint64_t bytes_if_alike(const SondeHeap *heap, uint32_t place, Likeness likeness)
{
    const SondeObject object = heap->tree.order[place];
    if (heap->catalog.namesakes[heap->class_of[object]] != likeness.namesake)
        return 0;

    const uint64_t bytes = sonde_heap_shallow(heap, object);
    return !likeness.size || fabs((double)bytes - likeness.size) <= SIZE_TOLERANCE * likeness.size
               ? bytes
               : 0;
}

static uint64_t total_alike(const SondeHeap *heap, Likeness likeness)
{
    const SondePlaces strong = sonde_heap_scope(heap, SONDE_SCOPE_STRONG);
    uint64_t total = 0;

    for (uint32_t place = 0; place < strong.end; place++)
        total += bytes_if_alike(heap, place, likeness);
    return total;
}

/* Spreads the samples evenly over the bytes. */
static Poll sample_alike(const SondeHeap *heap, Likeness likeness, uint64_t total)
{
    const SondePlaces strong = sonde_heap_scope(heap, SONDE_SCOPE_STRONG);
    Poll poll = {};
    uint64_t sum = 0;

    for (uint32_t place = 0; place < strong.end; place++) {
        sum += bytes_if_alike(heap, place, likeness);
        while (poll.n < SONDE_HOLDER_SAMPLES &&
               (double)sum > (poll.n + 0.5) * (double)total / SONDE_HOLDER_SAMPLES)
            poll.samples[poll.n++] = heap->tree.order[place];
    }
    return poll;
}

/* Names a holder only if all the others together have no room for half of the site's objects. */
static void ask_alike(SondeReader *reader, const SondeHeapSite *site, SondeHolding *holding)
{
    const SondeHeap *heap = reader->heap;
    const SondeHeapClass *class = sonde_catalog_named(&heap->catalog, site->class_name);
    if (!class || site->bytes <= 0 || site->objects <= 0)
        return;

    const double bytes = (double)site->bytes;
    Likeness likeness = {heap->catalog.namesakes[class->number], bytes / (double)site->objects};
    uint64_t total = total_alike(heap, likeness);
    if ((double)total < bytes / 2) {
        likeness.size = 0;
        total = total_alike(heap, likeness);
    }
    if ((double)total < bytes / 2 || (double)total > MOST_CROWD * bytes)
        return;

    Poll poll = sample_alike(heap, likeness, total);
    count_votes(reader, &poll);
    const double held = (double)total * poll.n_votes / poll.n;
    if (held >= bytes / 2 && (double)total - held < bytes / 2)
        name_winner(reader, &poll, holding);
    g_strfreev(poll.holders);
}

GPtrArray *sonde_heap_holders(SondeProfile *profile, const SondeQuery *query, const GArray *sites,
                              unsigned n_wanted, GCancellable *cancel, GError **error)
{
    const SondeHeap *heap = sonde_profile_heap(profile, query, SONDE_NEED_PATHS, cancel, error);
    if (!heap)
        return nullptr;

    g_autoptr(GPtrArray) followed = sort_followed(heap, sites, n_wanted);
    GPtrArray *holdings = g_ptr_array_new_with_free_func(free_holding);
    SondeReader reader = sonde_reader(heap);

    for (unsigned i = 0; i < n_wanted; i++) {
        SondeHolding *holding = g_new0(SondeHolding, 1);
        if (heap->catalog.allocations.n)
            ask_followed(&reader, followed->pdata[i], holding);
        else
            ask_alike(&reader, &g_array_index(sites, SondeHeapSite, i), holding);
        g_ptr_array_add(holdings, holding);
    }
    sonde_reader_clear(&reader);
    return holdings;
}
