#include "copier.h"

struct SondeCopier {
    const SondeDictionary *from;
    SondeDictionary *to;
    uint32_t *ids[SONDE_N_FIELD_TYPES]; /* 0 until the entry is copied */
    GArray *path;
    size_t most_stacks, most_threads;
    bool was_limited;
};

SondeCopier *sonde_copier_new(const SondeDictionary *from, SondeDictionary *to)
{
    SondeCopier *copier = g_new(SondeCopier, 1);

    *copier = (SondeCopier){from,
                            to,
                            {[SONDE_FIELD_STRING] = g_new0(uint32_t, from->strings.n),
                             [SONDE_FIELD_METHOD] = g_new0(uint32_t, from->methods.n),
                             [SONDE_FIELD_FRAME] = g_new0(uint32_t, from->frames.n),
                             [SONDE_FIELD_STACK] = g_new0(uint32_t, from->stacks.n),
                             [SONDE_FIELD_THREAD] = g_new0(uint32_t, from->threads.n)},
                            g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                            SIZE_MAX,
                            SIZE_MAX};
    return copier;
}

void sonde_copier_free(SondeCopier *copier)
{
    for (int type = 0; type < SONDE_N_FIELD_TYPES; type++)
        g_free(copier->ids[type]);
    g_array_unref(copier->path);
    g_free(copier);
}

void sonde_copier_limit(SondeCopier *copier, size_t stacks, size_t threads)
{
    copier->most_stacks = copier->to->stacks.n + stacks;
    copier->most_threads = copier->to->threads.n + threads;
}

bool sonde_copier_was_limited(const SondeCopier *copier)
{
    return copier->was_limited;
}

static uint32_t cut_short(SondeCopier *copier, uint32_t caller)
{
    copier->was_limited = true;
    return sonde_dictionary_push(copier->to, caller,
                                 sonde_dictionary_note(copier->to, SONDE_TOO_MANY_STACKS));
}

uint32_t sonde_copier_no_stack(SondeCopier *copier)
{
    return cut_short(copier, 0);
}

static uint32_t copy_method(SondeCopier *copier, const SondeMethod *method)
{
    uint32_t parts[] = {method->class_name, method->name, method->signature, method->file};

    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        parts[i] = sonde_copier_copy(copier, SONDE_FIELD_STRING, parts[i]);
    return sonde_dictionary_method_of(copier->to, parts);
}

static uint32_t copy_frame(SondeCopier *copier, SondeFrame frame)
{
    return sonde_dictionary_frame(copier->to,
                                  sonde_copier_copy(copier, SONDE_FIELD_METHOD, frame.method),
                                  frame.line, frame.kind);
}

static uint32_t copy_stack(SondeCopier *copier, uint32_t stack)
{
    const SondeStack *stacks = copier->from->stacks.items;
    uint32_t *ids = copier->ids[SONDE_FIELD_STACK];

    g_array_set_size(copier->path, 0);
    for (; stack && !ids[stack]; stack = stacks[stack].caller)
        g_array_append_val(copier->path, stack);

    uint32_t copy = ids[stack];
    if (copier->to->stacks.n + copier->path->len > copier->most_stacks)
        return cut_short(copier, copy);
    for (unsigned i = copier->path->len; i-- > 0;) {
        stack = g_array_index(copier->path, uint32_t, i);
        copy = ids[stack] = sonde_dictionary_push(
            copier->to, copy, sonde_copier_copy(copier, SONDE_FIELD_FRAME, stacks[stack].frame));
    }
    return copy;
}

static uint32_t copy_thread(SondeCopier *copier, const SondeThread *thread)
{
    bool is_full = copier->to->threads.n >= copier->most_threads;

    copier->was_limited |= is_full;
    return sonde_dictionary_thread(copier->to, is_full ? &sonde_too_many_threads : thread);
}

int64_t sonde_copier_copy(SondeCopier *copier, SondeFieldType type, int64_t value)
{
    const SondeDictionary *from = copier->from;
    uint32_t *ids = copier->ids[type];

    if (!ids || !value)
        return value;
    if (ids[value])
        return ids[value];
    switch (type) {
    case SONDE_FIELD_STRING:
        return ids[value] = sonde_dictionary_string(copier->to, from->strings.items[value]);
    case SONDE_FIELD_METHOD:
        return ids[value] = copy_method(copier, &from->methods.items[value]);
    case SONDE_FIELD_FRAME:
        return ids[value] = copy_frame(copier, from->frames.items[value]);
    case SONDE_FIELD_THREAD:
        return ids[value] = copy_thread(copier, &from->threads.items[value]);
    default:
        return copy_stack(copier, value);
    }
}
