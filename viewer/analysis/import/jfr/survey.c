#include "survey.h"

#include <sonde/parallel.h>

#define MOST_THREADS 4

struct JfrSurveyor {
    const uint8_t *next, *end;
    unsigned wanted, lookahead;
    SondePool *pool;
    GQueue pending;
    JfrSurvey *current;
};

static const JfrHandler *handler_named(const char *name, unsigned wanted)
{
    const JfrHandler *const lists[] = {jfr_sample_handlers, jfr_telemetry_handlers};

    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (const JfrHandler *handler = lists[i]; handler->name; handler++)
            if (g_str_equal(handler->name, name))
                return handler->gives & wanted ? handler : nullptr;
    return nullptr;
}

static void survey_events(JfrSurvey *survey, unsigned wanted)
{
    JfrChunk *chunk = &survey->chunk;
    JfrCursor events = jfr_cursor_at(chunk, JFR_HEADER_BYTES), event;
    uint64_t id;

    for (uint32_t offset = JFR_HEADER_BYTES; jfr_next_event(&events, &id, &event);
         offset = events.at - chunk->start) {
        JfrType *type = id > JFR_CHECKPOINT_EVENT ? jfr_type(chunk, id) : nullptr;
        if (id == JFR_CHECKPOINT_EVENT)
            jfr_read_checkpoint(chunk, &event);
        if (!survey->damage && (event.failed || (!type && id > JFR_CHECKPOINT_EVENT)))
            survey->damage = chunk->start + offset;
        if (type && type->n_events++ == 0)
            type->handler = handler_named(type->name, wanted);
        if (type && type->handler)
            g_array_append_val(type->handler->early ? survey->early : survey->events, offset);
    }
    if (!survey->damage && (events.failed || !chunk->whole))
        survey->damage = events.at;
}

static void add_meaning(JfrSurvey *survey, uint64_t key, uint64_t hash)
{
    g_array_append_vals(survey->meanings, &(JfrMeaning){key, (uint32_t)hash | 1}, 1);
}

static uint64_t hash_method(const JfrChunk *chunk, const JfrType *type, uint32_t offset,
                            GString *text)
{
    JfrCursor cursor = jfr_cursor_at(chunk, offset);
    JfrRecord method;

    if (!jfr_read_record(chunk, type, &cursor, &method))
        return 0;
    jfr_append_text(chunk, &method, JFR_TYPE, g_string_truncate(text, 0));
    jfr_append_text(chunk, &method, JFR_NAME, g_string_append_c(text, '.'));
    jfr_append_text(chunk, &method, JFR_DESCRIPTOR, text);
    return sonde_hash(text->str, text->len);
}

/* Of the methods, the kinds of frame, and the order of a frame's fields. */
static void survey_meanings(JfrSurvey *survey)
{
    const JfrType *frame = jfr_type_named(&survey->chunk, "jdk.types.StackFrame");
    g_autoptr(GString) text = g_string_new(nullptr);

    for (unsigned place = 0; frame && place < frame->fields->len; place++) {
        const JfrField *field = &g_array_index(frame->fields, JfrField, place);
        const GArray *constants = field->pooled ? field->type->constants : nullptr;
        uint64_t salt = sonde_hash(&place, sizeof place);

        add_meaning(survey, ~salt, 2 * field->slot);
        for (unsigned i = 0; constants && i < constants->len; i++) {
            const JfrConstant *constant = &g_array_index(constants, JfrConstant, i);
            add_meaning(survey, constant->key ^ salt,
                        field->slot == JFR_METHOD
                            ? hash_method(&survey->chunk, field->type, constant->offset, text)
                            : constant->hash);
        }
    }
}

static void run_survey(void *task, void *data)
{
    JfrSurvey *survey = task;
    JfrSurveyor *surveyor = data;
    JfrChunk *chunk = &survey->chunk;

    survey->described = chunk->ticks_per_second > 0 && jfr_chunk_describe(chunk);
    if (survey->described) {
        survey_events(survey, surveyor->wanted);
        survey_meanings(survey);
    } else {
        survey->damage = chunk->start + JFR_HEADER_BYTES;
    }
}

static void free_survey(void *data)
{
    JfrSurvey *survey = data;

    jfr_chunk_close(&survey->chunk);
    g_array_unref(survey->early);
    g_array_unref(survey->events);
    g_array_unref(survey->meanings);
    g_free(survey);
}

JfrSurveyor *jfr_surveyor_new(const uint8_t *file, const uint8_t *end, unsigned wanted)
{
    JfrSurveyor *surveyor = g_new(JfrSurveyor, 1);
    unsigned threads = MIN(g_get_num_processors(), MOST_THREADS);

    *surveyor = (JfrSurveyor){file, end, wanted, threads + 1,
                              sonde_pool_new("sonde-jfr", threads, run_survey, surveyor)};
    return surveyor;
}

JfrSurvey *jfr_surveyor_next(JfrSurveyor *surveyor)
{
    JfrChunk chunk;

    while (surveyor->pending.length < surveyor->lookahead &&
           jfr_chunk_open(&chunk, surveyor->next, surveyor->end)) {
        JfrSurvey *survey = g_new(JfrSurvey, 1);
        *survey = (JfrSurvey){chunk, .early = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                              .events = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                              .meanings = g_array_new(FALSE, FALSE, sizeof(JfrMeaning))};
        surveyor->next = chunk.end;
        g_queue_push_tail(&surveyor->pending, survey);
        sonde_pool_add(surveyor->pool, survey);
    }
    g_clear_pointer(&surveyor->current, free_survey);
    surveyor->current = g_queue_pop_head(&surveyor->pending);
    sonde_pool_await(surveyor->pool, surveyor->current);
    return surveyor->current;
}

void jfr_surveyor_free(JfrSurveyor *surveyor)
{
    sonde_pool_free(surveyor->pool);
    g_queue_clear_full(&surveyor->pending, free_survey);
    g_clear_pointer(&surveyor->current, free_survey);
    g_free(surveyor);
}
