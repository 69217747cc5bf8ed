#include "flush.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "history.h"
#include "totals.h"

/* A chunk ends at these sizes. The limits are what one drain may add beyond them. */
#define CHUNK_STACKS 100000
#define CHUNK_THREADS 10000
#define FLUSH_VALUES 200000
static const SondeDictionaryLimits limits = {32 << 20, 1000000, 200000};

typedef struct {
    const SondeEventType *type;
    SondeEncoder *encoder;
} State;

typedef struct {
    char *key, *value;
} Property;

static SondeDictionary *dictionary;
static SondeEncoder *detail, *lasting, *preamble;
static SONDE_ARRAY(State) states;
static SONDE_ARRAY(Property) properties;
static SondeGaugeObserver gauge_observer;
static uint32_t generation = 1;
static int64_t origin_ns, flushed_ns;
static uint64_t lost_flushes;
static bool paused, starts_chunk = true;

static void record_start_time(void)
{
    struct timespec now;
    struct tm utc;
    char text[32];

    origin_ns = sonde_now_ns();
    clock_gettime(CLOCK_REALTIME, &now);
    strftime(text, sizeof text, "%FT%T", gmtime_r(&now.tv_sec, &utc));
    sonde_recorder_property("start_time", "%s.%03dZ", text, (int)(now.tv_nsec / SONDE_MS));
}

int sonde_recorder_init(void)
{
    dictionary = sonde_dictionary_new(&limits);
    detail = sonde_encoder_new(dictionary, false);
    lasting = sonde_encoder_new(dictionary, true);
    preamble = sonde_encoder_new(dictionary, true);
    if (!dictionary || !detail || !lasting || !preamble)
        return -ENOMEM;

    record_start_time();
    sonde_recorder_property("agent_version", SONDE_VERSION);
    return 0;
}

SondeDictionary *sonde_recorder_dictionary(void)
{
    return dictionary;
}

uint32_t sonde_recorder_generation(void)
{
    return generation;
}

int64_t sonde_recorder_elapsed_ns(void)
{
    return sonde_now_ns() - origin_ns;
}

void sonde_recorder_set_paused(bool value)
{
    paused = value;
}

static bool emit(SondeEncoder *encoder, SondeHistoryEntry entry, SondeFlushInfo info)
{
    info.sequence = sonde_history_next_sequence();
    entry.block = sonde_encoder_flush(encoder, &info);
    entry.time_ns = sonde_recorder_elapsed_ns();
    if (entry.block && sonde_history_add(&entry))
        return true;
    sonde_recorder_property("warning_memory",
                            "%llu parts of the recording were lost: the agent "
                            "ran out of memory.",
                            (unsigned long long)++lost_flushes);
    return false;
}

static void flush_detail(void)
{
    if (!sonde_encoder_pending(detail))
        return;

    SondeHistoryEntry entry = {.retention = SONDE_KEEP_DETAIL, .starts_chunk = starts_chunk};
    starts_chunk = !emit(detail, entry, (SondeFlushInfo){});
    if (starts_chunk)
        sonde_encoder_new_chunk(detail);
}

void sonde_recorder_sample(SondeMeasure measure, const SondeSample *sample)
{
    if (paused)
        return;

    SondeSample shifted = *sample;
    shifted.time_ns -= origin_ns;
    sonde_encoder_sample(detail, measure, &shifted);
    if (sonde_encoder_pending(detail) > FLUSH_VALUES)
        flush_detail();
}

static SondeEncoder *encoder_of_state(const SondeEventType *type)
{
    for (size_t i = 0; i < states.n; i++)
        if (states.items[i].type == type)
            return states.items[i].encoder;

    State state = {type, sonde_encoder_new(dictionary, true)};
    if (state.encoder && SONDE_PUSH(states, state))
        return state.encoder;
    sonde_encoder_free(state.encoder);
    return nullptr;
}

void sonde_recorder_event(const SondeEventType *type, const int64_t *values)
{
    SondeEncoder *encoder = type->retention == SONDE_KEEP_LATEST ? encoder_of_state(type)
                            : type->retention == SONDE_KEEP_HOUR ? lasting
                            : paused                             ? nullptr
                                                                 : detail;
    if (!encoder || type->n_fields > SONDE_MAX_FIELDS)
        return;

    int64_t shifted[SONDE_MAX_FIELDS];
    for (size_t i = 0; values && i < type->n_fields; i++)
        shifted[i] = values[i] - (type->fields[i].type == SONDE_FIELD_TIME ? origin_ns : 0);
    sonde_encoder_event(encoder, type, values ? shifted : nullptr);
    if (sonde_encoder_pending(detail) > FLUSH_VALUES)
        flush_detail();
}

