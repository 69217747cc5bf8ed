/* jfr.c: reads the recordings of the JDK's Flight Recorder and of async-profiler. */
#include <sonde/table.h>

#include "format.h"
#include "survey.h"

/* Times from a damaged file stop at about 30 years, so that sums of them cannot overflow. */
#define LONGEST_NS 1e18

typedef struct {
    size_t chunks, first_damage;
    const uint8_t *file;
    GTree *event_counts; /* by type name */
} Outcome;

int64_t jfr_duration(const JfrImporter *importer, int64_t ticks)
{
    double ns = ticks * importer->ns_per_tick;
    return ticks == SONDE_UNKNOWN ? SONDE_UNKNOWN : (int64_t)CLAMP(ns, -LONGEST_NS, LONGEST_NS);
}

static int64_t chunk_begin(const JfrImporter *importer)
{
    return MIN((uint64_t)importer->chunk->start_ns - importer->origin_ns, (uint64_t)LONGEST_NS);
}

int64_t jfr_time(const JfrImporter *importer, const JfrRecord *event)
{
    int64_t ticks = (uint64_t)jfr_number(event, JFR_START_TIME) - importer->chunk->start_ticks;
    int64_t time_ns = chunk_begin(importer) + jfr_duration(importer, MAX(ticks, -INT64_MAX));

    return MAX(time_ns, 0);
}

static bool has_events(const JfrChunk *chunk, const char *name)
{
    const JfrType *type = jfr_type_named(chunk, name);
    return type && type->n_events > 0;
}

static void note_damage(Outcome *outcome, const uint8_t *at)
{
    if (!outcome->first_damage)
        outcome->first_damage = at - outcome->file;
}

static void handle_all(JfrImporter *importer, const GArray *offsets, Outcome *outcome)
{
    for (unsigned i = 0; i < offsets->len; i++) {
        JfrCursor events = jfr_cursor_at(importer->chunk, g_array_index(offsets, uint32_t, i)),
                  event;
        JfrRecord record;
        uint64_t id = 0;

        const JfrType *type =
            jfr_next_event(&events, &id, &event) ? jfr_type(importer->chunk, id) : nullptr;
        if (type && jfr_read_record(importer->chunk, type, &event, &record))
            type->handler->handle(importer, &record);
        else
            note_damage(outcome, events.at);
    }
}

static void count_events(const JfrChunk *chunk, GTree *counts)
{
    for (unsigned i = 0; i < chunk->types->len; i++) {
        const JfrType *type = chunk->types->pdata[i];
        if (!type->handler || type->handler->early)
            continue;
        size_t before = GPOINTER_TO_SIZE(g_tree_lookup(counts, type->handler->name));
        g_tree_insert(counts, (char *)type->handler->name,
                      GSIZE_TO_POINTER(before + type->n_events));
    }
}

static void read_chunk(JfrImporter *importer, const JfrSurvey *survey, Outcome *outcome)
{
    JfrChunk *chunk = importer->chunk;
    bool async_profiler = jfr_type_named(chunk, "profiler.Log");

    /* Settings carry over, but a file may hold chunks of both writers. */
    if (async_profiler != importer->settings.async_profiler)
        importer->settings = (JfrSettings){async_profiler};
    importer->ns_per_tick = 1e9 / chunk->ticks_per_second;
    importer->has_tlab_events = has_events(chunk, "jdk.ObjectAllocationInNewTLAB");
    const JfrType *states = jfr_type_named(chunk, "jdk.types.ThreadState");
    importer->marks_cpu_samples = states && states->pool.n > 2;
    importer->has_cpu_time_events = has_events(chunk, "jdk.CPUTimeSample");

    jfr_learn_meanings(importer, survey->meanings);
    handle_all(importer, survey->early, outcome);
    handle_all(importer, survey->events, outcome);
    if (survey->damage)
        jfr_forget_stacks(importer);
    count_events(chunk, outcome->event_counts);
    outcome->chunks++;

    int64_t begin = chunk_begin(importer);
    sonde_profile_cover(importer->profile, (SondeRange){begin, begin + CLAMP(chunk->duration_ns, 0,
                                                                             (int64_t)LONGEST_NS)});
}

static void set_number(SondeProfile *profile, const char *key, int64_t value)
{
    g_autofree char *text = g_strdup_printf("%" G_GINT64_FORMAT, value);
    sonde_profile_set_property(profile, key, text);
}

static gboolean set_count(void *name, void *count, void *profile)
{
    g_autofree char *key = g_strconcat("events:", name, nullptr);

    set_number(profile, key, GPOINTER_TO_SIZE(count));
    return FALSE;
}

