#include <sonde/dictionary.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <sonde/index.h>
#include <sonde/text.h>

#include "arena.h"

/* What an entry costs in its array and its index, on average. */
#define ENTRY_BYTES 48
#define MAX_LINE 0xffffff
#define MAX_IDS (UINT32_MAX - 1)

struct SondeInterner {
    SondeDictionaryLimits limits;
    SondeArena texts, thread_names;
    SondeIndex strings, methods, frames, stacks, threads;
    /* The stand-ins. */
    uint32_t spare_string, spare_method, spare_frame, full_frame;
    /* The stack last interned, from its root: the next one mostly starts the same way. */
    SONDE_ARRAY(uint32_t) path;
};

static bool has_room_for_name(const SondeDictionary *dictionary)
{
    size_t entries = dictionary->strings.n + dictionary->methods.n + dictionary->frames.n;
    return entries < MAX_IDS && dictionary->interner->texts.bytes + entries * ENTRY_BYTES <
                                    dictionary->interner->limits.name_bytes;
}

static uint32_t overflow(SondeDictionary *dictionary, uint32_t stand_in)
{
    dictionary->overflows++;
    return stand_in;
}

static uint32_t intern_string(SondeDictionary *dictionary, const char *text, size_t length)
{
    struct SondeInterner *interner = dictionary->interner;
    uint64_t key = sonde_hash(text, length);
    uint32_t id;

    for (; (id = sonde_index_get(&interner->strings, key)); key++)
        if (strcmp(dictionary->strings.items[id], text) == 0)
            return id;

    id = dictionary->strings.n;
    char *copy = has_room_for_name(dictionary) ? sonde_arena_copy(&interner->texts, text) : nullptr;
    if (!copy || !SONDE_PUSH(dictionary->strings, copy))
        return overflow(dictionary, interner->spare_string);
    sonde_index_put(&interner->strings, key, id);
    return id;
}

uint32_t sonde_dictionary_string(SondeDictionary *dictionary, const char *text)
{
    if (!text || !*text)
        return 0;

    size_t length = 0;
    uint8_t bits = 0;
    while (text[length])
        bits |= (uint8_t)text[length++];
    if (bits < 0x80)
        return intern_string(dictionary, text, length);

    char *clean = strdup(text);
    if (!clean)
        return overflow(dictionary, dictionary->interner->spare_string);
    sonde_text_clean(clean);
    uint32_t id = intern_string(dictionary, clean, strlen(clean));
    free(clean);
    return id;
}

static const char *join_name(SondeDictionary *dictionary, const SondeMethod *method)
{
    const char *class_name = dictionary->strings.items[method->class_name];
    const char *name = dictionary->strings.items[method->name];
    if (!method->class_name)
        return name;

    size_t size = strlen(class_name) + strlen(name) + 2;
    char *joined = sonde_arena_alloc(&dictionary->interner->texts, size);
    if (joined)
        snprintf(joined, size, "%s.%s", class_name, name);
    return joined;
}

uint32_t sonde_dictionary_method(SondeDictionary *dictionary, const char *class_name,
                                 const char *name, const char *signature, const char *file)
{
    const char *texts[] = {class_name, name, signature, file};
    uint32_t parts[SONDE_COUNT(texts)];

    for (size_t i = 0; i < SONDE_COUNT(texts); i++)
        parts[i] = sonde_dictionary_string(dictionary, texts[i]);
    return sonde_dictionary_method_of(dictionary, parts);
}

static uint64_t method_key(const uint32_t parts[4])
{
    return sonde_hash(parts, 4 * sizeof *parts);
}

void sonde_dictionary_expect_method(const SondeDictionary *dictionary, const uint32_t parts[4])
{
    sonde_index_prefetch(&dictionary->interner->methods, method_key(parts));
}

