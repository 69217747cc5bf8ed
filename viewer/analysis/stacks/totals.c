/* totals.c: a call tree summed up by site, and split by thread. */
#include "builder.h"
#include "selection.h"

typedef struct {
    uint32_t node;
    bool weighed;
    SondeCost cost;
} Charge;

SondeCallNode *sonde_stacks_by_site(const SondeStacks *stacks)
{
    SondeCallNode *sums = g_new0(SondeCallNode, stacks->n_sites);
    g_autofree int64_t *heaviest = g_new0(int64_t, stacks->n_sites);

    /* A sum's `end` is that of the site's last node that was not within another of its nodes. */
    for (uint32_t id = 1; id < stacks->tree.n_nodes; id++) {
        const SondeCallNode *node = &stacks->tree.nodes[id];
        SondeCallNode *sum = &sums[node->site];

        sum->site = node->site;
        sum->weighed |= node->weighed;
        sonde_cost_add(&sum->own, node->own);
        if (id >= sum->end) {
            sonde_cost_add(&sum->total, node->total);
            sum->end = node->end;
        }
        if (stacks->exact_counts)
            sum->total.count = sum->own.count;
        if (node->total.weight >= heaviest[node->site]) {
            heaviest[node->site] = node->total.weight;
            sum->kind = node->kind;
        }
    }
    return sums;
}

const char *sonde_thread_name(const SondeDictionary *dictionary, uint32_t thread)
{
    const char *name = dictionary->threads.items[thread].name;
    return name && *name ? name : "[unknown thread]";
}

static void clear_share(void *share)
{
    g_array_unref(((SondeThreadShare *)share)->charges);
}

static int compare_shares(const void *left, const void *right)
{
    const SondeThreadShare *a = left, *b = right;

    if (a->total.weight != b->total.weight)
        return a->total.weight > b->total.weight ? -1 : 1;
    if (a->total.count != b->total.count)
        return a->total.count > b->total.count ? -1 : 1;
    return strcmp(a->name, b->name);
}

/* Returns the share's index plus 1. */
static unsigned share_named(GArray *shares, GHashTable *places, const char *name)
{
    unsigned place = GPOINTER_TO_UINT(g_hash_table_lookup(places, name));
    if (place)
        return place;

    SondeThreadShare share = {name, .charges = g_array_new(FALSE, FALSE, sizeof(Charge))};
    g_array_append_val(shares, share);
    g_hash_table_insert(places, (char *)name, GUINT_TO_POINTER(shares->len));
    return shares->len;
}

GArray *sonde_stacks_by_thread(const SondeStacks *stacks, SondeProfile *profile)
{
    const SondeDictionary *dictionary = sonde_profile_dictionary(profile);
    GArray *shares = g_array_new(FALSE, FALSE, sizeof(SondeThreadShare));
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree unsigned *places = g_new0(unsigned, dictionary->threads.n);
    size_t n;
    const SondeSample *samples = sonde_profile_samples(profile, stacks->measure, &n);

    g_array_set_clear_func(shares, clear_share);
    for (const SondeSample *sample = samples; sample < samples + n; sample++) {
        Charge charge = {.weighed = sonde_selection_weighs(stacks->selection, sample)};
        charge.node = sonde_stacks_node_of(stacks, sample, &charge.cost);
        if (charge.node == SONDE_NO_NODE)
            continue;

        unsigned *place = &places[sample->thread];
        if (!*place)
            *place = share_named(shares, by_name, sonde_thread_name(dictionary, sample->thread));
        SondeThreadShare *share = &g_array_index(shares, SondeThreadShare, *place - 1);
        sonde_cost_add(&share->total, charge.cost);
        share->weighed |= charge.weighed;
        g_array_append_val(share->charges, charge);
    }
    g_array_sort(shares, compare_shares);
    return shares;
}

/* Copies a node of the whole tree, after those of its callers that have no copy yet. */
static uint32_t copy_path(SondeTreeBuilder *builder, SondeIndex *copies, const SondeCallNode *nodes,
                          uint32_t id, GArray *path)
{
    uint32_t copy = 0;

    for (g_array_set_size(path, 0); id && !(copy = sonde_index_get(copies, id));
         id = nodes[id].parent)
        g_array_append_val(path, id);
    for (unsigned i = path->len; i-- > 0;) {
        id = g_array_index(path, uint32_t, i);
        copy = sonde_builder_child(builder, copy, nodes[id].site);
        sonde_builder_node(builder, copy)->kind = nodes[id].kind;
        sonde_index_set(copies, id, copy);
    }
    return copy;
}

SondeCallTree sonde_stacks_tree_of(const SondeStacks *stacks, const SondeThreadShare *share)
{
    SondeTreeBuilder builder = sonde_builder_start();
    g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    SondeIndex copies = {0};

    for (unsigned i = 0; i < share->charges->len; i++) {
        const Charge *charge = &g_array_index(share->charges, Charge, i);
        uint32_t copy = copy_path(&builder, &copies, stacks->tree.nodes, charge->node, path);
        SondeCallNode *node = sonde_builder_node(&builder, copy);

        sonde_cost_add(&node->own, charge->cost);
        node->weighed |= charge->weighed;
    }
    sonde_index_clear(&copies);
    return sonde_builder_finish(&builder, stacks->exact_counts, NULL);
}
