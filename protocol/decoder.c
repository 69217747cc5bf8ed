#include <sonde/decoder.h>

#include <errno.h>
#include <stdlib.h>

#include <sonde/text.h>

#include "arena.h"
#include "sonde.pb-c.h"

/* About 36 years either way, so that sums and differences of times cannot overflow. */
#define MAX_TIME_NS (INT64_C(1) << 60)

/* How many definitions before its turn an entry is fetched. */
#define LOOKAHEAD 16

struct SondeUnpacked {
    Sonde__Flush *flush;
    SondeArena memory;
};

/* The dictionary's id for each number of a chunk, by the kind of entry. */
typedef struct {
    SONDE_ARRAY(uint32_t) ids[SONDE_N_FIELD_TYPES];
    bool open;
} Chunk;

struct SondeDecoder {
    SondeDictionary *dictionary;
    SondeDecoderSink sink;
    void *data;
    Chunk chunk, alone;
    SONDE_ARRAY(SondeSample) samples;
};

/* Replaces a number by its id. */
static bool resolve(const Chunk *chunk, SondeFieldType type, uint32_t *numbers, size_t n)
{
    for (size_t i = 0; i < n; i++) {
        if (numbers[i] > chunk->ids[type].n)
            return false;
        numbers[i] = numbers[i] ? chunk->ids[type].items[numbers[i] - 1] : 0;
    }
    return true;
}

static bool is_time(int64_t time_ns)
{
    return time_ns > -MAX_TIME_NS && time_ns < MAX_TIME_NS;
}

static bool sum_times(int64_t *deltas, size_t n)
{
    uint64_t time_ns = 0;

    for (size_t i = 0; i < n; i++) {
        deltas[i] = (int64_t)(time_ns += deltas[i]);
        if (!is_time(deltas[i]))
            return false;
    }
    return true;
}

static const uint32_t *method_parts(const Sonde__Flush *flush, size_t i, uint32_t parts[4])
{
    parts[0] = flush->method_class[i];
    parts[1] = flush->method_name[i];
    parts[2] = flush->method_signature[i];
    parts[3] = flush->method_file[i];
    return parts;
}

static bool define_methods(SondeDictionary *dictionary, Chunk *chunk, Sonde__Flush *flush)
{
    for (size_t i = 0; i < flush->n_strings; i++)
        chunk->ids[SONDE_FIELD_STRING].items[chunk->ids[SONDE_FIELD_STRING].n++] =
            sonde_dictionary_string(dictionary, flush->strings[i]);

    size_t n = flush->n_method_name;
    if (flush->n_method_class != n || flush->n_method_signature != n || flush->n_method_file != n ||
        !resolve(chunk, SONDE_FIELD_STRING, flush->method_class, n) ||
        !resolve(chunk, SONDE_FIELD_STRING, flush->method_name, n) ||
        !resolve(chunk, SONDE_FIELD_STRING, flush->method_signature, n) ||
        !resolve(chunk, SONDE_FIELD_STRING, flush->method_file, n))
        return false;
    for (size_t i = 0; i < n; i++) {
        uint32_t parts[4];
        if (i + LOOKAHEAD < n)
            sonde_dictionary_expect_method(dictionary, method_parts(flush, i + LOOKAHEAD, parts));
        chunk->ids[SONDE_FIELD_METHOD].items[chunk->ids[SONDE_FIELD_METHOD].n++] =
            sonde_dictionary_method_of(dictionary, method_parts(flush, i, parts));
    }
    return true;
}

static bool define_frames(SondeDictionary *dictionary, Chunk *chunk, Sonde__Flush *flush)
{
    size_t n = flush->n_frame_method;
    if (flush->n_frame_line != n || flush->n_frame_kind != n ||
        !resolve(chunk, SONDE_FIELD_METHOD, flush->frame_method, n))
        return false;

    for (size_t i = 0; i < n; i++) {
        const size_t soon = i + LOOKAHEAD;
        uint32_t kind = flush->frame_kind[i];
        if (soon < n)
            sonde_dictionary_expect_frame(dictionary, flush->frame_method[soon],
                                          flush->frame_line[soon], flush->frame_kind[soon]);
        chunk->ids[SONDE_FIELD_FRAME].items[chunk->ids[SONDE_FIELD_FRAME].n++] =
            sonde_dictionary_frame(dictionary, flush->frame_method[i], flush->frame_line[i],
                                   kind < SONDE_N_FRAME_KINDS ? kind : SONDE_FRAME_JAVA);
    }
    return true;
}