uint32_t sonde_dictionary_method_of(SondeDictionary *dictionary, const uint32_t parts[4])
{
    struct SondeInterner *interner = dictionary->interner;
    uint64_t key = method_key(parts);
    uint32_t id;

    for (; (id = sonde_index_get(&interner->methods, key)); key++) {
        const SondeMethod *known = &dictionary->methods.items[id];
        if (known->class_name == parts[0] && known->name == parts[1] &&
            known->signature == parts[2] && known->file == parts[3])
            return id;
    }

    SondeMethod method = {nullptr, parts[0], parts[1], parts[2], parts[3]};
    if (has_room_for_name(dictionary))
        method.full_name = join_name(dictionary, &method);
    id = dictionary->methods.n;
    if (!method.full_name || !SONDE_PUSH(dictionary->methods, method))
        return overflow(dictionary, interner->spare_method);
    sonde_index_put(&interner->methods, key, id);
    return id;
}

static uint64_t frame_key(uint32_t method, uint32_t line, SondeFrameKind kind)
{
    return (uint64_t)method << 32 | line << 8 | kind;
}

void sonde_dictionary_expect_frame(const SondeDictionary *dictionary, uint32_t method,
                                   uint32_t line, SondeFrameKind kind)
{
    sonde_index_prefetch(&dictionary->interner->frames, frame_key(method, line, kind));
}

uint32_t sonde_dictionary_frame(SondeDictionary *dictionary, uint32_t method, uint32_t line,
                                SondeFrameKind kind)
{
    struct SondeInterner *interner = dictionary->interner;
    SondeFrame frame = {method, line <= MAX_LINE ? line : 0, kind};
    uint64_t key = frame_key(method, frame.line, kind);
    uint32_t id = sonde_index_get(&interner->frames, key);
    if (id)
        return id;

    id = dictionary->frames.n;
    if (!has_room_for_name(dictionary) || !SONDE_PUSH(dictionary->frames, frame))
        return overflow(dictionary, interner->spare_frame);
    sonde_index_put(&interner->frames, key, id);
    return id;
}

uint32_t sonde_dictionary_note(SondeDictionary *dictionary, const char *text)
{
    uint32_t method = sonde_dictionary_method(dictionary, nullptr, text, nullptr, nullptr);
    return sonde_dictionary_frame(dictionary, method, 0, SONDE_FRAME_NOTE);
}

/* A new stack mostly brings a run of entries, each on top of the one before. Those are found by
 * their place, which spares the index their memory and the reader its cache misses. */
static uint32_t find_stack(const SondeDictionary *dictionary, uint32_t caller, uint32_t frame)
{
    if ((size_t)caller + 1 >= dictionary->stacks.n)
        return 0;

    const SondeStack *next = &dictionary->stacks.items[caller + 1];
    if (next->caller == caller && next->frame == frame)
        return caller + 1;
    return sonde_index_get(&dictionary->interner->stacks, (uint64_t)caller << 32 | frame);
}

void sonde_dictionary_expect_push(const SondeDictionary *dictionary, uint32_t caller,
                                  uint32_t frame)
{
    __builtin_prefetch(&dictionary->stacks.items[caller]);
    sonde_index_prefetch(&dictionary->interner->stacks, (uint64_t)caller << 32 | frame);
}

uint32_t sonde_dictionary_push(SondeDictionary *dictionary, uint32_t caller, uint32_t frame)
{
    struct SondeInterner *interner = dictionary->interner;
    uint32_t id = find_stack(dictionary, caller, frame);
    if (id)
        return id;

    /* Past the limit, a stack keeps the callers that are known, and ends in one stand-in. */
    if (dictionary->stacks.n > interner->limits.stacks) {
        if (dictionary->stacks.items[caller].frame == interner->full_frame)
            return caller;
        frame = overflow(dictionary, interner->full_frame);
        if ((id = find_stack(dictionary, caller, frame)))
            return id;
    }

    id = dictionary->stacks.n;
    if (!SONDE_PUSH(dictionary->stacks, (SondeStack){caller, frame}))
        return overflow(dictionary, caller);
    if (id != caller + 1)
        sonde_index_put(&interner->stacks, (uint64_t)caller << 32 | frame, id);
    return id;
}

uint32_t sonde_dictionary_stack(SondeDictionary *dictionary, const uint32_t *frames, size_t n)
{
    struct SondeInterner *interner = dictionary->interner;
    uint32_t stack = 0;
    size_t depth = 0;

    if (!SONDE_RESERVE(interner->path, n))
        return overflow(dictionary, 0);
    uint32_t *path = interner->path.items;
    while (depth < n && depth < interner->path.n &&
           dictionary->stacks.items[path[depth]].frame == frames[n - 1 - depth])
        stack = path[depth++];
    for (; depth < n; depth++)
        stack = path[depth] = sonde_dictionary_push(dictionary, stack, frames[n - 1 - depth]);
    interner->path.n = n;
    return stack;
}

