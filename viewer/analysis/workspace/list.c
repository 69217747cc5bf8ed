/* list.c: a workspace's sessions and runs as tables. */
#include "file.h"

static void fill(SondeTable *table, SondeRow *row, const char *const *texts, size_t n)
{
    for (size_t i = 0; i < n; i++)
        row->cells[i].text = sonde_table_text(table, texts[i]);
}

SondeTable *sonde_workspace_table(const SondeWorkspace *workspace)
{
    static const SondeColumn columns[] = {
        {"session", "Session", SONDE_COLUMN_TEXT, SONDE_COLUMN_KEY},
        {"record", "Records", SONDE_COLUMN_TEXT},
        {"target", "Target", SONDE_COLUMN_TEXT, SONDE_COLUMN_KEY},
        {"command", "Command", SONDE_COLUMN_TEXT},
        {"jvm", "JVM", SONDE_COLUMN_TEXT},
        {"runs", "Runs", SONDE_COLUMN_COUNT},
    };
    SondeTable *table = sonde_table_new("sessions", columns, G_N_ELEMENTS(columns));

    for (unsigned i = 0; i < workspace->sessions->len; i++) {
        const SondeSession *session = workspace->sessions->pdata[i];

        for (unsigned j = 0; j < MAX(session->targets->len, 1); j++) {
            const SondeSessionTarget *target =
                session->targets->len ? session->targets->pdata[j] : &(SondeSessionTarget){};
            const char *texts[] = {session->name, session->record, target->name, target->command,
                                   target->jvm};
            SondeRow *row = sonde_table_add(table, nullptr);

            fill(table, row, texts, G_N_ELEMENTS(texts));
            row->cells[G_N_ELEMENTS(texts)].number = 0;
            for (unsigned k = 0; k < session->runs->len; k++)
                row->cells[G_N_ELEMENTS(texts)].number +=
                    g_strcmp0(((SondeRun *)session->runs->pdata[k])->target, target->name) == 0;
        }
    }
    return table;
}

enum {
    STATUS = 8,
    FIRST_FIGURE
};

static const SondeColumn run_columns[FIRST_FIGURE] = {
    {"name", "Name", SONDE_COLUMN_TEXT},
    {"when", "Date", SONDE_COLUMN_TEXT, SONDE_COLUMN_PROSE},
    {"short_commit", "Commit", SONDE_COLUMN_TEXT, SONDE_COLUMN_PROSE},
    {"target", "Target", SONDE_COLUMN_TEXT},
    {"note", "Note", SONDE_COLUMN_TEXT},
    {"id", "Id", SONDE_COLUMN_TEXT, SONDE_COLUMN_KEY | SONDE_COLUMN_DETAIL},
    {"date", "Date in UTC", SONDE_COLUMN_TEXT, SONDE_COLUMN_DETAIL},
    {"commit", "Full Commit", SONDE_COLUMN_TEXT, SONDE_COLUMN_DETAIL},
    [STATUS] = {"status", "Exit Status", SONDE_COLUMN_INTEGER, SONDE_COLUMN_DETAIL},
};

static void add_run(SondeTable *table, const SondeRun *run)
{
    g_autoptr(GDateTime) date = g_date_time_new_from_iso8601(run->date, nullptr);
    g_autoptr(GDateTime) local = g_date_time_to_local(date);
    g_autofree char *when = g_date_time_format(local ? local : date, "%F %H:%M");
    g_autofree char *start =
        run->commit ? g_utf8_substring(run->commit, 0, MIN(g_utf8_strlen(run->commit, -1), 8))
                    : nullptr;
    g_autofree char *commit =
        start ? g_strconcat(start, g_str_has_suffix(run->commit, "-dirty") ? "+" : "", nullptr)
              : nullptr;
    const char *texts[STATUS] = {
        run->name, when,      commit,     run->target, run->note ? run->note : "",
        run->id,   run->date, run->commit};
    SondeRow *row = sonde_table_add(table, nullptr);

    fill(table, row, texts, STATUS);
    if (run->status)
        row->cells[STATUS].number = g_ascii_strtoll(run->status, nullptr, 10);
    for (int i = 0; i < SONDE_N_RUN_FIGURES; i++)
        row->cells[FIRST_FIGURE + i].number = run->figures[i];
}

/* What no run has, or what tells none from another, is left to JSON and tooltips. */
static void choose_columns(SondeColumn *columns, const SondeSession *session)
{
    for (int i = 0; i < SONDE_N_RUN_FIGURES; i++)
        columns[FIRST_FIGURE + i].flags = SONDE_COLUMN_DETAIL;
    for (unsigned i = 0; i < session->runs->len; i++) {
        const SondeRun *run = session->runs->pdata[i];

        if (run->status && !g_str_equal(run->status, "0"))
            columns[STATUS].flags = 0;
        for (int j = 0; j < SONDE_N_RUN_FIGURES; j++)
            if (run->figures[j] != SONDE_UNKNOWN)
                columns[FIRST_FIGURE + j].flags = 0;
    }
}

SondeTable *sonde_session_table(const SondeSession *session)
{
    SondeColumn columns[FIRST_FIGURE + SONDE_N_RUN_FIGURES];

    memcpy(columns, run_columns, sizeof run_columns);
    memcpy(columns + FIRST_FIGURE, sonde_run_figures, sizeof sonde_run_figures);
    choose_columns(columns, session);

    SondeTable *table = sonde_table_new("runs", columns, G_N_ELEMENTS(columns));
    for (unsigned i = session->runs->len; i-- > 0;)
        add_run(table, session->runs->pdata[i]);
    if (session->runs->len == 0)
        sonde_table_set_note(table, "“%s” has no runs yet.", session->name);
    return table;
}
