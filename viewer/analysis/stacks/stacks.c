/* The dictionary's stacks already form a tree, so each is looked at once however many samples it
 * has: costs are summed by stack, and each stack's node follows from its caller's. */
#include <sonde/stacks.h>

#include "builder.h"
#include "filter.h"
#include "rows.h"
#include "selection.h"

#define NO_STACK "[no stack]"

typedef struct {
    SondeCost own;
    int64_t total_weight;
    bool used, weighed;
    SondeFilterState state;
} Tally;

typedef struct {
    SondeStacks *stacks;
    const SondeDictionary *dictionary;
    SondeFilter *filter;
    bool stable_names, merge_overloads;
    Tally *tallies;         /* by stack */
    uint32_t *frame_sites;  /* by frame; 0 until needed */
    uint32_t *method_sites; /* by method: the site of its line 0 */
    GArray *sites;
    GHashTable *named_sites; /* name and signature to site */
    SondeIndex line_sites;
    SondeTreeBuilder builder;
} Merge;

static uint32_t add_site(Merge *merge, SondeSite site)
{
    g_array_append_val(merge->sites, site);
    return merge->sites->len - 1;
}

static uint32_t site_of_method(Merge *merge, uint32_t id)
{
    if (merge->method_sites[id])
        return merge->method_sites[id];

    const SondeMethod *method = &merge->dictionary->methods.items[id];
    SondeSite site = {id ? method->full_name : NO_STACK,
                      merge->merge_overloads
                          ? nullptr
                          : sonde_string_or_null(merge->dictionary, method->signature),
                      sonde_string_or_null(merge->dictionary, method->file), id};
    g_autofree char *stable = merge->stable_names ? sonde_stable_name(site.name) : nullptr;
    if (stable)
        site.name = g_string_chunk_insert(merge->stacks->selection->names, stable);

    g_autofree char *key = g_strconcat(site.name, "\x1f", site.signature, nullptr);
    uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(merge->named_sites, key));
    if (!known) {
        known = add_site(merge, site);
        g_hash_table_insert(merge->named_sites, g_steal_pointer(&key), GUINT_TO_POINTER(known));
    }
    return merge->method_sites[id] = known;
}

static uint32_t site_of_frame(Merge *merge, uint32_t id)
{
    if (merge->frame_sites[id])
        return merge->frame_sites[id];

    SondeFrame frame = merge->dictionary->frames.items[id];
    uint32_t whole = site_of_method(merge, frame.method);
    if (!merge->stacks->by_line || !frame.line)
        return merge->frame_sites[id] = whole;

    uint64_t key = (uint64_t)whole << 32 | frame.line;
    uint32_t known = sonde_index_get(&merge->line_sites, key);
    if (!known) {
        SondeSite site = g_array_index(merge->sites, SondeSite, whole);
        site.line = frame.line;
        sonde_index_set(&merge->line_sites, key, known = add_site(merge, site));
    }
    return merge->frame_sites[id] = known;
}

static void tally_samples(Merge *merge, SondeProfile *profile)
{
    const SondeSelection *selection = merge->stacks->selection;
    size_t n;
    const SondeSample *samples = sonde_profile_samples(profile, merge->stacks->measure, &n);

    for (const SondeSample *sample = samples; sample < samples + n; sample++) {
        SondeCost cost;
        if (!sonde_selection_takes(selection, sample, &cost))
            continue;
        Tally *tally = &merge->tallies[sample->stack];
        sonde_cost_add(&tally->own, cost);
        tally->used = true;
        tally->weighed |= sonde_selection_weighs(selection, sample);
    }
    for (size_t id = merge->dictionary->stacks.n - 1; id > 0; id--) {
        Tally *tally = &merge->tallies[id];
        if (!tally->used)
            continue;
        Tally *caller = &merge->tallies[merge->dictionary->stacks.items[id].caller];
        tally->total_weight = sonde_sum(tally->total_weight, tally->own.weight);
        caller->total_weight = sonde_sum(caller->total_weight, tally->total_weight);
        caller->used = true;
    }
}

/* A weighted majority vote, whose balance is kept in `total` until the tree is summed up. */
static void vote_for_kind(SondeCallNode *node, SondeFrameKind kind, int64_t weight)
{
    node->total.weight = sonde_sum(node->total.weight, node->kind == kind ? weight : -weight);
    if (node->total.weight <= 0) {
        node->kind = kind;
        node->total.weight = -node->total.weight;
    }
}

/* Returns the node of the stack's last frame that is shown. */
static uint32_t place_stack(Merge *merge, uint32_t id, uint32_t caller_node,
                            SondeFilterState before)
{
    SondeStacks *stacks = merge->stacks;
    Tally *tally = &merge->tallies[id];
    uint32_t frame_id = merge->dictionary->stacks.items[id].frame, node = caller_node;
    SondeFrame frame =
        id ? merge->dictionary->frames.items[frame_id] : (SondeFrame){.kind = SONDE_FRAME_NOTE};

    tally->state = sonde_filter_step(merge->filter, before, frame);
    if (tally->state.kept) {
        node = sonde_builder_child(&merge->builder, node, site_of_frame(merge, frame_id));
        vote_for_kind(sonde_builder_node(&merge->builder, node), frame.kind, tally->total_weight);
    }
    /* A traced frame with a line counts that line's hits, and one without counts calls. */
    stacks->selection->keeps_count[id] =
        !stacks->exact_counts || (tally->state.kept && (frame.line != 0) == stacks->by_line);
    if (sonde_filter_passes(merge->filter, tally->state)) {
        SondeCallNode *charged = sonde_builder_node(&merge->builder, node);
        int64_t count = stacks->selection->keeps_count[id] ? tally->own.count : 0;
        sonde_cost_add(&charged->own, (SondeCost){tally->own.weight, count});
        charged->weighed |= tally->weighed;
    }
    return node;
}

