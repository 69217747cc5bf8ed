/* record.c: attaches, records for a while, saves and detaches, in one JVM or in all. */
#include <limits.h>
#include <unistd.h>

#include <sonde/jvms.h>
#include <sonde/path.h>
#include <sonde/text.h>

#include "../paths.h"

typedef struct {
    const SondeInvocation *call;
    SondeRecordRequest request;
    char *target, *path;
    GThread *thread;
    GError *error;
} Job;

static void on_recording(void *data, const char *stage, uint64_t done, uint64_t total)
{
    const Job *job = data;
    const char *duration = sonde_query_get(job->call->options, "duration");

    if (job->call->progress && duration)
        sonde_cli_say("Recording %s for %s. Ctrl+C saves early.", job->target, duration);
    else if (job->call->progress)
        sonde_cli_say("Recording %s. Ctrl+C saves.", job->target);
}

static void *record(void *data)
{
    Job *job = data;
    SondeTarget target = sonde_cli_target(job->call, job->target);
    SondeProgress progress = {on_recording, job};

    target.attach = true;
    job->request.file.path = job->path;
    job->request.file.progress = &progress;
    if (!sonde_cli_can_write(job->path, job->request.file.overwrite, &job->error))
        return nullptr;
    g_autoptr(SondeClient) client = sonde_client_connect(&target, job->call->cancel, &job->error);
    g_auto(GStrv) answers =
        client ? sonde_client_record(client, &job->request, nullptr, &job->error) : nullptr;

    for (char **answer = answers; answer && *answer; answer += 2)
        if (g_str_equal(answer[0], "was_running"))
            sonde_cli_say("%s: “%s” was running already, and kept its settings.", job->target,
                          answer[1]);
    if (answers && job->call->progress)
        sonde_cli_say("Saved “%s”.", job->path);
    return nullptr;
}

static void clear_job(void *data)
{
    Job *job = data;

    g_free(job->target);
    g_free(job->path);
    g_clear_error(&job->error);
}

static void plan_jobs(GArray *jobs, const Job *model, const char *pattern)
{
    g_autoptr(SondeTable) jvms = sonde_jvms_list();
    int pid = sonde_table_find_column(jvms, "pid"), uid = sonde_table_find_column(jvms, "uid");
    int name = sonde_table_find_column(jvms, "name");

    for (unsigned i = 0; i < sonde_table_count(jvms, nullptr); i++) {
        const SondeCell *cells = sonde_table_row(jvms, nullptr, i)->cells;
        char path[PATH_MAX];
        Job job = *model;

        if (cells[uid].number != geteuid())
            continue;
        job.target = g_strdup_printf("%d", (int)cells[pid].number);
        job.path = g_strdup(
            sonde_path_expand(pattern, (int)cells[pid].number, cells[name].text, path) ? pattern
                                                                                       : path);
        g_array_append_val(jobs, job);
    }
}

/* A JVM that fails does not stop the others. */
static gboolean record_all(SondeInvocation *call, const Job *model, const char *path,
                           GError **error)
{
    g_autofree char *pattern = sonde_cli_pattern_for_each(path, error);
    g_autoptr(GArray) jobs = g_array_new(FALSE, FALSE, sizeof(Job));
    if (!pattern)
        return FALSE;

    g_array_set_clear_func(jobs, clear_job);
    plan_jobs(jobs, model, pattern);
    Job *first = (Job *)jobs->data;
    for (unsigned i = 0; i < jobs->len; i++)
        first[i].thread = g_thread_new("record", record, &first[i]);
    for (unsigned i = 0; i < jobs->len; i++) {
        g_thread_join(first[i].thread);
        if (first[i].error) {
            sonde_cli_say("%s: %s", first[i].target, first[i].error->message);
            call->status = SONDE_EXIT_FAILED;
        }
    }
    if (!jobs->len)
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                            "None of your JVMs is running. “sonde ps” lists everyone's.");
    return jobs->len > 0;
}

static gboolean check_usage(const SondeInvocation *call, int64_t *duration_ns, GError **error)
{
    const char *duration = sonde_query_get(call->options, "duration");
    bool all = sonde_cli_flag(call, "all");

    if (duration && (!sonde_parse_duration(duration, duration_ns) || *duration_ns < SONDE_MS))
        return sonde_usage_error(error, "--duration takes a time such as 30s or 5m, not “%s”.",
                                 duration);
    if (!all && !call->n_operands)
        return sonde_usage_error(error, "Name a JVM, or give --all. “sonde ps” lists them.");
    if (all && sonde_cli_flag(call, "via"))
        return sonde_usage_error(error, "--all is for this machine's JVMs, and takes no --via.");
    return TRUE;
}

static gboolean run(SondeInvocation *call, GError **error)
{
    bool all = sonde_cli_flag(call, "all");
    Job job = {call, {.file.overwrite = sonde_cli_flag(call, "force"), .finish = call->cancel}};
    const char *path = sonde_cli_output(call, error);
    g_auto(GStrv) arguments = path && check_usage(call, &job.request.duration_ns, error)
                                  ? sonde_cli_recording_arguments(call, all ? 0 : 1, error)
                                  : nullptr;
    if (!arguments)
        return FALSE;

    job.request.file.arguments = (const char *const *)arguments;
    if (all)
        return record_all(call, &job, path, error);
    job.target = (char *)call->operands[0];
    job.path = (char *)path;
    record(&job);
    if (job.error)
        g_propagate_error(error, job.error);
    return !job.error;
}

static const SondeViewOption options[] = {
    {"duration", "DURATION", "Save after this time; without it, at Ctrl+C or when the JVM ends"},
    {"all", nullptr, "Every JVM of yours in place of a TARGET, a file each; -o may name a folder"},
    {nullptr},
};

const SondeCliCommand sonde_cli_record = {
    .name = "record",
    .usage = "TARGET [MODE…] [--duration DURATION] -o FILE",
    .summary = "Record a running JVM for a while, and leave it as it was",
    .details = "Without a mode, it records cpu. Ctrl+C saves early.",
    .examples = "sonde record Bootstrap --duration 30s -o tomcat.sonde\n"
                "sonde record ssh://web1/shop wall --duration 1m -o shop.sonde\n"
                "sonde record --all --duration 10s -o profiles/",
    .max_operands = INT_MAX,
    .takes = SONDE_TAKES_TARGET | SONDE_TAKES_AGENT | SONDE_TAKES_OUTPUT,
    .options = options,
    .run = run,
};
