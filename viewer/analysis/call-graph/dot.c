#include <sonde/call-graph.h>

#include <sonde/export.h>
#include <sonde/print.h>

#define MAX_LABEL_CHARACTERS 48

/* Graphviz reads backslashes and entities in a label. */
static void append_escaped(GString *dot, const char *text)
{
    g_autofree char *printable = sonde_printable(text);

    for (const char *at = printable; *at; at++) {
        if (*at == '"' || *at == '\\')
            g_string_append_c(dot, '\\');
        g_string_append_c(dot, *at);
        if (*at == '&')
            g_string_append(dot, "amp;");
    }
}

/* "HashMap.get" of "java.util.HashMap.get". */
static char *short_name(const SondeCallGraphNode *node)
{
    const char *name = node->site.name, *last = strrchr(name, '.');
    const char *before =
        last && node->kind <= SONDE_FRAME_INLINED ? g_strrstr_len(name, last - name, ".") : nullptr;

    name = before ? before + 1 : name;
    if (g_utf8_strlen(name, -1) <= MAX_LABEL_CHARACTERS)
        return g_strdup(name);
    g_autofree char *start = g_utf8_substring(name, 0, MAX_LABEL_CHARACTERS - 1);
    return g_strconcat(start, "…", nullptr);
}

static double share_of(const SondeCallGraph *graph, int64_t weight)
{
    return CLAMP((double)weight / (double)MAX(graph->whole, 1), 0, 1);
}

static void append_node(GString *dot, const SondeCallGraph *graph, unsigned index)
{
    const SondeCallGraphNode *node = &g_array_index(graph->nodes, SondeCallGraphNode, index);
    g_autofree char *name = short_name(node);
    g_autofree char *total = sonde_cell_format(graph->unit, (SondeCell){.number = node->total});
    g_autofree char *own = sonde_cell_format(graph->unit, (SondeCell){.number = node->own});
    g_autofree char *share = sonde_cell_format(
        SONDE_COLUMN_PERCENT, (SondeCell){.real = 100 * share_of(graph, node->total)});
    double heat = MIN(1, 2 * share_of(graph, node->own) + 0.3 * share_of(graph, node->total));

    g_string_append_printf(dot, "  %u [label=\"", index);
    append_escaped(dot, name);
    g_string_append_printf(dot, "\\n%s (%s)%s%s\" tooltip=\"", total, share,
                           node->own ? ", own " : "", node->own ? own : "");
    append_escaped(dot, node->site.name);
    g_string_append_printf(dot, "\" fillcolor=\"#%02x%02x%02x\" penwidth=%d]\n",
                           (int)(0xf6 - 4 * heat), (int)(0xf3 - 96 * heat),
                           (int)(0xec - 140 * heat), node->is_focus ? 3 : 1);
}

static void append_edge(GString *dot, const SondeCallGraph *graph, const SondeCallGraphEdge *edge)
{
    g_autofree char *weight = sonde_cell_format(graph->unit, (SondeCell){.number = edge->weight});
    g_autofree char *calls =
        sonde_cell_format(SONDE_COLUMN_COUNT, (SondeCell){.number = edge->calls});
    double share = share_of(graph, edge->weight);

    g_string_append_printf(dot, "  %u -> %u [label=\" %s", edge->caller, edge->callee, weight);
    if (edge->calls > 0)
        g_string_append_printf(dot, "\\n %s×", calls);
    g_string_append_printf(dot, "\" penwidth=%d weight=%d style=%s]\n", (int)(1.5 + 4 * share),
                           (int)(1 + 20 * share), edge->is_indirect ? "dashed" : "solid");
}

char *sonde_call_graph_dot(const SondeCallGraph *graph)
{
    GString *dot = g_string_new(
        "digraph calls {\n"
        "  graph [nodesep=0.2 ranksep=0.2 nslimit=4]\n"
        "  node [shape=box style=\"filled,rounded\" color=\"#8a8a8a\" fontname=Sans fontsize=12]\n"
        "  edge [color=\"#8a8a8a\" fontname=Sans fontsize=11 arrowsize=0.7]\n");

    for (unsigned i = 0; i < graph->nodes->len; i++)
        append_node(dot, graph, i);
    for (unsigned i = 0; i < graph->edges->len; i++)
        append_edge(dot, graph, &g_array_index(graph->edges, SondeCallGraphEdge, i));
    g_string_append(dot, "}\n");
    return g_string_free(dot, FALSE);
}

static gboolean write_dot(SondeProfile *profile, const SondeQuery *query, FILE *out,
                          GCancellable *cancel, GError **error)
{
    g_autoptr(SondeCallGraph) graph = sonde_call_graph_new(profile, query, cancel, error);
    if (!graph)
        return FALSE;
    if (!graph->nodes->len) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, "There are no calls to draw. %s",
                    sonde_call_graph_why_empty(graph));
        return FALSE;
    }

    g_autofree char *dot = sonde_call_graph_dot(graph);
    fputs(dot, out);
    return TRUE;
}

const SondeExporter sonde_dot_exporter = {
    .name = "dot",
    .ending = ".dot",
    .help = "The call graph, for Graphviz",
    .write = write_dot,
};
