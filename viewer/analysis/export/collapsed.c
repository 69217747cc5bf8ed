/* collapsed.c: one stack a line, as flame graph tools read it. */
#include "export/sampled.h"

static void append_name(GString *line, const char *name)
{
    if (line->len)
        g_string_append_c(line, ';');
    for (; *name; name++)
        g_string_append_c(line, *name == ';' || g_ascii_iscntrl(*name) ? '_' : *name);
}

static void write_tree(const SondeStacks *stacks, SondeCallTree tree, const char *thread,
                       bool weights, FILE *out)
{
    g_autofree size_t *lengths = g_new0(size_t, tree.n_nodes);
    g_autoptr(GString) line = g_string_new(nullptr);

    if (thread) {
        g_autofree char *frame = g_strdup_printf("[%s]", thread);
        append_name(line, frame);
        lengths[0] = line->len;
    }
    for (size_t id = 1; id < tree.n_nodes && !ferror(out); id++) {
        const SondeCallNode *node = &tree.nodes[id];
        int64_t figure = weights ? node->own.weight : node->own.count;

        g_string_truncate(line, lengths[node->parent]);
        append_name(line, stacks->sites[node->site].name);
        lengths[id] = line->len;
        if (figure > 0)
            fprintf(out, "%s %" G_GINT64_FORMAT "\n", line->str, figure);
    }
}

static gboolean write_collapsed(SondeProfile *profile, const SondeQuery *query, FILE *out,
                                GCancellable *cancel, GError **error)
{
    g_autoptr(SondeQuery) bare = sonde_query_copy(query);
    sonde_query_set(bare, "merge-overloads", "");
    g_autoptr(SondeStacks) stacks = sonde_export_stacks(profile, bare, false, cancel, error);
    if (!stacks)
        return FALSE;

    bool weights = stacks->tree.nodes[0].weighed &&
                   !g_str_equal(sonde_measures[stacks->measure].count_name, "samples");
    if (!sonde_query_get(query, "by-thread")) {
        write_tree(stacks, stacks->tree, nullptr, weights, out);
        return TRUE;
    }
    g_autoptr(GArray) shares = sonde_stacks_by_thread(stacks, profile);
    for (unsigned i = 0; i < shares->len; i++) {
        SondeThreadShare *share = &g_array_index(shares, SondeThreadShare, i);
        SondeCallTree tree = sonde_stacks_tree_of(stacks, share);
        write_tree(stacks, tree, share->name, weights, out);
        g_free(tree.nodes);
    }
    return TRUE;
}

const SondeExporter sonde_collapsed_exporter = {
    .name = "collapsed",
    .ending = ".collapsed",
    .help = "Collapsed stacks, for flame graph tools",
    .write = write_collapsed,
};
