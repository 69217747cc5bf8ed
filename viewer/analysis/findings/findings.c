#include <sonde/findings.h>

#define CHECK(name) extern SondeCheck sonde_check_##name;
#include "findings.def"
#undef CHECK

static SondeCheck *const checks[] = {
#define CHECK(name) sonde_check_##name,
#include "findings.def"
#undef CHECK
};

struct SondeFindings {
    SondeTable *table;
    SondeProfile *profile;
    const SondeQuery *query;
    GCancellable *cancel;
    GArray *found;
    GPtrArray *views;
};

static const SondeColumn columns[] = {
    {"finding", "Finding", SONDE_COLUMN_TEXT, SONDE_COLUMN_KEY | SONDE_COLUMN_DETAIL},
    {"subject", "Subject", SONDE_COLUMN_TEXT, SONDE_COLUMN_KEY | SONDE_COLUMN_DETAIL},
    {"text", "Finding", SONDE_COLUMN_TEXT, SONDE_COLUMN_PARAGRAPH},
    {"severity", "Severity", SONDE_COLUMN_TEXT},
    {"evidence", "Evidence", SONDE_COLUMN_TEXT},
    {"view", "View", SONDE_COLUMN_TEXT},
    {"page", "Page", SONDE_COLUMN_TEXT, SONDE_COLUMN_DETAIL},
    {"method", "Method", SONDE_COLUMN_TEXT, SONDE_COLUMN_DETAIL},
};

void sonde_findings_add(SondeFindings *findings, const SondeFinding *finding)
{
    SondeFinding copy = *finding;
    const char **texts[] = {&copy.name, &copy.subject, &copy.text,  &copy.evidence,
                            &copy.view, &copy.page,    &copy.method};

    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = sonde_table_text(findings->table, *texts[i]);
    g_array_append_val(findings->found, copy);
}

const char *sonde_findings_printf(SondeFindings *findings, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return sonde_table_text(findings->table, text);
}

const char *sonde_findings_figure(SondeFindings *findings, SondeColumnType type, int64_t value)
{
    g_autofree char *text = sonde_cell_format(type, (SondeCell){.number = value});
    return sonde_table_text(findings->table, text);
}

SondeTable *sonde_findings_view_of(SondeFindings *findings, const char *view)
{
    const SondeView *found = sonde_view_find(view, nullptr);
    SondeTable *table =
        found ? sonde_view_run(found, findings->profile, findings->query, findings->cancel, nullptr)
              : nullptr;

    if (table)
        g_ptr_array_add(findings->views, table);
    return table;
}

int64_t sonde_findings_duration(const SondeFindings *findings)
{
    SondeRange span = sonde_query_span(findings->query, findings->profile);
    return sonde_sum(span.end_ns, -span.begin_ns);
}

static int gravest_first(const void *left, const void *right)
{
    return (int)((const SondeFinding *)right)->severity -
           (int)((const SondeFinding *)left)->severity;
}

static void add_row(SondeTable *table, const SondeFinding *finding)
{
    static const char *const severities[] = {"notice", "warning", "critical"};
    const char *cells[] = {
        finding->name,     finding->subject, finding->text, severities[finding->severity],
        finding->evidence, finding->view,    finding->page, finding->method};
    SondeRow *row = sonde_table_add(table, nullptr);

    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
        row->cells[i].text = cells[i];
}

static SondeTable *run(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                       GError **error)
{
    g_autoptr(SondeTable) table = sonde_table_new("findings", columns, G_N_ELEMENTS(columns));
    g_autoptr(SondeQuery) plain = sonde_query_scope(query);
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(SondeFinding));
    g_autoptr(GPtrArray) views = g_ptr_array_new_with_free_func((GDestroyNotify)sonde_table_unref);
    SondeFindings findings = {table, profile, plain, cancel, found, views};

    for (size_t i = 0; i < G_N_ELEMENTS(checks); i++) {
        checks[i](&findings, profile, plain);
        if (g_cancellable_set_error_if_cancelled(cancel, error))
            return nullptr;
    }
    g_array_sort(found, gravest_first);
    for (unsigned i = 0; i < found->len; i++)
        add_row(table, &g_array_index(found, SondeFinding, i));
    if (found->len == 0)
        sonde_table_set_note(table, "Nothing stands out in what was recorded.");
    return g_steal_pointer(&table);
}

const SondeView sonde_findings_view = {
    .name = "findings",
    .help = "What matters most, in plain sentences",
    .run = run,
};
