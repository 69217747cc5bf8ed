#include "numbering.h"

#include <stdlib.h>

typedef SONDE_ARRAY(uint32_t) Numbers;

typedef struct {
    Numbers by_id;  /* 0 where the chunk has not used the id */
    Numbers ids;    /* by number - 1 */
    size_t defined; /* how many of them earlier flushes carried */
} Map;

enum {
    METHOD_CLASS,
    METHOD_NAME,
    METHOD_SIGNATURE,
    METHOD_FILE,
    FRAME_METHOD,
    FRAME_LINE,
    FRAME_KIND,
    STACK_DISTANCE,
    STACK_FRAME,
    N_COLUMNS
};

struct SondeNumbering {
    const SondeDictionary *dictionary;
    Map maps[SONDE_N_FIELD_TYPES];
    Numbers columns[N_COLUMNS];
    Numbers callers;                        /* of the stack being numbered */
    SONDE_ARRAY(const char *) thread_names; /* as last sent, by number - 1 */
    SONDE_ARRAY(char *) strings;
    SONDE_ARRAY(Sonde__Thread) threads;
    SONDE_ARRAY(Sonde__Thread *) thread_list;
    bool failed;
};

static uint32_t known(const Map *map, uint32_t id)
{
    return id < map->by_id.capacity ? map->by_id.items[id] : 0;
}

static uint32_t assign(SondeNumbering *numbering, Map *map, uint32_t id)
{
    if (!SONDE_RESERVE(map->by_id, (size_t)id + 1) || !SONDE_PUSH(map->ids, id)) {
        numbering->failed = true;
        return 0;
    }
    return map->by_id.items[id] = map->ids.n;
}

/* A stack's callers get their numbers first. */
static uint32_t number_stack(SondeNumbering *numbering, uint32_t id)
{
    Map *map = &numbering->maps[SONDE_FIELD_STACK];
    uint32_t number = 0;

    for (; id && !known(map, id); id = numbering->dictionary->stacks.items[id].caller)
        numbering->failed |= !SONDE_PUSH(numbering->callers, id);
    while (numbering->callers.n > 0)
        number = assign(numbering, map, numbering->callers.items[--numbering->callers.n]);
    return number;
}

uint32_t sonde_numbering_of(SondeNumbering *numbering, SondeFieldType type, uint32_t id)
{
    const SondeDictionary *dictionary = numbering->dictionary;
    Map *map = &numbering->maps[type];
    uint32_t number = known(map, id);
    if (number || !id)
        return number;

    /* A collector that kept an id too long must not take the host down. */
    const size_t counts[SONDE_N_FIELD_TYPES] = {[SONDE_FIELD_STRING] = dictionary->strings.n,
                                                [SONDE_FIELD_METHOD] = dictionary->methods.n,
                                                [SONDE_FIELD_FRAME] = dictionary->frames.n,
                                                [SONDE_FIELD_STACK] = dictionary->stacks.n,
                                                [SONDE_FIELD_THREAD] = dictionary->threads.n};
    if (id >= counts[type])
        return 0;
    return type == SONDE_FIELD_STACK ? number_stack(numbering, id) : assign(numbering, map, id);
}

static void put(SondeNumbering *numbering, int column, uint32_t value)
{
    numbering->failed |= !SONDE_PUSH(numbering->columns[column], value);
}

static void define(SondeNumbering *numbering, SondeFieldType type, uint32_t id, uint32_t number)
{
    const SondeDictionary *dictionary = numbering->dictionary;

    if (type == SONDE_FIELD_STACK) {
        SondeStack stack = dictionary->stacks.items[id];
        put(numbering, STACK_DISTANCE, number - known(&numbering->maps[type], stack.caller));
        put(numbering, STACK_FRAME, sonde_numbering_of(numbering, SONDE_FIELD_FRAME, stack.frame));
    } else if (type == SONDE_FIELD_FRAME) {
        SondeFrame frame = dictionary->frames.items[id];
        put(numbering, FRAME_METHOD,
            sonde_numbering_of(numbering, SONDE_FIELD_METHOD, frame.method));
        put(numbering, FRAME_LINE, frame.line);
        put(numbering, FRAME_KIND, frame.kind);
    } else if (type == SONDE_FIELD_METHOD) {
        const SondeMethod *method = &dictionary->methods.items[id];
        uint32_t parts[] = {method->class_name, method->name, method->signature, method->file};
        for (int i = 0; i < (int)SONDE_COUNT(parts); i++)
            put(numbering, METHOD_CLASS + i,
                sonde_numbering_of(numbering, SONDE_FIELD_STRING, parts[i]));
    } else {
        numbering->failed |= !SONDE_PUSH(numbering->strings, (char *)dictionary->strings.items[id]);
    }
}