/* Only an entry whose caller is defined by now can be fetched ahead. */
static void expect_stack(const SondeDictionary *dictionary, const Chunk *chunk,
                         const Sonde__Flush *flush, size_t i)
{
    uint32_t caller = chunk->ids[SONDE_FIELD_STACK].n + 1 + LOOKAHEAD - flush->stack_distance[i];

    if (resolve(chunk, SONDE_FIELD_STACK, &caller, 1))
        sonde_dictionary_expect_push(dictionary, caller, flush->stack_frame[i]);
}

static bool define_stacks(SondeDictionary *dictionary, Chunk *chunk, Sonde__Flush *flush)
{
    size_t n = flush->n_stack_frame;
    if (flush->n_stack_distance != n || !resolve(chunk, SONDE_FIELD_FRAME, flush->stack_frame, n))
        return false;

    for (size_t i = 0; i < n; i++) {
        size_t *defined = &chunk->ids[SONDE_FIELD_STACK].n;
        uint32_t caller = *defined + 1 - flush->stack_distance[i];
        if (i + LOOKAHEAD < n)
            expect_stack(dictionary, chunk, flush, i + LOOKAHEAD);
        if (!resolve(chunk, SONDE_FIELD_STACK, &caller, 1))
            return false;
        chunk->ids[SONDE_FIELD_STACK].items[(*defined)++] =
            sonde_dictionary_push(dictionary, caller, flush->stack_frame[i]);
    }
    return true;
}

static bool define_threads(SondeDictionary *dictionary, Chunk *chunk, Sonde__Flush *flush)
{
    size_t *defined = &chunk->ids[SONDE_FIELD_THREAD].n;

    for (size_t i = 0; i < flush->n_threads; i++) {
        const Sonde__Thread *message = flush->threads[i];
        if (message->number == 0 || message->number > *defined + 1)
            return false;

        SondeThread thread = {message->key, message->name, message->tid,
                              message->kind < SONDE_N_THREAD_KINDS ? message->kind : 0};
        *defined += message->number > *defined;
        chunk->ids[SONDE_FIELD_THREAD].items[message->number - 1] =
            sonde_dictionary_thread(dictionary, &thread);
    }
    return true;
}

static bool check_samples(const Chunk *chunk, Sonde__Samples *samples)
{
    size_t n = samples->n_weights;

    return samples->n_counts == n && samples->n_threads == n && samples->n_stacks == n &&
           samples->n_labels == n && (samples->n_time_deltas == n || !samples->n_time_deltas) &&
           sum_times(samples->time_deltas, samples->n_time_deltas) &&
           resolve(chunk, SONDE_FIELD_THREAD, samples->threads, n) &&
           resolve(chunk, SONDE_FIELD_STACK, samples->stacks, n) &&
           resolve(chunk, SONDE_FIELD_STRING, samples->labels, n);
}

static bool check_column(const Chunk *chunk, Sonde__Events__Column *column)
{
    if (column->type == SONDE_FIELD_TIME)
        return sum_times(column->values, column->n_values);
    /* A later release's type of field reads as a number that nobody asks for. */
    if (column->type == SONDE_FIELD_NUMBER || column->type >= SONDE_N_FIELD_TYPES)
        return true;

    for (size_t i = 0; i < column->n_values; i++) {
        uint32_t number = column->values[i];
        if (number != column->values[i] || !resolve(chunk, column->type, &number, 1))
            return false;
        column->values[i] = number;
    }
    return true;
}

