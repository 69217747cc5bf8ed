#include <sonde/encoder.h>

#include <stdlib.h>

#include "arena.h"
#include "numbering.h"

typedef SONDE_ARRAY(int64_t) Values;
typedef SONDE_ARRAY(uint32_t) Numbers;

typedef struct {
    Values time_deltas, weights, counts;
    Numbers threads, stacks, labels;
    int64_t last_ns;
    Sonde__Samples message;
} Samples;

typedef struct {
    Values values;
    int64_t last_ns;
    Sonde__Events__Column message;
} Column;

typedef struct {
    const SondeEventType *type;
    Sonde__Events message;
    Sonde__Events__Column *column_list[SONDE_MAX_FIELDS];
    Column columns[];
} Events;

/* What the next flush holds. */
typedef struct {
    Samples samples[SONDE_N_MEASURES];
    SONDE_ARRAY(Events *) events;
    SONDE_ARRAY(Sonde__Events *) event_list;
    SONDE_ARRAY(char *) gauge_names;
    Values gauge_values;
    SONDE_ARRAY(Sonde__Property) properties;
    SONDE_ARRAY(Sonde__Property *) property_list;
    SondeArena texts;
    size_t n_values;
    bool failed;
} Pending;

struct SondeEncoder {
    SondeNumbering *numbering;
    Sonde__Flush__Scope scope;
    Pending pending;
};

#define ADD(pending, array, ...)                                                                   \
    ((pending)->n_values++, (pending)->failed |= !SONDE_PUSH(array, __VA_ARGS__))

static int64_t advance(int64_t *last_ns, int64_t time_ns)
{
    int64_t delta = (int64_t)((uint64_t)time_ns - (uint64_t)*last_ns);
    *last_ns = time_ns;
    return delta;
}

void sonde_encoder_sample(SondeEncoder *encoder, SondeMeasure measure, const SondeSample *sample)
{
    SondeNumbering *numbering = encoder->numbering;
    Pending *pending = &encoder->pending;
    Samples *samples = &pending->samples[measure];

    if (sample->time_ns != SONDE_TIME_FOLDED)
        ADD(pending, samples->time_deltas, advance(&samples->last_ns, sample->time_ns));
    ADD(pending, samples->weights, sample->weight);
    ADD(pending, samples->counts, sample->count);
    ADD(pending, samples->threads,
        sonde_numbering_of(numbering, SONDE_FIELD_THREAD, sample->thread));
    ADD(pending, samples->stacks, sonde_numbering_of(numbering, SONDE_FIELD_STACK, sample->stack));
    ADD(pending, samples->labels, sonde_numbering_of(numbering, SONDE_FIELD_STRING, sample->label));
}

static Events *find_events(Pending *pending, const SondeEventType *type)
{
    for (size_t i = 0; i < pending->events.n; i++)
        if (pending->events.items[i]->type == type)
            return pending->events.items[i];

    Events *events = calloc(1, sizeof *events + type->n_fields * sizeof(Column));
    if (!events || type->n_fields > SONDE_MAX_FIELDS || !SONDE_PUSH(pending->events, events)) {
        free(events);
        pending->failed = true;
        return nullptr;
    }
    events->type = type;
    pending->n_values++;
    return events;
}

void sonde_encoder_event(SondeEncoder *encoder, const SondeEventType *type, const int64_t *values)
{
    Events *events = find_events(&encoder->pending, type);

    for (size_t i = 0; events && values && i < type->n_fields; i++) {
        Column *column = &events->columns[i];
        int64_t value = values[i];
        if (type->fields[i].type == SONDE_FIELD_TIME)
            value = advance(&column->last_ns, value);
        else if (type->fields[i].type != SONDE_FIELD_NUMBER)
            value = sonde_numbering_of(encoder->numbering, type->fields[i].type, value);
        ADD(&encoder->pending, column->values, value);
    }
}

static char *copy_text(Pending *pending, const char *text)
{
    char *copy = sonde_arena_copy(&pending->texts, text);
    pending->failed |= !copy;
    return copy;
}

void sonde_encoder_gauge(SondeEncoder *encoder, const char *name, int64_t value)
{
    Pending *pending = &encoder->pending;
    char *copy = copy_text(pending, name);

    ADD(pending, pending->gauge_names, copy);
    ADD(pending, pending->gauge_values, value);
}

void sonde_encoder_property(SondeEncoder *encoder, const char *key, const char *value)
{
    Pending *pending = &encoder->pending;
    Sonde__Property property = SONDE__PROPERTY__INIT;

    property.key = copy_text(pending, key);
    property.value = copy_text(pending, value);
    ADD(pending, pending->properties, property);
}

size_t sonde_encoder_pending(const SondeEncoder *encoder)
{
    return encoder->pending.n_values;
}