static void build_tree(Merge *merge)
{
    uint32_t *nodes = merge->stacks->selection->nodes;
    SondeFilterState start = sonde_filter_start(merge->filter);
    size_t n = merge->dictionary->stacks.n;

    merge->builder = sonde_builder_start();
    for (uint32_t id = 0; id < n; id++) {
        uint32_t caller = merge->dictionary->stacks.items[id].caller;
        if (merge->tallies[id].used)
            nodes[id] = caller ? place_stack(merge, id, nodes[caller], merge->tallies[caller].state)
                               : place_stack(merge, id, 0, start);
    }

    g_autofree uint32_t *moved = nullptr;
    merge->stacks->tree =
        sonde_builder_finish(&merge->builder, merge->stacks->exact_counts, &moved);
    for (size_t id = 0; id < n; id++)
        nodes[id] = sonde_filter_passes(merge->filter, merge->tallies[id].state) ? moved[nodes[id]]
                                                                                 : SONDE_NO_NODE;
}

/* "What if": how much of the whole is left by the focus, or without the hidden methods. */
static char *tell_remainder(const SondeStacks *stacks, const SondeQuery *query, int64_t whole)
{
    const SondeCallNode *root = &stacks->tree.nodes[0];
    if ((!sonde_query_get(query, "hide") && !sonde_query_get(query, "focus")) || !root->weighed ||
        whole <= 0)
        return nullptr;

    SondeColumnType type = sonde_weight_column(sonde_measures[stacks->measure].unit, false).type;
    g_autofree char *left = sonde_cell_format(type, (SondeCell){.number = root->total.weight});
    g_autofree char *all = sonde_cell_format(type, (SondeCell){.number = whole});
    g_autofree char *share = sonde_cell_format(
        SONDE_COLUMN_PERCENT, (SondeCell){.real = 100.0 * root->total.weight / whole});
    return g_strdup_printf("That leaves %s of %s (%s).", left, all, share);
}

static void merge_samples(SondeStacks *stacks, SondeProfile *profile, SondeFilter *filter,
                          const SondeQuery *query)
{
    const SondeDictionary *dictionary = sonde_profile_dictionary(profile);
    g_autofree Tally *tallies = g_new0(Tally, dictionary->stacks.n);
    g_autofree uint32_t *frame_sites = g_new0(uint32_t, dictionary->frames.n);
    g_autofree uint32_t *method_sites = g_new0(uint32_t, dictionary->methods.n);
    g_autoptr(GHashTable) named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    Merge merge = {stacks,
                   dictionary,
                   filter,
                   sonde_query_get(query, "stable-names"),
                   sonde_query_get(query, "merge-overloads"),
                   tallies,
                   frame_sites,
                   method_sites,
                   g_array_new(FALSE, FALSE, sizeof(SondeSite)),
                   named};

    add_site(&merge, (SondeSite){""});
    tally_samples(&merge, profile);
    build_tree(&merge);
    sonde_index_clear(&merge.line_sites);
    stacks->note =
        sonde_selection_explain(profile, query, stacks->measure, stacks->tree.n_nodes == 1);
    if (!stacks->note)
        stacks->note = tell_remainder(stacks, query, tallies[0].total_weight);
    stacks->n_sites = merge.sites->len;
    stacks->sites = (SondeSite *)g_array_free(merge.sites, FALSE);
}

SondeStacks *sonde_stacks_build(SondeProfile *profile, const SondeQuery *query,
                                SondeMeasure measure, bool by_line, GCancellable *cancel,
                                GError **error)
{
    g_autoptr(SondeFilter) filter =
        sonde_filter_new(sonde_profile_dictionary(profile), query, error);
    if (!filter || g_cancellable_set_error_if_cancelled(cancel, error))
        return nullptr;

    SondeStacks *stacks = g_new(SondeStacks, 1);
    *stacks =
        (SondeStacks){measure, by_line, measure == SONDE_MEASURE_TRACED,
                      .selection = sonde_selection_new(profile, query, measure), .references = 1};
    merge_samples(stacks, profile, filter, query);
    return stacks;
}

void sonde_stacks_free(SondeStacks *stacks)
{
    if (!stacks || !g_atomic_int_dec_and_test(&stacks->references))
        return;
    sonde_selection_free(stacks->selection);
    g_free(stacks->tree.nodes);
    g_free(stacks->sites);
    g_free(stacks->note);
    g_free(stacks);
}

uint32_t sonde_stacks_node_of(const SondeStacks *stacks, const SondeSample *sample, SondeCost *cost)
{
    const SondeSelection *selection = stacks->selection;
    SondeCost taken;

    if (!sonde_selection_takes(selection, sample, &taken))
        return SONDE_NO_NODE;
    if (cost)
        *cost = (SondeCost){taken.weight, selection->keeps_count[sample->stack] ? taken.count : 0};
    return selection->nodes[sample->stack];
}