static bool check_events(const Chunk *chunk, Sonde__Events *events)
{
    if (events->n_columns == 0 || events->n_columns > SONDE_MAX_FIELDS ||
        events->retention >= SONDE_N_RETENTIONS)
        return false;
    for (size_t i = 0; i < events->n_columns; i++)
        if (events->columns[i]->n_values != events->columns[0]->n_values ||
            !check_column(chunk, events->columns[i]))
            return false;
    return true;
}

static bool make_room(SondeDecoder *decoder, Chunk *chunk, const Sonde__Flush *flush)
{
    const size_t added[SONDE_N_FIELD_TYPES] = {[SONDE_FIELD_STRING] = flush->n_strings,
                                               [SONDE_FIELD_METHOD] = flush->n_method_name,
                                               [SONDE_FIELD_FRAME] = flush->n_frame_method,
                                               [SONDE_FIELD_STACK] = flush->n_stack_frame,
                                               [SONDE_FIELD_THREAD] = flush->n_threads};

    for (int type = 0; type < SONDE_N_FIELD_TYPES; type++)
        if (!SONDE_RESERVE(chunk->ids[type], chunk->ids[type].n + added[type]))
            return false;
    for (size_t i = 0; i < flush->n_samples; i++)
        if (!SONDE_RESERVE(decoder->samples, flush->samples[i]->n_weights))
            return false;
    return true;
}

/* Interns the definitions, and rewrites the flush's numbers as ids. */
static int translate(SondeDecoder *decoder, Chunk *chunk, Sonde__Flush *flush)
{
    SondeDictionary *dictionary = decoder->dictionary;

    if (flush->scope != SONDE__FLUSH__SCOPE__CONTINUES_CHUNK) {
        for (int type = 0; type < SONDE_N_FIELD_TYPES; type++)
            chunk->ids[type].n = 0;
        chunk->open = true;
    }
    if (!make_room(decoder, chunk, flush))
        return -ENOMEM;

    bool good = chunk->open && is_time(flush->begin_ns) && is_time(flush->end_ns) &&
                flush->n_gauge_names == flush->n_gauge_values &&
                define_methods(dictionary, chunk, flush) &&
                define_frames(dictionary, chunk, flush) &&
                define_stacks(dictionary, chunk, flush) && define_threads(dictionary, chunk, flush);
    for (size_t i = 0; good && i < flush->n_samples; i++)
        good = check_samples(chunk, flush->samples[i]);
    for (size_t i = 0; good && i < flush->n_events; i++)
        good = check_events(chunk, flush->events[i]);
    return good ? 0 : -EBADMSG;
}

static void deliver_samples(SondeDecoder *decoder, const Sonde__Samples *samples)
{
    int measure = sonde_measure_find(samples->measure);
    if (measure < 0)
        return;

    for (size_t i = 0; i < samples->n_weights; i++)
        decoder->samples.items[i] = (SondeSample){
            .time_ns = samples->n_time_deltas ? samples->time_deltas[i] : SONDE_TIME_FOLDED,
            .weight = samples->weights[i],
            .count = samples->counts[i],
            .thread = samples->threads[i],
            .stack = samples->stacks[i],
            .label = samples->labels[i],
        };
    decoder->sink.samples(decoder->data, measure, decoder->samples.items, samples->n_weights);
}

static void deliver_events(SondeDecoder *decoder, const Sonde__Events *events)
{
    SondeField fields[SONDE_MAX_FIELDS];
    int64_t *columns[SONDE_MAX_FIELDS];

    for (size_t i = 0; i < events->n_columns; i++) {
        const Sonde__Events__Column *column = events->columns[i];
        fields[i] =
            (SondeField){column->name, column->type < SONDE_N_FIELD_TYPES ? column->type : 0};
        columns[i] = column->values;
    }
    SondeEventType type = {events->name, events->retention, fields, events->n_columns};
    decoder->sink.events(decoder->data, &type, columns, events->columns[0]->n_values);
}

/* protobuf-c shares one read-only empty string. */
static const char *cleaned(char *text)
{
    if (*text)
        sonde_text_clean(text);
    return text;
}