/* New threads, and those that were renamed. */
static bool define_threads(SondeNumbering *numbering)
{
    const Numbers *ids = &numbering->maps[SONDE_FIELD_THREAD].ids;
    if (!SONDE_RESERVE(numbering->thread_names, ids->n))
        return false;

    numbering->threads.n = numbering->thread_list.n = 0;
    for (size_t i = 0; i < ids->n; i++) {
        const SondeThread *thread = &numbering->dictionary->threads.items[ids->items[i]];
        if (i < numbering->thread_names.n && numbering->thread_names.items[i] == thread->name)
            continue;
        numbering->thread_names.items[i] = thread->name;

        Sonde__Thread message = SONDE__THREAD__INIT;
        message.number = i + 1;
        message.key = thread->key;
        message.name = (char *)thread->name;
        message.tid = thread->tid;
        message.kind = thread->kind;
        if (!SONDE_PUSH(numbering->threads, message))
            return false;
    }
    numbering->thread_names.n = ids->n;
    for (size_t i = 0; i < numbering->threads.n; i++)
        if (!SONDE_PUSH(numbering->thread_list, &numbering->threads.items[i]))
            return false;
    return true;
}

bool sonde_numbering_define(SondeNumbering *numbering, Sonde__Flush *flush)
{
    numbering->strings.n = 0;
    for (int i = 0; i < N_COLUMNS; i++)
        numbering->columns[i].n = 0;

    /* Each kind refers only to the one before it. */
    for (int type = SONDE_FIELD_STACK; type >= SONDE_FIELD_STRING; type--) {
        Map *map = &numbering->maps[type];
        for (; map->defined < map->ids.n; map->defined++)
            define(numbering, type, map->ids.items[map->defined], map->defined + 1);
    }
    numbering->failed |= !define_threads(numbering);

#define POINT(field, array) (flush->field = (array).items, flush->n_##field = (array).n)
    POINT(strings, numbering->strings);
    POINT(threads, numbering->thread_list);
    POINT(method_class, numbering->columns[METHOD_CLASS]);
    POINT(method_name, numbering->columns[METHOD_NAME]);
    POINT(method_signature, numbering->columns[METHOD_SIGNATURE]);
    POINT(method_file, numbering->columns[METHOD_FILE]);
    POINT(frame_method, numbering->columns[FRAME_METHOD]);
    POINT(frame_line, numbering->columns[FRAME_LINE]);
    POINT(frame_kind, numbering->columns[FRAME_KIND]);
    POINT(stack_distance, numbering->columns[STACK_DISTANCE]);
    POINT(stack_frame, numbering->columns[STACK_FRAME]);
#undef POINT
    return !numbering->failed;
}

void sonde_numbering_restart(SondeNumbering *numbering)
{
    for (int type = 0; type < SONDE_N_FIELD_TYPES; type++) {
        Map *map = &numbering->maps[type];
        for (size_t i = 0; i < map->ids.n; i++)
            map->by_id.items[map->ids.items[i]] = 0;
        map->ids.n = map->defined = 0;
    }
    numbering->thread_names.n = 0;
    numbering->failed = false;
}

SondeNumbering *sonde_numbering_new(const SondeDictionary *dictionary)
{
    SondeNumbering *numbering = calloc(1, sizeof *numbering);
    if (numbering)
        numbering->dictionary = dictionary;
    return numbering;
}

void sonde_numbering_free(SondeNumbering *numbering)
{
    if (!numbering)
        return;
    for (int type = 0; type < SONDE_N_FIELD_TYPES; type++) {
        free(numbering->maps[type].by_id.items);
        free(numbering->maps[type].ids.items);
    }
    for (int i = 0; i < N_COLUMNS; i++)
        free(numbering->columns[i].items);
    free(numbering->callers.items);
    free(numbering->thread_names.items);
    free(numbering->strings.items);
    free(numbering->threads.items);
    free(numbering->thread_list.items);
    free(numbering);
}
