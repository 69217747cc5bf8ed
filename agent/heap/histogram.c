/* histogram.c: the command that counts the objects of each class, with the JVM's own histogram.
 * With "all" it counts garbage too, and spares the collection; with "mark" it sets the counts that
 * growth is shown from. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <sonde/text.h>

#include "agent.h"
#include "command.h"
#include "diagnostics.h"
#include "recorder.h"
#include "telemetry/occupancy.h"
#include "vm/counters.h"

enum {
    MAX_ATTEMPTS = 4
};

static const SondeField fields[] = {{"time_ns", SONDE_FIELD_TIME},
                                    {"class", SONDE_FIELD_STRING},
                                    {"objects", SONDE_FIELD_NUMBER},
                                    {"shallow_bytes", SONDE_FIELD_NUMBER}};
static const SondeEventType counts = {"class_counts", SONDE_KEEP_LATEST, fields,
                                      SONDE_COUNT(fields)};
static const SondeEventType marks = {"class_marks", SONDE_KEEP_LATEST, fields, SONDE_COUNT(fields)};

typedef struct {
    char *text;
    int64_t time_ns, pause_ns;
    bool with_garbage, is_mark;
    size_t n_rows;
} Histogram;

/* "   1:   5160   241312  [B (java.base@17)" */
static bool parse_row(char *line, int64_t *objects, int64_t *bytes, char **name)
{
    char *at = line;

    if (strtoll(at, &at, 10) <= 0 || *at++ != ':')
        return false;
    *objects = strtoll(at, &at, 10);
    *bytes = strtoll(at, &at, 10);
    *name = at + strspn(at, " ");

    char *module = strrchr(*name, '(');
    if (module && module > *name && module[-1] == ' ' && line[strlen(line) - 1] == ')')
        module[-1] = '\0';
    return **name;
}

static void record(JNIEnv *jni, void *data)
{
    Histogram *histogram = data;
    char *rest, *written, name[1024];

    for (char *line = strtok_r(histogram->text, "\n", &rest); line;
         line = strtok_r(nullptr, "\n", &rest)) {
        int64_t row[] = {histogram->time_ns, 0, 0, 0};
        if (!parse_row(line, &row[2], &row[3], &written))
            continue;
        row[1] = sonde_dictionary_string(sonde_recorder_dictionary(),
                                         sonde_class_name(written, name, sizeof name));
        sonde_recorder_event(&counts, row);
        if (histogram->is_mark)
            sonde_recorder_event(&marks, row);
        histogram->n_rows++;
    }
    if (!histogram->n_rows)
        return;
    sonde_recorder_property("histogram_scope", histogram->with_garbage ? "all" : "reachable");
    sonde_recorder_property("histogram_pause_ns", "%lld", (long long)histogram->pause_ns);
}

/* While a thread is in a JNI critical section, the JVM skips the collection and counts garbage too.
 * ZGC and Shenandoah need none, as they visit only what is reachable. */
static int count_reachable(JNIEnv *jni, Histogram *histogram, SondeError *error)
{
    const volatile uint32_t *n_collections = sonde_vm_full_collections();
    bool needs_collection =
        n_collections && sonde_gc_kind() != SONDE_GC_Z && sonde_gc_kind() != SONDE_GC_SHENANDOAH;

    for (int attempt = 1;; attempt++) {
        uint32_t before = needs_collection ? *n_collections : 0;
        int err = sonde_jvm_command(jni, "GC.class_histogram", &histogram->text, error);
        histogram->with_garbage = needs_collection && *n_collections == before;
        if (err || !histogram->with_garbage || attempt == MAX_ATTEMPTS)
            return err;
        free(histogram->text);
    }
}

static int run(JNIEnv *jni, SondeCall *call, SondeError *error)
{
    Histogram histogram = {.time_ns = sonde_now_ns(),
                           .with_garbage = sonde_call_argument(call, "all") != nullptr,
                           .is_mark = sonde_call_argument(call, "mark") != nullptr};
    int err = histogram.with_garbage
                  ? sonde_jvm_command(jni, "GC.class_histogram -all", &histogram.text, error)
                  : count_reachable(jni, &histogram, error);
    if (err)
        return err;

    histogram.pause_ns = sonde_now_ns() - histogram.time_ns;
    sonde_agent_run(record, &histogram);
    free(histogram.text);
    sonde_call_answer(call, "pause_ns", "%lld", (long long)histogram.pause_ns);
    return histogram.n_rows ? 0 : sonde_fail(error, -EIO, "The JVM gave no class histogram.");
}

const SondeCommand sonde_histogram_command = {"histogram", true, run};
