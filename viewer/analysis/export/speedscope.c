/* speedscope.c: speedscope's JSON, with a sampled profile for each thread, busiest first. */
#include <sonde/print.h>

#include "export/sampled.h"

static void write_frames(const SondeStacks *stacks, FILE *out)
{
    for (size_t id = 1; id < stacks->n_sites; id++) {
        fputs(id > 1 ? ",\n{\"name\": " : "\n{\"name\": ", out);
        sonde_print_json_string(out, stacks->sites[id].name);
        if (stacks->sites[id].file) {
            fputs(", \"file\": ", out);
            sonde_print_json_string(out, stacks->sites[id].file);
        }
        putc('}', out);
    }
}

static int64_t size_of(const SondeStacks *stacks, SondeCost cost)
{
    return sonde_export_has_weight(stacks) ? cost.weight : cost.count;
}

static void write_samples(const SondeStacks *stacks, SondeCallTree tree, FILE *out)
{
    g_autofree size_t *lengths = g_new0(size_t, tree.n_nodes);
    g_autoptr(GString) stack = g_string_new(nullptr);
    g_autoptr(GString) weights = g_string_new(nullptr);

    fputs("\"samples\": [", out);
    for (size_t id = 1; id < tree.n_nodes; id++) {
        const SondeCallNode *node = &tree.nodes[id];
        g_string_truncate(stack, lengths[node->parent]);
        g_string_append_printf(stack, "%s%u", node->parent ? "," : "", node->site - 1);
        lengths[id] = stack->len;
        if (size_of(stacks, node->own) <= 0)
            continue;

        const char *separator = weights->len ? "," : "";
        fprintf(out, "%s\n[%s]", separator, stack->str);
        g_string_append_printf(weights, "%s%" G_GINT64_FORMAT, separator,
                               size_of(stacks, node->own));
    }
    fprintf(out, "],\n\"weights\": [%s]", weights->str);
}

static void write_thread(const SondeStacks *stacks, SondeThreadShare *share, FILE *out)
{
    SondeCallTree tree = sonde_stacks_tree_of(stacks, share);

    fputs("\n{\"type\": \"sampled\", \"name\": ", out);
    sonde_print_json_string(out, share->name);
    fprintf(out, ", \"unit\": \"%s\", \"startValue\": 0, \"endValue\": %" G_GINT64_FORMAT ",\n",
            sonde_export_has_weight(stacks) ? sonde_export_weight_type(stacks).unit : "none",
            size_of(stacks, share->total));
    write_samples(stacks, tree, out);
    putc('}', out);
    g_free(tree.nodes);
}

static gboolean write_speedscope(SondeProfile *profile, const SondeQuery *query, FILE *out,
                                 GCancellable *cancel, GError **error)
{
    g_autoptr(SondeStacks) stacks = sonde_export_stacks(profile, query, false, cancel, error);
    if (!stacks)
        return FALSE;

    g_autoptr(GArray) shares = sonde_stacks_by_thread(stacks, profile);
    fputs("{\"$schema\": \"https://www.speedscope.app/file-format-schema.json\",\n"
          "\"exporter\": \"sonde@" SONDE_VERSION "\", \"activeProfileIndex\": 0, \"name\": ",
          out);
    sonde_print_json_string(out, sonde_export_title(profile));
    fputs(",\n\"shared\": {\"frames\": [", out);
    write_frames(stacks, out);
    fputs("]},\n\"profiles\": [", out);
    for (unsigned i = 0; i < shares->len && !g_cancellable_is_cancelled(cancel); i++) {
        fputs(i ? "," : "", out);
        write_thread(stacks, &g_array_index(shares, SondeThreadShare, i), out);
    }
    fputs("]}\n", out);
    return TRUE;
}

const SondeExporter sonde_speedscope_exporter = {
    .name = "speedscope",
    .ending = ".speedscope.json",
    .help = "speedscope, with a profile for each thread",
    .write = write_speedscope,
};
