/* totals.c: a call tree summed up by site, and split by thread. */
#include "builder.h"
#include "radix.h"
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

/* Leaves one charge for each node that costs something, in the order of the nodes. */
static void sort_charges(SondeThreadShare *share)
{
    g_autoptr(GArray) unsorted = share->charges;
    g_autofree SondeKeyed *order = g_new(SondeKeyed, unsorted->len);
    Charge *last = nullptr;

    for (unsigned i = 0; i < unsorted->len; i++) {
        Charge *charge = &g_array_index(unsorted, Charge, i);
        order[i] = (SondeKeyed){charge->node, {charge}};
    }
    sonde_radix_sort(order, unsorted->len);
    share->charges = g_array_new(FALSE, FALSE, sizeof(Charge));
    for (unsigned i = 0; i < unsorted->len; i++) {
        Charge *charge = order[i].pointer;
        if (last && last->node == charge->node) {
            sonde_cost_add(&last->cost, charge->cost);
            last->weighed |= charge->weighed;
        } else {
            last = charge;
        }
        if ((i + 1 == unsorted->len || order[i + 1].key != last->node) &&
            (last->cost.weight || last->cost.count))
            g_array_append_vals(share->charges, last, 1);
    }
    share->is_sorted = true;
}

static const Charge *first_charge_after(const GArray *charges, uint32_t id)
{
    size_t low = 0, high = charges->len;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (g_array_index(charges, Charge, middle).node <= id)
            low = middle + 1;
        else
            high = middle;
    }
    return (const Charge *)charges->data + low;
}

static void charge_subtree(SondeSharedNode *top, const Charge *charge, bool exact_counts)
{
    const bool is_own = charge->node == top->id;

    if (is_own)
        top->node.own = charge->cost;
    top->has_children |= !is_own;
    top->node.weighed |= charge->weighed;
    sonde_cost_add(&top->node.total, (SondeCost){charge->cost.weight,
                                                 is_own || !exact_counts ? charge->cost.count : 0});
}

/* A subtree's nodes follow each other, and so do its charges. */
GArray *sonde_stacks_children_in(const SondeStacks *stacks, SondeThreadShare *share, uint32_t id)
{
    const SondeCallNode *nodes = stacks->tree.nodes;
    GArray *children = g_array_new(FALSE, FALSE, sizeof(SondeSharedNode));

    if (!share->is_sorted)
        sort_charges(share);
    if (!share->charges->len)
        return children;

    const Charge *charge = first_charge_after(share->charges, id);
    const Charge *end = first_charge_after(share->charges, nodes[id].end - 1);
    for (uint32_t child = id + 1; charge < end; child = nodes[child].end) {
        if (charge->node >= nodes[child].end)
            continue;
        SondeSharedNode top = {child, {.site = nodes[child].site, .kind = nodes[child].kind}};
        for (; charge < end && charge->node < nodes[child].end; charge++)
            charge_subtree(&top, charge, stacks->exact_counts);
        g_array_append_val(children, top);
    }
    return children;
}

SondeCallTree sonde_stacks_tree_of(const SondeStacks *stacks, SondeThreadShare *share)
{
    SondeTreeBuilder builder = sonde_builder_start();
    g_autoptr(GArray) originals = g_array_new(FALSE, TRUE, sizeof(uint32_t)); /* by copy */

    g_array_set_size(originals, 1);
    for (uint32_t copy = 0; copy < originals->len; copy++) {
        g_autoptr(GArray) children =
            sonde_stacks_children_in(stacks, share, g_array_index(originals, uint32_t, copy));
        for (unsigned i = 0; i < children->len; i++) {
            SondeSharedNode *child = &g_array_index(children, SondeSharedNode, i);
            child->node.parent = copy;
            g_array_append_val(builder.nodes, child->node);
            g_array_append_val(originals, child->id);
        }
    }
    return sonde_builder_finish(&builder, stacks->exact_counts, nullptr);
}
