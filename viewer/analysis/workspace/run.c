/* run.c: what is noted about a run: its id, its commit and its figures. */
#include <errno.h>

#include <sonde/stacks.h>

#include "file.h"

enum {
    DURATION,
    PAUSES,
    PEAK_HEAP,
    FIRST_MEASURE
};

#define TYPE_NS SONDE_COLUMN_DURATION
#define TYPE_BYTES SONDE_COLUMN_BYTES
#define TYPE_NONE SONDE_COLUMN_COUNT
#define ENDING_NS "_ns"
#define ENDING_BYTES "_bytes"
#define ENDING_NONE ""

const SondeColumn sonde_run_figures[SONDE_N_RUN_FIGURES] = {
    [DURATION] = {"duration_ns", "Duration", SONDE_COLUMN_DURATION},
    [PAUSES] = {"gc_pause_ns", "GC pauses", SONDE_COLUMN_DURATION},
    [PEAK_HEAP] = {"peak_heap_bytes", "Peak heap", SONDE_COLUMN_BYTES},
#define MEASURE(id, name, title, unit, ...) {name ENDING_##unit, title, TYPE_##unit},
#include <sonde/measures.def>
#undef MEASURE
};

char *sonde_run_path(const char *folder, const char *id)
{
    return g_strdup_printf("%s/runs/%s.sonde", folder, id);
}

/* Snapshots are large, and may hold an application's data, so git is told to leave them out. */
static gboolean make_runs_folder(const char *folder, GError **error)
{
    g_autofree char *runs = g_build_filename(folder, "runs", nullptr);
    g_autofree char *ignore = g_build_filename(runs, ".gitignore", nullptr);

    if (g_file_test(runs, G_FILE_TEST_IS_DIR))
        return TRUE;
    if (g_mkdir_with_parents(runs, 0700) != 0)
        return sonde_refuse(error, "Could not make “%s”: %s.", runs, g_strerror(errno));
    return g_file_set_contents(ignore, "*\n", -1, error);
}

/* Returns nullptr if git is missing or fails. */
static char *ask_git(const char *folder, const char *const *command)
{
    g_autofree char *output = nullptr;
    int status;

    if (!g_spawn_sync(folder, (char **)command, nullptr,
                      G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, nullptr, nullptr, &output,
                      nullptr, &status, nullptr) ||
        status != 0)
        return nullptr;
    return g_strchomp(g_steal_pointer(&output));
}

/* The key file changes with every run, which says nothing about the code. */
static char *find_commit(const char *folder)
{
    static const char not_ours[] = ":(top,exclude)*" SONDE_WORKSPACE_FILE;
    g_autofree char *commit =
        ask_git(folder, (const char *[]){"git", "rev-parse", "HEAD", nullptr});

    if (!commit)
        return nullptr;

    g_autofree char *changes =
        ask_git(folder, (const char *[]){"git", "--no-optional-locks", "status", "--porcelain",
                                         "--untracked-files=no", "--", ":/", not_ours, nullptr});
    return g_strconcat(commit, changes && *changes ? "-dirty" : nullptr, nullptr);
}

SondeRun *sonde_run_new(const char *folder, const char *code_folder, GError **error)
{
    if (!make_runs_folder(folder, error))
        return nullptr;

    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    SondeRun *run = g_new0(SondeRun, 1);

    run->id = g_date_time_format(now, "%Y%m%d-%H%M%S-%f");
    run->date = g_date_time_format(now, "%FT%TZ");
    run->commit = find_commit(code_folder);
    for (int i = 0; i < SONDE_N_RUN_FIGURES; i++)
        run->figures[i] = SONDE_UNKNOWN;
    return run;
}

/* As the stack views give it. */
static int64_t total_of(SondeProfile *profile, SondeMeasure measure)
{
    g_autoptr(SondeQuery) query = sonde_query_new();

    sonde_query_set(query, "measure", sonde_measures[measure].name);
    g_autoptr(SondeStacks) stacks = sonde_stacks_new(profile, query, false, nullptr, nullptr);
    if (!stacks || stacks->tree.n_nodes < 2)
        return SONDE_UNKNOWN;

    const SondeCallNode *root = stacks->tree.nodes;
    if (sonde_measures[measure].unit == SONDE_UNIT_NONE)
        return root->total.count;
    return root->weighed ? root->total.weight : SONDE_UNKNOWN;
}

static void measure_heap(SondeRun *run, SondeProfile *profile)
{
    const SondeEvents *pauses = sonde_profile_events(profile, "gc_pause");
    const int64_t *lengths = sonde_events_column(pauses, "pause_ns", SONDE_FIELD_NUMBER);
    const int64_t *sizes = sonde_events_column(pauses, "before_bytes", SONDE_FIELD_NUMBER);
    size_t n;
    const SondePoint *used = sonde_profile_gauge(profile, "heap_used_bytes", &n);
    int64_t *figures = run->figures;

    figures[PAUSES] = n ? 0 : SONDE_UNKNOWN;
    for (size_t i = 0; i < n; i++)
        figures[PEAK_HEAP] = MAX(figures[PEAK_HEAP], used[i].value);
    for (size_t i = 0; i < sonde_events_count(pauses); i++) {
        figures[PAUSES] = sonde_sum(MAX(figures[PAUSES], 0), MAX(lengths[i], 0));
        figures[PEAK_HEAP] = MAX(figures[PEAK_HEAP], sizes[i]);
    }
}

void sonde_run_measure(SondeRun *run, SondeProfile *profile)
{
    sonde_profile_lock(profile);
    SondeRange span = sonde_profile_span(profile);
    if (span.end_ns > span.begin_ns)
        run->figures[DURATION] = span.end_ns - span.begin_ns;
    measure_heap(run, profile);
    for (int measure = 0; measure < SONDE_N_MEASURES; measure++)
        run->figures[FIRST_MEASURE + measure] = total_of(profile, measure);
    sonde_profile_unlock(profile);
}
