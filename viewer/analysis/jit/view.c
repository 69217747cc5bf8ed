/* view.c: the view `jit`, with a row for each method. */
#include <sonde/jit.h>

#define FIGURE(name, title, type, flags, field)                                                    \
    {{name, title, SONDE_COLUMN_##type, flags}, offsetof(SondeJitMethod, field)}

static const struct {
    SondeColumn column;
    size_t offset;
} figures[] = {
    FIGURE("own_ns", "Own Time", DURATION, SONDE_COLUMN_SHARE, own_ns),
    FIGURE("time_ns", "Time", DURATION, SONDE_COLUMN_DETAIL, time_ns),
    FIGURE("interpreted_ns", "Interpreted", DURATION, 0, own_ns_by_kind[SONDE_FRAME_INTERPRETED]),
    FIGURE("c1_ns", "C1", DURATION, 0, own_ns_by_kind[SONDE_FRAME_C1]),
    FIGURE("c2_ns", "C2", DURATION, 0, own_ns_by_kind[SONDE_FRAME_C2]),
    FIGURE("inlined_ns", "Inlined", DURATION, 0, own_ns_by_kind[SONDE_FRAME_INLINED]),
    FIGURE("tier", "Tier", INTEGER, 0, tier),
    FIGURE("highest_tier", "Highest Tier", INTEGER, SONDE_COLUMN_DETAIL, highest_tier),
    FIGURE("bytecode_bytes", "Bytecode", BYTES, 0, bytecode_bytes),
    FIGURE("native_bytes", "Native", BYTES, 0, native_bytes),
    FIGURE("compilations", "Compiled", COUNT, 0, compilations),
    FIGURE("osr_compilations", "On Stack", COUNT, SONDE_COLUMN_DETAIL, osr_compilations),
    FIGURE("invalidations", "Invalidated", COUNT, 0, invalidations),
    FIGURE("deoptimizations", "Deoptimised", COUNT, SONDE_COLUMN_DETAIL, deoptimizations),
    FIGURE("inlines", "Inlines", COUNT, SONDE_COLUMN_DETAIL, inlines),
    FIGURE("inlined_into", "Inlined Into", COUNT, SONDE_COLUMN_DETAIL, inlined_into),
};

enum {
    METHOD,
    SIGNATURE,
    FIRST_FIGURE,
    OVERSIZED = FIRST_FIGURE + G_N_ELEMENTS(figures),
    PROBLEM,
    ADVICE,
    N_COLUMNS
};

static SondeTable *new_table(const SondeJit *jit)
{
    SondeColumn columns[N_COLUMNS] = {
        [METHOD] = {"method", "Method", SONDE_COLUMN_METHOD, SONDE_COLUMN_KEY},
        [SIGNATURE] = {"signature", "Signature", SONDE_COLUMN_TEXT,
                       SONDE_COLUMN_KEY | SONDE_COLUMN_DETAIL},
        [OVERSIZED] = {"oversized", "Oversized", SONDE_COLUMN_BOOLEAN, SONDE_COLUMN_DETAIL},
        [PROBLEM] = {"problem", "Problem", SONDE_COLUMN_TEXT},
        [ADVICE] = {"advice", "Advice", SONDE_COLUMN_TEXT, SONDE_COLUMN_DETAIL},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        columns[FIRST_FIGURE + i] = figures[i].column;
        if (!jit->whole_ns && figures[i].column.type == SONDE_COLUMN_DURATION)
            columns[FIRST_FIGURE + i].flags = SONDE_COLUMN_DETAIL;
        if (!jit->whole_ns && figures[i].offset == offsetof(SondeJitMethod, native_bytes))
            columns[FIRST_FIGURE + i].flags = SONDE_COLUMN_SHARE;
    }
    SondeTable *table = sonde_table_new("jit", columns, N_COLUMNS);
    sonde_table_set_total(table, FIRST_FIGURE, jit->whole_ns);
    return table;
}

static void add_row(SondeTable *table, const SondeJit *jit, const SondeJitMethod *method)
{
    static const char *const problems[] = {"", "too large to compile", "too large to inline"};
    SondeCell *cells = sonde_table_add(table, nullptr)->cells;
    g_autofree char *advice = sonde_jit_advice(jit, method);

    cells[METHOD].text = method->name;
    cells[SIGNATURE].text = method->signature;
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        cells[FIRST_FIGURE + i].number = G_STRUCT_MEMBER(int64_t, method, figures[i].offset);
    cells[OVERSIZED].number = method->verdict != SONDE_JIT_FITS;
    cells[PROBLEM].text =
        !method->verdict && method->is_unstable ? "recompiled often" : problems[method->verdict];
    cells[ADVICE].text = sonde_table_text(table, advice);
}

static void add_sentence(GString *note, const char *subject, char *sentence)
{
    if (sentence)
        g_string_append_printf(note, "%s%s%s%s", note->len ? " " : "", subject,
                               *subject ? ": " : "", sentence);
    g_free(sentence);
}

/* The costliest method with each kind of problem. */
static void add_warnings(GString *note, const SondeJit *jit)
{
    bool has_told[SONDE_JIT_TOO_LARGE_TO_INLINE + 1] = {};

    for (unsigned i = 0; i < jit->methods->len; i++) {
        const SondeJitMethod *method = &g_array_index(jit->methods, SondeJitMethod, i);
        bool matters = method->own_ns > 0 || !sonde_is_library(method->name);
        if ((method->verdict || method->is_unstable) && matters && !has_told[method->verdict]) {
            has_told[method->verdict] = true;
            add_sentence(note, method->name, sonde_jit_advice(jit, method));
        }
    }
}

static bool is_listed(const SondeJitMethod *method, const SondeQuery *query, const bool *named,
                      const char *search)
{
    g_autofree char *name = search ? g_utf8_strdown(method->name, -1) : nullptr;

    return (!named || named[method->id]) && (!search || strstr(name, search)) &&
           (method->verdict || !sonde_query_get(query, "oversized"));
}

static SondeTable *run(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                       GError **error)
{
    const char *typed = sonde_query_get(query, "search");
    g_autofree char *search = typed ? g_utf8_strdown(typed, -1) : nullptr;
    g_autoptr(SondeQuery) unsearched = sonde_query_copy(query);
    sonde_query_set(unsearched, "search", nullptr);
    g_autoptr(SondeJit) jit = sonde_jit_new(profile, unsearched, cancel, error);
    if (!jit)
        return nullptr;

    const char *const *names = sonde_query_get_all(query, "method");
    g_autofree bool *named =
        *names ? sonde_methods_named(sonde_profile_dictionary(profile), names) : nullptr;
    SondeTable *table = new_table(jit);
    for (unsigned i = 0; i < jit->methods->len; i++)
        if (is_listed(&g_array_index(jit->methods, SondeJitMethod, i), query, named, search))
            add_row(table, jit, &g_array_index(jit->methods, SondeJitMethod, i));

    g_autoptr(GString) note = g_string_new(nullptr);
    if (!jit->methods->len)
        g_string_assign(note, "There is no data from the JIT. Any CPU mode records it.");
    else if (!sonde_table_count(table, nullptr))
        g_string_assign(note, named || search ? "No such method was compiled or sampled."
                                              : "No method is oversized.");
    else if (!named)
        add_warnings(note, jit);
    add_sentence(note, "", sonde_code_cache_warning(profile, sonde_query_range(query)));
    if (note->len)
        sonde_table_set_note(table, "%s", note->str);
    return table;
}

const SondeView sonde_jit_view = {
    .name = "jit",
    .help = "What the compiler did with each method, and the time in each tier",
    .options =
        (const SondeViewOption[]){
            {"oversized", nullptr, "Only methods that are too large to compile, or to inline"},
            {"method", "METHOD", "Only this method: a full name, its end, or a pattern with *"},
            SONDE_STACK_OPTIONS,
            {nullptr},
        },
    .live_command = "jit",
    .run = run,
};
