#include <sonde/jit.h>

/* The share of all time from which a method that cannot be inlined is worth a word. */
#define HOT_SHARE 0.005
/* A method's first few deoptimisations are the JIT's normal way of learning. */
#define UNSTABLE_DEOPTIMIZATIONS 8

static const struct {
    const char *name;
    size_t offset;
} fields[] = {
#define FIELD(name) {#name, offsetof(SondeJitMethod, name)}
    FIELD(bytecode_bytes),   FIELD(tier),          FIELD(native_bytes),
    FIELD(inlines),          FIELD(highest_tier),  FIELD(compilations),
    FIELD(osr_compilations), FIELD(invalidations), FIELD(copies),
    FIELD(deoptimizations),
#undef FIELD
};

/* Returns each method's row from 1, by its id. */
static unsigned *read_methods(SondeJit *jit, SondeProfile *profile)
{
    const SondeDictionary *dictionary = sonde_profile_dictionary(profile);
    const SondeEvents *events = sonde_profile_events(profile, "jit_method");
    const int64_t *ids = sonde_events_column(events, "method", SONDE_FIELD_METHOD);
    unsigned *rows = g_new0(unsigned, dictionary->methods.n);

    g_array_set_size(jit->methods, sonde_events_count(events));
    SondeJitMethod *methods = (SondeJitMethod *)jit->methods->data;
    for (unsigned i = 0; i < jit->methods->len; i++) {
        const SondeMethod *entry = &dictionary->methods.items[ids[i]];
        methods[i].id = ids[i];
        methods[i].name = entry->full_name;
        methods[i].signature = dictionary->strings.items[entry->signature];
        rows[ids[i]] = i + 1;
    }
    for (size_t field = 0; field < G_N_ELEMENTS(fields); field++) {
        const int64_t *values = sonde_events_column(events, fields[field].name, SONDE_FIELD_NUMBER);
        for (unsigned i = 0; i < jit->methods->len; i++)
            G_STRUCT_MEMBER(int64_t, &methods[i], fields[field].offset) = values[i];
    }
    return rows;
}

static SondeJitMethod *method_of(const SondeJit *jit, const unsigned *rows, int64_t id)
{
    return rows[id] ? &g_array_index(jit->methods, SondeJitMethod, rows[id] - 1) : nullptr;
}

static void count_hosts(const SondeJit *jit, const unsigned *rows, SondeProfile *profile)
{
    const SondeEvents *events = sonde_profile_events(profile, "jit_inlining");
    const int64_t *inlined = sonde_events_column(events, "inlined", SONDE_FIELD_METHOD);

    for (size_t i = 0; i < sonde_events_count(events); i++)
        if (rows[inlined[i]])
            method_of(jit, rows, inlined[i])->inlined_into++;
}

/* The filters may have charged a sample to a frame below its top. */
static SondeFrameKind kind_charged(const SondeDictionary *dictionary, uint32_t stack, uint32_t id)
{
    for (; stack; stack = dictionary->stacks.items[stack].caller) {
        SondeFrame frame = dictionary->frames.items[dictionary->stacks.items[stack].frame];
        if (frame.method == id)
            return frame.kind <= SONDE_FRAME_INLINED ? frame.kind : SONDE_FRAME_JAVA;
    }
    return SONDE_FRAME_JAVA;
}

static void split_by_kind(const SondeJit *jit, const unsigned *rows, SondeProfile *profile,
                          const SondeStacks *stacks)
{
    size_t n;
    const SondeSample *samples = sonde_profile_samples(profile, stacks->measure, &n);

    for (size_t i = 0; i < n; i++) {
        SondeCost cost;
        uint32_t node = sonde_stacks_node_of(stacks, &samples[i], &cost);
        uint32_t id =
            node == SONDE_NO_NODE ? 0 : stacks->sites[stacks->tree.nodes[node].site].method;
        if (!id || !rows[id])
            continue;
        int64_t *sum = &method_of(jit, rows, id)
                            ->own_ns_by_kind[kind_charged(sonde_profile_dictionary(profile),
                                                          samples[i].stack, id)];
        *sum = sonde_sum(*sum, cost.weight);
    }
}