static uint32_t add_thread(SondeDictionary *dictionary, SondeThread thread)
{
    uint32_t id = dictionary->threads.n;

    if (!SONDE_PUSH(dictionary->threads, thread))
        return overflow(dictionary, 0);
    sonde_index_put(&dictionary->interner->threads, thread.key, id);
    return id;
}

const SondeThread sonde_too_many_threads = {UINT64_MAX, "[too many threads]", 0,
                                            SONDE_THREAD_NATIVE};

uint32_t sonde_dictionary_thread(SondeDictionary *dictionary, const SondeThread *thread)
{
    struct SondeInterner *interner = dictionary->interner;
    uint32_t id = sonde_index_get(&interner->threads, thread->key);

    if (!id && dictionary->threads.n > interner->limits.threads) {
        id = sonde_index_get(&interner->threads, sonde_too_many_threads.key);
        return overflow(dictionary, id ? id : add_thread(dictionary, sonde_too_many_threads));
    }
    if (!id && !(id = add_thread(dictionary, (SondeThread){.key = thread->key, .name = ""})))
        return 0;

    SondeThread *known = &dictionary->threads.items[id];
    known->tid = thread->tid;
    known->kind = thread->kind;
    if (thread->name && strcmp(known->name, thread->name) != 0 &&
        interner->thread_names.bytes < interner->limits.name_bytes) {
        const char *name = sonde_arena_copy(&interner->thread_names, thread->name);
        known->name = name ? name : known->name;
    }
    return id;
}

void sonde_dictionary_forget_stacks(SondeDictionary *dictionary)
{
    struct SondeInterner *interner = dictionary->interner;

    dictionary->stacks.n = dictionary->threads.n = 1;
    interner->path.n = 0;
    sonde_index_clear(&interner->stacks);
    sonde_index_clear(&interner->threads);
    sonde_arena_clear(&interner->thread_names);
}

SondeDictionary *sonde_dictionary_new(const SondeDictionaryLimits *limits)
{
    SondeDictionary *dictionary = calloc(1, sizeof *dictionary);
    if (!dictionary)
        return nullptr;

    struct SondeInterner *interner = dictionary->interner = calloc(1, sizeof *interner);
    if (!interner || !SONDE_PUSH(dictionary->strings, "") ||
        !SONDE_PUSH(dictionary->methods, (SondeMethod){""}) ||
        !SONDE_PUSH(dictionary->frames, (SondeFrame){}) ||
        !SONDE_PUSH(dictionary->stacks, (SondeStack){}) ||
        !SONDE_PUSH(dictionary->threads, (SondeThread){.name = ""})) {
        sonde_dictionary_free(dictionary);
        return nullptr;
    }

    interner->limits = (SondeDictionaryLimits){SIZE_MAX, MAX_IDS / 2, MAX_IDS / 2};
    interner->full_frame = sonde_dictionary_note(dictionary, SONDE_TOO_MANY_STACKS);
    interner->spare_frame = sonde_dictionary_note(dictionary, "[too many names]");
    interner->spare_method = dictionary->frames.items[interner->spare_frame].method;
    interner->spare_string = dictionary->methods.items[interner->spare_method].name;
    if (limits)
        interner->limits = *limits;
    return dictionary;
}

void sonde_dictionary_free(SondeDictionary *dictionary)
{
    if (!dictionary)
        return;

    struct SondeInterner *interner = dictionary->interner;
    if (interner) {
        sonde_dictionary_forget_stacks(dictionary);
        sonde_index_clear(&interner->strings);
        sonde_index_clear(&interner->methods);
        sonde_index_clear(&interner->frames);
        sonde_arena_clear(&interner->texts);
        free(interner->path.items);
        free(interner);
    }
    free(dictionary->strings.items);
    free(dictionary->methods.items);
    free(dictionary->frames.items);
    free(dictionary->stacks.items);
    free(dictionary->threads.items);
    free(dictionary);
}