static void conclude(const JfrImporter *importer, const Outcome *outcome)
{
    SondeProfile *profile = importer->profile;
    g_autoptr(GDateTime) start = g_date_time_new_from_unix_utc(importer->origin_ns / SONDE_SECOND);
    g_autofree char *seconds = start ? g_date_time_format(start, "%FT%T") : nullptr;
    g_autofree char *time = g_strdup_printf("%s.%03dZ", seconds ? seconds : "",
                                            (int)(importer->origin_ns / SONDE_MS % 1000));

    sonde_profile_set_property(profile, "format", "JFR");
    sonde_profile_set_property(profile, "start_time", importer->origin_ns > 0 ? time : nullptr);
    set_number(profile, "chunks", outcome->chunks);
    if (importer->lost_samples)
        set_number(profile, "samples_lost", importer->lost_samples);
    g_tree_foreach(outcome->event_counts, set_count, profile);
    if (importer->lost_bytes)
        sonde_profile_add_note(profile, "The recorder lost %" G_GINT64_FORMAT " bytes of events.",
                               importer->lost_bytes);
    if (outcome->first_damage)
        sonde_profile_add_note(profile,
                               "The recording is partial: it is cut short or damaged at byte %zu. "
                               "What could be read is shown.",
                               outcome->first_damage);
}

static int64_t earliest_start(const uint8_t *at, const uint8_t *end)
{
    int64_t earliest = INT64_MAX;

    for (JfrChunk chunk; jfr_chunk_open(&chunk, at, end); at = chunk.end)
        earliest = MIN(earliest, chunk.start_ns);
    return earliest;
}

static void read_chunks(JfrImporter *importer, const SondeInput *input, const uint8_t *end,
                        Outcome *outcome)
{
    const uint8_t *at = outcome->file;
    g_autoptr(JfrSurveyor) surveyor = jfr_surveyor_new(at, end, importer->wanted);

    for (JfrSurvey *survey;
         !g_cancellable_is_cancelled(input->cancel) && (survey = jfr_surveyor_next(surveyor));
         at = survey->chunk.end) {
        sonde_progress_report(input->progress, "Reading", at - outcome->file, end - outcome->file);
        importer->chunk = &survey->chunk;
        if (survey->damage)
            note_damage(outcome, survey->damage);
        if (survey->described)
            read_chunk(importer, survey, outcome);
    }
    if (at < end)
        note_damage(outcome, at);
}

/* The default measure is the first that has samples. */
static void read_wanted(JfrImporter *importer, const SondeInput *input, const uint8_t *end,
                        Outcome *outcome)
{
    int measure = input->measure ? sonde_measure_find(input->measure) : SONDE_MEASURE_CPU;
    size_t n;

    importer->wanted = input->only_samples && measure >= 0 ? 1U << measure : JFR_EVERYTHING;
    read_chunks(importer, input, end, outcome);
    sonde_profile_samples(importer->profile, SONDE_MEASURE_CPU, &n);
    if (n > 0 || !input->only_samples || input->measure)
        return;

    importer->wanted = JFR_EVERYTHING;
    importer->lost_bytes = importer->lost_samples = 0;
    outcome->chunks = 0;
    g_tree_remove_all(outcome->event_counts);
    read_chunks(importer, input, end, outcome);
}

static gboolean check_version(const SondeInput *input, GError **error)
{
    JfrChunk first;

    if (!jfr_chunk_open(&first, input->head, input->head + input->head_size) || first.major == 1 ||
        first.major == 2)
        return TRUE;
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                "it is in JFR format %u.%u, and Sonde reads 1 and 2, which OpenJDK writes",
                first.major, first.minor);
    return FALSE;
}

static gboolean load(SondeProfile *profile, const SondeInput *input, GError **error)
{
    g_autoptr(GBytes) bytes =
        check_version(input, error) ? sonde_input_contents(input, profile, error) : nullptr;
    if (!bytes)
        return FALSE;

    const uint8_t *file = g_bytes_get_data(bytes, nullptr), *end = file + g_bytes_get_size(bytes);
    SondeDictionary *dictionary = sonde_profile_edit_dictionary(profile);
    g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(JfrCursor));
    g_autoptr(GTree) event_counts = g_tree_new((GCompareFunc)strcmp);
    Outcome outcome = {.file = file, .event_counts = event_counts};
    JfrImporter importer = {
        profile,
        dictionary,
        nullptr,
        earliest_start(file, end),
        .counted = sonde_dictionary_string(dictionary, "counted"),
        .java = sonde_dictionary_string(dictionary, "java"),
        .awake = sonde_dictionary_string(dictionary, "awake"),
        .asleep = sonde_dictionary_string(dictionary, "asleep"),
        .native = sonde_dictionary_string(dictionary, "native"),
        .path = path,
    };

    jfr_telemetry_begin(&importer);
    read_wanted(&importer, input, end, &outcome);
    jfr_forget_stacks(&importer);
    jfr_telemetry_end(&importer);
    if (g_cancellable_set_error_if_cancelled(input->cancel, error))
        return FALSE;
    if (outcome.chunks == 0) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                            "it is cut short or damaged before the description of its events");
        return FALSE;
    }
    conclude(&importer, &outcome);
    return TRUE;
}

static bool recognises(const uint8_t *head, size_t size)
{
    return size >= 4 && memcmp(head, "FLR", 4) == 0;
}

const SondeFormat sonde_jfr_format = {"JFR", recognises, load};