static void add_times(SondeJit *jit, const unsigned *rows, SondeProfile *profile,
                      const SondeStacks *stacks)
{
    bool is_timed = sonde_measures[stacks->measure].unit == SONDE_UNIT_NS &&
                    stacks->tree.nodes[0].total.weight > 0;
    g_autofree SondeCallNode *sums = sonde_stacks_by_site(stacks);

    /* Tracing knows nothing of what it did not instrument, nor how a method was run. */
    for (unsigned i = 0; (!is_timed || stacks->exact_counts) && i < jit->methods->len; i++) {
        SondeJitMethod *method = &g_array_index(jit->methods, SondeJitMethod, i);
        method->time_ns = method->own_ns = SONDE_UNKNOWN;
        for (size_t kind = 0; kind < G_N_ELEMENTS(method->own_ns_by_kind); kind++)
            method->own_ns_by_kind[kind] = SONDE_UNKNOWN;
    }
    if (!is_timed)
        return;

    jit->whole_ns = stacks->tree.nodes[0].total.weight;
    for (size_t i = 1; i < stacks->n_sites; i++) {
        SondeJitMethod *method = method_of(jit, rows, stacks->sites[i].method);
        if (method && sums[i].weighed) {
            method->time_ns = sums[i].total.weight;
            method->own_ns = sums[i].own.weight;
        }
    }
    if (!stacks->exact_counts)
        split_by_kind(jit, rows, profile, stacks);
}

/* One that was only ever entered in the middle of a loop is not called often enough to gain. */
static bool is_hot_callee(const SondeJit *jit, const SondeJitMethod *method)
{
    return method->compilations > method->osr_compilations &&
           (jit->whole_ns ? (double)method->own_ns >= HOT_SHARE * (double)jit->whole_ns
                          : method->highest_tier == 4);
}

static void judge(const SondeJit *jit, SondeJitMethod *method)
{
    if (jit->compile_limit_bytes && method->bytecode_bytes > jit->compile_limit_bytes &&
        method->tier == 0)
        method->verdict = SONDE_JIT_TOO_LARGE_TO_COMPILE;
    else if (jit->inline_limit_bytes && method->bytecode_bytes > jit->inline_limit_bytes &&
             method->inlined_into == 0 && is_hot_callee(jit, method))
        method->verdict = SONDE_JIT_TOO_LARGE_TO_INLINE;
    method->is_unstable =
        method->deoptimizations / MAX(method->copies, 1) >= UNSTABLE_DEOPTIMIZATIONS;
}

static int compare_costs(const void *a, const void *b)
{
    const SondeJitMethod *first = a, *second = b;

    if (first->own_ns != second->own_ns)
        return first->own_ns < second->own_ns ? 1 : -1;
    if (first->native_bytes != second->native_bytes)
        return first->native_bytes < second->native_bytes ? 1 : -1;
    return g_strcmp0(first->name, second->name);
}

static int64_t limit_of(SondeProfile *profile, const char *key)
{
    const char *text = sonde_profile_property(profile, key);

    return text ? g_ascii_strtoll(text, nullptr, 10) : 0;
}

SondeJit *sonde_jit_new(SondeProfile *profile, const SondeQuery *query, GCancellable *cancel,
                        GError **error)
{
    g_autoptr(SondeStacks) stacks = sonde_stacks_new(profile, query, false, cancel, error);
    if (!stacks)
        return nullptr;

    SondeJit *jit = g_new0(SondeJit, 1);
    jit->methods = g_array_new(FALSE, TRUE, sizeof(SondeJitMethod));
    jit->compile_limit_bytes = limit_of(profile, "jit_compile_limit_bytes");
    jit->inline_limit_bytes = limit_of(profile, "jit_inline_limit_bytes");

    g_autofree unsigned *rows = read_methods(jit, profile);
    count_hosts(jit, rows, profile);
    add_times(jit, rows, profile, stacks);
    for (unsigned i = 0; i < jit->methods->len; i++)
        judge(jit, &g_array_index(jit->methods, SondeJitMethod, i));
    g_array_sort(jit->methods, compare_costs);
    return jit;
}

void sonde_jit_free(SondeJit *jit)
{
    if (jit)
        g_array_unref(jit->methods);
    g_free(jit);
}

char *sonde_jit_advice(const SondeJit *jit, const SondeJitMethod *method)
{
    long long size = method->bytecode_bytes;

    if (method->verdict == SONDE_JIT_TOO_LARGE_TO_COMPILE)
        return g_strdup_printf("It is never compiled: its %lld bytes of bytecode pass this JVM's "
                               "limit of %lld. Split it, or run with -XX:-DontCompileHugeMethods.",
                               size, (long long)jit->compile_limit_bytes);
    if (method->verdict == SONDE_JIT_TOO_LARGE_TO_INLINE)
        return g_strdup_printf("It is never inlined: its %lld bytes of bytecode pass this JVM's "
                               "limit of %lld. Move its rare paths to other methods.",
                               size, (long long)jit->inline_limit_bytes);
    if (method->is_unstable)
        return g_strdup_printf("Its optimised code was thrown away %lld times. Look for branches, "
                               "types or call sites in it that keep changing.",
                               (long long)method->deoptimizations);
    return nullptr;
}
