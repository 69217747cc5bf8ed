/* report.c: a whole recording on one page. */
#include "export/sampled.h"
#include "html.h"

#define MOST_ROWS 200

typedef struct {
    SondeProfile *profile;
    FILE *out;
    GCancellable *cancel;
} Report;

/* The views after the stacks. One that has nothing to show for this recording is left out. */
static const struct {
    const char *view, *title;
} sections[] = {
    {"deadlocks", "Deadlocks"},
    {"threads", "Threads"},
    {"locks", "Locks"},
    {"exceptions", "Exceptions"},
    {"allocations", "Allocation sites"},
    {"leaks", "Leaks"},
    {"classes", "Classes"},
    {"dominators", "Dominators"},
    {"inspections", "Inspections"},
    {"gc-summary", "Garbage collection"},
    {"jit", "Compiled methods"},
    {"summary", "Summary"},
};

static SondeTable *run_view(const Report *report, const char *name, const SondeQuery *query)
{
    const SondeView *view = sonde_view_find(name, nullptr);
    return view ? sonde_view_run(view, report->profile, query, report->cancel, nullptr) : nullptr;
}

static void write_table(const Report *report, SondeTable *table)
{
    SondePrinter printer = {.out = report->out, .cancel = report->cancel};
    g_autoptr(SondeTable) shown = sonde_table_limit(table, MOST_ROWS, 0, &printer.cut);

    printer.table = shown;
    printer.columns = sonde_table_columns(shown, &printer.n_columns);
    sonde_html_table(&printer);
}

static void write_paragraph(const Report *report, const char *class, const char *text)
{
    fprintf(report->out, "<p class=\"%s\">", class);
    sonde_html_text(report->out, text ? text : "");
    fputs("</p>\n", report->out);
}

static const char *cell_text(const SondeTable *table, const SondeRow *row, const char *column)
{
    return row->cells[sonde_table_find_column(table, column)].text;
}

static void write_findings(const Report *report, const SondeQuery *query)
{
    g_autoptr(SondeTable) table = run_view(report, "findings", query);
    size_t n;
    const char *const *notes = sonde_profile_notes(report->profile, &n);

    for (size_t i = 0; i < n; i++)
        write_paragraph(report, "finding warning", notes[i]);
    fputs("<h2>Findings</h2>\n", report->out);
    for (SondeWalk walk = {}; table && sonde_table_walk(table, &walk);) {
        fprintf(report->out, "<div class=\"finding %s\">", cell_text(table, walk.row, "severity"));
        write_paragraph(report, "claim", cell_text(table, walk.row, "text"));
        write_paragraph(report, "note", cell_text(table, walk.row, "evidence"));
        write_paragraph(report, "view", cell_text(table, walk.row, "view"));
        fputs("</div>\n", report->out);
    }
    if (table && sonde_table_note(table))
        write_paragraph(report, "note", sonde_table_note(table));
}

static void write_measure(const Report *report, const SondeQuery *chosen, SondeMeasure measure)
{
    g_autoptr(SondeQuery) query = sonde_query_copy(chosen);
    sonde_query_set(query, "measure", sonde_measures[measure].name);
    g_autoptr(SondeTable) tree = run_view(report, "tree", query);
    g_autoptr(SondeTable) methods = run_view(report, "methods", query);
    if (!tree || !methods)
        return;

    /* By own cost, or the first rows would be the framework's outermost frames. */
    if (sonde_table_columns(methods, nullptr)[sonde_table_weight_column(methods) + 1].flags &
        SONDE_COLUMN_SHARE)
        sonde_table_sort(methods, sonde_table_weight_column(methods) + 1, true);
    fprintf(report->out, "<h2 data-views=\"methods callers lines\">%s</h2>\n",
            sonde_measures[measure].title);
    sonde_html_flame_graph(tree, report->out);
    write_table(report, methods);
}

static gboolean write_report(SondeProfile *profile, const SondeQuery *query, FILE *out,
                             GCancellable *cancel, GError **error)
{
    g_autoptr(SondeStacks) checked = sonde_stacks_new(profile, query, false, cancel, error);
    g_autoptr(SondeQuery) scope = sonde_query_scope(query);
    Report report = {profile, out, cancel};
    if (!checked)
        return FALSE;

    sonde_html_begin(out, sonde_export_title(profile));
    write_findings(&report, scope);
    for (SondeMeasure measure = 0; measure < SONDE_N_MEASURES; measure++) {
        size_t n;
        sonde_profile_samples(profile, measure, &n);
        if (sonde_query_get(query, "measure") ? measure == checked->measure : n > 0)
            write_measure(&report, query, measure);
    }
    sonde_html_charts(profile, sonde_query_span(query, profile), out);
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        g_autoptr(SondeTable) table = run_view(&report, sections[i].view, scope);
        if (!table || sonde_table_count(table, nullptr) == 0)
            continue;
        fprintf(out, "<h2 data-views=\"%s\">%s</h2>\n", sections[i].view, sections[i].title);
        write_table(&report, table);
    }
    sonde_html_end(out);
    return TRUE;
}

const SondeExporter sonde_html_exporter = {
    .name = "html",
    .ending = ".html",
    .help = "A report in one HTML file",
    .write = write_report,
};