void sonde_recorder_observe_gauges(SondeGaugeObserver observer)
{
    gauge_observer = observer;
}

void sonde_recorder_gauge(const char *name, int64_t value)
{
    if (gauge_observer)
        gauge_observer(name, value);
    if (value != SONDE_UNKNOWN)
        sonde_encoder_gauge(lasting, name, value);
}

static Property *find_property(const char *key)
{
    for (size_t i = 0; i < properties.n; i++)
        if (strcmp(properties.items[i].key, key) == 0)
            return &properties.items[i];
    return nullptr;
}

const char *sonde_recorder_get_property(const char *key)
{
    const Property *property = find_property(key);
    return property && *property->value ? property->value : nullptr;
}

static Property *add_property(const char *key)
{
    Property property = {strdup(key), nullptr};
    if (property.key && SONDE_PUSH(properties, property))
        return &properties.items[properties.n - 1];
    free(property.key);
    return nullptr;
}

void sonde_recorder_property(const char *key, const char *format, ...)
{
    char *value;
    va_list arguments;

    va_start(arguments, format);
    int length = vasprintf(&value, format, arguments);
    va_end(arguments);
    if (length < 0)
        return;

    Property *property = find_property(key);
    bool changed = strcmp(property ? property->value : "", value) != 0;
    if (!changed || (!property && !(property = add_property(key)))) {
        free(value);
        return;
    }
    free(property->value);
    property->value = value;
    sonde_encoder_property(lasting, key, value);
}

SondeBlock *sonde_recorder_preamble(bool covers_past)
{
    for (size_t i = 0; i < properties.n; i++)
        sonde_encoder_property(preamble, properties.items[i].key, properties.items[i].value);
    return sonde_encoder_flush(preamble, &(SondeFlushInfo){.begin_ns = covers_past ? 0 : flushed_ns,
                                                           .end_ns = flushed_ns,
                                                           .discard = SONDE_DISCARD_EVERYTHING});
}

static void flush_states(void)
{
    for (size_t i = 0; i < states.n; i++)
        if (sonde_encoder_pending(states.items[i].encoder))
            emit(states.items[i].encoder,
                 (SondeHistoryEntry){.retention = SONDE_KEEP_LATEST, .state = states.items[i].type},
                 (SondeFlushInfo){});
}

/* No encoder may hold data here. */
void sonde_recorder_end_chunk(void)
{
    sonde_dictionary_forget_stacks(dictionary);
    sonde_encoder_new_chunk(detail);
    starts_chunk = true;
    generation += generation == UINT32_MAX ? 2 : 1;
}

static bool chunk_is_full(void)
{
    return dictionary->stacks.n > CHUNK_STACKS || dictionary->threads.n > CHUNK_THREADS ||
           (!starts_chunk && sonde_history_chunk_is_full());
}

static void flush_all(SondeFlushInfo info)
{
    flush_detail();
    flush_states();
    sonde_history_trim(sonde_recorder_elapsed_ns());
    if (dictionary->overflows)
        sonde_recorder_property("warning_dictionary",
                                "There were more distinct names or stacks than the agent may keep. "
                                "The rest are under “[too many names]” and “[too many stacks]”.");
    emit(lasting, (SondeHistoryEntry){.retention = SONDE_KEEP_HOUR}, info);
    if (chunk_is_full())
        sonde_recorder_end_chunk();
}

void sonde_recorder_flush(void)
{
    SondeFlushInfo info = {.begin_ns = flushed_ns, .end_ns = sonde_recorder_elapsed_ns()};

    flushed_ns = info.end_ns;
    flush_all(info);
}

void sonde_recorder_relieve(void)
{
    int64_t now_ns = sonde_recorder_elapsed_ns();

    flush_states();
    if (chunk_is_full())
        flush_all((SondeFlushInfo){.begin_ns = now_ns, .end_ns = now_ns});
}

void sonde_recorder_reset(void)
{
    sonde_history_discard_statistics();
    sonde_totals_retract(lasting);
    sonde_recorder_property("reset_ns", "%lld", (long long)sonde_recorder_elapsed_ns());
    emit(lasting, (SondeHistoryEntry){.retention = SONDE_KEEP_HOUR},
         (SondeFlushInfo){.discard = SONDE_DISCARD_STATISTICS});
    sonde_recorder_end_chunk();
}