static void deliver(SondeDecoder *decoder, const Sonde__Flush *flush)
{
    const SondeDecoderSink *sink = &decoder->sink;

    if (sink->flush)
        sink->flush(decoder->data,
                    &(SondeFlushInfo){flush->begin_ns, flush->end_ns, flush->sequence,
                                      (SondeDiscard)flush->discard});
    for (size_t i = 0; sink->samples && i < flush->n_samples; i++)
        deliver_samples(decoder, flush->samples[i]);
    for (size_t i = 0; sink->events && i < flush->n_events; i++)
        deliver_events(decoder, flush->events[i]);
    for (size_t i = 0; sink->gauge && i < flush->n_gauge_names; i++)
        sink->gauge(decoder->data, cleaned(flush->gauge_names[i]), flush->end_ns,
                    flush->gauge_values[i]);
    for (size_t i = 0; sink->property && i < flush->n_properties; i++)
        sink->property(decoder->data, cleaned(flush->properties[i]->key),
                       cleaned(flush->properties[i]->value));
}

/* An arena's pages are aligned, and so is all that it hands out if every size is. */
static void *allocate(void *arena, size_t size)
{
    return sonde_arena_alloc(arena, (size + sizeof(uint64_t)) & -sizeof(uint64_t));
}

static void keep(void *arena, void *memory)
{
}

SondeUnpacked *sonde_flush_unpack(const SondeBlockView *block)
{
    SondeUnpacked *unpacked = calloc(1, sizeof *unpacked);
    uint8_t *data;
    size_t size;

    if (unpacked && sonde_block_expand(block, &data, &size) == 0) {
        unpacked->flush = sonde__flush__unpack(
            &(ProtobufCAllocator){allocate, keep, &unpacked->memory}, size, data);
        free(data);
    }
    if (unpacked && unpacked->flush)
        return unpacked;
    sonde_unpacked_free(unpacked);
    return nullptr;
}

void sonde_unpacked_free(SondeUnpacked *unpacked)
{
    if (unpacked)
        sonde_arena_clear(&unpacked->memory);
    free(unpacked);
}

int sonde_decoder_take(SondeDecoder *decoder, SondeUnpacked *unpacked)
{
    if (!unpacked) {
        decoder->chunk.open = false;
        return -EBADMSG;
    }

    Sonde__Flush *flush = unpacked->flush;
    bool alone = flush->scope == SONDE__FLUSH__SCOPE__STANDS_ALONE;
    Chunk *chunk = alone ? &decoder->alone : &decoder->chunk;
    int err = translate(decoder, chunk, flush);
    if (err)
        chunk->open = false;
    else
        deliver(decoder, flush);
    return err;
}

int sonde_decoder_feed(SondeDecoder *decoder, const SondeBlockView *block)
{
    SondeUnpacked *unpacked = sonde_flush_unpack(block);
    int err = sonde_decoder_take(decoder, unpacked);

    sonde_unpacked_free(unpacked);
    return err;
}

bool sonde_decoder_take_over(SondeDecoder *decoder, const SondeDecoder *old,
                             uint32_t (*translate_id)(void *data, SondeFieldType type, uint32_t id),
                             void *data)
{
    for (int type = 0; type < SONDE_N_FIELD_TYPES; type++)
        for (size_t i = 0; i < old->chunk.ids[type].n; i++)
            if (!SONDE_PUSH(decoder->chunk.ids[type],
                            translate_id(data, type, old->chunk.ids[type].items[i])))
                return false;
    decoder->chunk.open = old->chunk.open;
    return true;
}

SondeDecoder *sonde_decoder_new(SondeDictionary *dictionary, const SondeDecoderSink *sink,
                                void *data)
{
    SondeDecoder *decoder = calloc(1, sizeof *decoder);
    if (decoder)
        *decoder = (SondeDecoder){.dictionary = dictionary, .sink = *sink, .data = data};
    return decoder;
}

void sonde_decoder_free(SondeDecoder *decoder)
{
    if (!decoder)
        return;
    for (int type = 0; type < SONDE_N_FIELD_TYPES; type++) {
        free(decoder->chunk.ids[type].items);
        free(decoder->alone.ids[type].items);
    }
    free(decoder->samples.items);
    free(decoder);
}