#define POINT(message, field, array)                                                               \
    ((message)->field = (array).items, (message)->n_##field = (array).n)

static Sonde__Samples *describe_samples(Samples *samples, SondeMeasure measure)
{
    Sonde__Samples *message = &samples->message;

    sonde__samples__init(message);
    message->measure = (char *)sonde_measures[measure].name;
    POINT(message, time_deltas, samples->time_deltas);
    POINT(message, threads, samples->threads);
    POINT(message, stacks, samples->stacks);
    POINT(message, labels, samples->labels);
    POINT(message, weights, samples->weights);
    POINT(message, counts, samples->counts);
    return message;
}

static Sonde__Events *describe_events(Events *events)
{
    const SondeEventType *type = events->type;

    for (size_t i = 0; i < type->n_fields; i++) {
        Sonde__Events__Column *column = events->column_list[i] = &events->columns[i].message;
        sonde__events__column__init(column);
        column->name = (char *)type->fields[i].name;
        column->type = type->fields[i].type;
        POINT(column, values, events->columns[i].values);
    }
    sonde__events__init(&events->message);
    events->message.name = (char *)type->name;
    events->message.retention = type->retention;
    events->message.columns = events->column_list;
    events->message.n_columns = type->n_fields;
    return &events->message;
}

static void clear(Pending *pending)
{
    for (int i = 0; i < SONDE_N_MEASURES; i++) {
        Samples *samples = &pending->samples[i];
        free(samples->time_deltas.items);
        free(samples->weights.items);
        free(samples->counts.items);
        free(samples->threads.items);
        free(samples->stacks.items);
        free(samples->labels.items);
    }
    for (size_t i = 0; i < pending->events.n; i++) {
        Events *events = pending->events.items[i];
        for (size_t j = 0; j < events->type->n_fields; j++)
            free(events->columns[j].values.items);
        free(events);
    }
    free(pending->events.items);
    free(pending->event_list.items);
    free(pending->gauge_names.items);
    free(pending->gauge_values.items);
    free(pending->properties.items);
    free(pending->property_list.items);
    sonde_arena_clear(&pending->texts);
    *pending = (Pending){};
}

SondeBlock *sonde_encoder_flush(SondeEncoder *encoder, const SondeFlushInfo *info)
{
    Pending *pending = &encoder->pending;
    Sonde__Samples *sample_list[SONDE_N_MEASURES];
    Sonde__Flush flush = SONDE__FLUSH__INIT;

    flush.scope = encoder->scope;
    flush.discard = (Sonde__Flush__Discard)info->discard;
    flush.sequence = info->sequence;
    flush.begin_ns = info->begin_ns;
    flush.end_ns = info->end_ns;
    flush.samples = sample_list;
    for (int i = 0; i < SONDE_N_MEASURES; i++)
        if (pending->samples[i].weights.n)
            sample_list[flush.n_samples++] = describe_samples(&pending->samples[i], i);
    for (size_t i = 0; i < pending->events.n; i++)
        ADD(pending, pending->event_list, describe_events(pending->events.items[i]));
    for (size_t i = 0; i < pending->properties.n; i++)
        ADD(pending, pending->property_list, &pending->properties.items[i]);
    POINT(&flush, events, pending->event_list);
    POINT(&flush, properties, pending->property_list);
    POINT(&flush, gauge_names, pending->gauge_names);
    POINT(&flush, gauge_values, pending->gauge_values);

    SondeBlock *block = nullptr;
    if (sonde_numbering_define(encoder->numbering, &flush) && !pending->failed)
        block = sonde_block_pack(SONDE_BLOCK_FLUSH, &flush.base, true);
    clear(pending);

    if (!block || encoder->scope == SONDE__FLUSH__SCOPE__STANDS_ALONE)
        sonde_encoder_new_chunk(encoder);
    else
        encoder->scope = SONDE__FLUSH__SCOPE__CONTINUES_CHUNK;
    return block;
}

void sonde_encoder_new_chunk(SondeEncoder *encoder)
{
    sonde_numbering_restart(encoder->numbering);
    if (encoder->scope != SONDE__FLUSH__SCOPE__STANDS_ALONE)
        encoder->scope = SONDE__FLUSH__SCOPE__STARTS_CHUNK;
}

SondeEncoder *sonde_encoder_new(const SondeDictionary *dictionary, bool stands_alone)
{
    SondeEncoder *encoder = calloc(1, sizeof *encoder);
    if (!encoder || !(encoder->numbering = sonde_numbering_new(dictionary))) {
        free(encoder);
        return nullptr;
    }
    encoder->scope =
        stands_alone ? SONDE__FLUSH__SCOPE__STANDS_ALONE : SONDE__FLUSH__SCOPE__STARTS_CHUNK;
    return encoder;
}

void sonde_encoder_free(SondeEncoder *encoder)
{
    if (!encoder)
        return;
    clear(&encoder->pending);
    sonde_numbering_free(encoder->numbering);
    free(encoder);
}
