#include <sonde/frames.h>

#include <sonde/index.h>
#include <sonde/stacks.h>

static bool is_java(const SondeDictionary *dictionary, uint32_t frame)
{
    return dictionary->frames.items[frame].kind <= SONDE_FRAME_INLINED;
}

static const char *title_of(const SondeDictionary *dictionary, uint32_t frame)
{
    return frame ? dictionary->methods.items[dictionary->frames.items[frame].method].full_name
                 : nullptr;
}

uint32_t sonde_java_frame(const SondeDictionary *dictionary, uint32_t stack)
{
    for (uint32_t at = stack; at; at = dictionary->stacks.items[at].caller) {
        if (is_java(dictionary, dictionary->stacks.items[at].frame))
            return dictionary->stacks.items[at].frame;
    }
    return dictionary->stacks.items[stack].frame;
}

static bool is_of_jdk(const char *name)
{
    return g_str_has_prefix(name, "java.") || g_str_has_prefix(name, "jdk.") ||
           g_str_has_prefix(name, "sun.");
}

uint32_t sonde_application_frame(const SondeDictionary *dictionary, uint32_t stack)
{
    uint32_t framework = 0;

    for (uint32_t at = stack; at; at = dictionary->stacks.items[at].caller) {
        uint32_t frame = dictionary->stacks.items[at].frame;
        const char *name = title_of(dictionary, frame);
        if (!name || !is_java(dictionary, frame) || strstr(name, "$$Lambda"))
            continue;
        if (!sonde_is_library(name))
            return frame;
        if (!framework && !is_of_jdk(name))
            framework = frame;
    }
    return framework ? framework : sonde_java_frame(dictionary, stack);
}

void sonde_frame_cells(const SondeDictionary *dictionary, uint32_t frame, SondeCell *cells)
{
    const SondeFrame *at = &dictionary->frames.items[frame];
    uint32_t signature = dictionary->methods.items[at->method].signature;

    cells[0].text = title_of(dictionary, frame);
    cells[1].text = signature ? dictionary->strings.items[signature] : nullptr;
    cells[2].number = at->line ? (int64_t)at->line : SONDE_UNKNOWN;
}

void sonde_frames_add(SondeTable *table, SondeRow *parent, unsigned column,
                      const SondeDictionary *dictionary, uint32_t stack)
{
    for (; stack; stack = dictionary->stacks.items[stack].caller)
        sonde_frame_cells(dictionary, dictionary->stacks.items[stack].frame,
                          &sonde_table_add(table, parent)->cells[column]);
}

SondeTable *sonde_frames_table(const SondeDictionary *dictionary, uint32_t stack)
{
    static const SondeColumn columns[] = {SONDE_FRAME_COLUMNS("Method", SONDE_COLUMN_KEY)};
    SondeTable *table = sonde_table_new("stack", columns, G_N_ELEMENTS(columns));

    sonde_frames_add(table, nullptr, 0, dictionary, stack);
    return table;
}

const char *sonde_frames_text(SondeTable *table, const SondeDictionary *dictionary, uint32_t stack)
{
    g_autoptr(GString) text = g_string_new(nullptr);

    for (; stack; stack = dictionary->stacks.items[stack].caller) {
        uint32_t frame = dictionary->stacks.items[stack].frame;
        const char *name = title_of(dictionary, frame);
        g_string_append_printf(text, "%s%s", text->len ? "\n" : "", name ? name : "");
        if (dictionary->frames.items[frame].line)
            g_string_append_printf(text, ":%u", (unsigned)dictionary->frames.items[frame].line);
    }
    return text->len ? sonde_table_text(table, text->str) : nullptr;
}

uint32_t *sonde_stacks_alike(const SondeDictionary *dictionary)
{
    uint32_t *alike = g_new0(uint32_t, dictionary->stacks.n);
    SondeIndex first = {};

    for (uint32_t id = 1; id < dictionary->stacks.n; id++) {
        const SondeStack *stack = &dictionary->stacks.items[id];
        const SondeFrame *frame = &dictionary->frames.items[stack->frame];
        uint32_t parts[] = {alike[stack->caller], frame->method, frame->line};
        uint64_t key = sonde_hash(parts, sizeof parts);
        alike[id] = sonde_index_get(&first, key);
        if (!alike[id])
            sonde_index_put(&first, key, alike[id] = id);
    }
    sonde_index_clear(&first);
    return alike;
}
