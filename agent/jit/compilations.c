#include "jit/compilations.h"

#include <stdlib.h>

#include <sonde/index.h>

#include "recorder.h"
#include "vm/method.h"
#include "vm/scopes.h"

#define MAX_INLINED 2048
/* JDK 8 marks invalid code for on-stack replacement with another negative index. */
#define NORMAL_ENTRY (-1)
#define TIER_C1_FINAL 1
#define TIER_C2 4

/* One compilation's code, for as long as it is in the cache. Methods are the recorder's ids. */
typedef struct {
    uintptr_t blob, address; /* of the nmethod and its Method */
    uint32_t id, method, bytes, round;
    uint8_t tier;
    bool is_osr, is_valid;
    bool knows_inlined;
    uint16_t n_inlined;
    uint32_t *inlined;
} Code;

typedef struct {
    uint32_t compilations, osr_compilations, invalidations, deoptimizations;
    /* Class loaders and lambda forms give many Methods one name. */
    uint32_t copies;
    uintptr_t last_address;
    uint32_t best; /* while publishing: 1 + the index of the code that it runs */
    uint8_t highest_tier;
} History;

static SONDE_ARRAY(Code) codes;
static SondeIndex by_id;
static SONDE_ARRAY(History) histories; /* by method */
static uint32_t round_number;
static int64_t n_seen;
static bool has_changed;

/* Negative while it is being installed, 0 in use, and positive once no call may enter it. */
static int state_of(uintptr_t blob)
{
    return SONDE_AT(int8_t, blob, sonde_layout.nmethod.state);
}

static bool is_still_there(const Code *code)
{
    return sonde_code_find(code->blob) == code->blob && sonde_nmethod_id(code->blob) == code->id &&
           sonde_word_at(code->blob, sonde_layout.nmethod.method) == code->address;
}

static void invalidate(Code *code)
{
    History *history = &histories.items[code->method];

    if (!code->is_valid)
        return;
    code->is_valid = false;
    history->invalidations++;
    history->deoptimizations += code->tier == TIER_C2 || code->tier == TIER_C1_FINAL;
    has_changed = true;
}

static void count(const Code *code)
{
    History *history = &histories.items[code->method];

    history->compilations++;
    history->osr_compilations += code->is_osr;
    history->copies += code->address != history->last_address;
    history->last_address = code->address;
    if (code->tier > history->highest_tier)
        history->highest_tier = code->tier;
    n_seen++;
    has_changed = true;
}

/* Code dies before its class is freed, so a name is right if the code is still there afterwards. */
static Code *add(uintptr_t blob, uint32_t id)
{
    uint64_t epoch = sonde_methods_epoch();
    Code code = {
        .blob = blob,
        .address = sonde_word_at(blob, sonde_layout.nmethod.method),
        .id = id,
        .bytes = blob + sonde_blob_int(blob, sonde_layout.blob.data_offset) - sonde_blob_code(blob),
        .tier = sonde_nmethod_level(blob),
        .is_osr = sonde_blob_int(blob, sonde_layout.nmethod.entry_bci) != NORMAL_ENTRY,
        .is_valid = true,
    };
    bool is_compiled = code.tier >= 1 && code.tier <= TIER_C2;
    const SondeVmMethod *method = is_compiled ? sonde_method_at(code.address, epoch) : nullptr;

    if (!method || !is_still_there(&code) || !SONDE_RESERVE(histories, method->id + 1) ||
        !SONDE_RESERVE(codes, codes.n + 1) || !sonde_index_put(&by_id, id, codes.n + 1))
        return nullptr;
    code.method = method->id;
    count(&code);
    codes.items[codes.n] = code;
    return &codes.items[codes.n++];
}

static void visit(uintptr_t blob, void *unused)
{
    int state = state_of(blob);
    uint32_t id = sonde_nmethod_id(blob), known = sonde_index_get(&by_id, id);
    Code *code = known ? &codes.items[known - 1] : id && state >= 0 ? add(blob, id) : nullptr;

    if (!code)
        return;
    code->round = round_number;
    if (state > 0)
        invalidate(code);
}

static void forget(Code *code)
{
    invalidate(code);
    free(code->inlined);
    sonde_index_remove(&by_id, code->id);
    *code = codes.items[--codes.n];
    if (code < codes.items + codes.n)
        sonde_index_put(&by_id, code->id, code - codes.items + 1);
}

bool sonde_compilations_scan(void)
{
    has_changed = false;
    round_number++;
    sonde_methods_refresh();
    sonde_code_visit(visit, nullptr);
    for (size_t i = codes.n; i-- > 0;)
        if (codes.items[i].round != round_number)
            forget(&codes.items[i]);
    return has_changed;
}

static int compare_ids(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* Most code is replaced before anyone asks, so this waits until then. */
static void read_inlined(Code *code)
{
    static uintptr_t addresses[MAX_INLINED];
    uint64_t epoch = sonde_methods_epoch();
    int n = sonde_nmethod_inlined(code->blob, addresses, MAX_INLINED), n_named = 0;
    uint32_t *ids = n > 0 ? malloc(n * sizeof *ids) : nullptr;

    for (int i = 0; ids && i < n; i++) {
        const SondeVmMethod *method = sonde_method_at(addresses[i], epoch);
        if (method)
            ids[n_named++] = method->id;
    }
    if (n_named != n || !is_still_there(code)) {
        free(ids);
        return;
    }
    if (ids)
        qsort(ids, n, sizeof *ids, compare_ids);
    for (int i = 0; i < n; i++)
        if (i == 0 || ids[i] != ids[code->n_inlined - 1])
            ids[code->n_inlined++] = ids[i];
    code->inlined = ids;
    code->knows_inlined = true;
}

static uint64_t rank_of(const Code *code)
{
    return (uint64_t)code->tier << 33 | (uint64_t)!code->is_osr << 32 | code->id;
}

static void choose_best(void)
{
    for (size_t i = 0; i < histories.capacity; i++)
        histories.items[i].best = 0;
    for (size_t i = 0; i < codes.n; i++) {
        const Code *code = &codes.items[i];
        uint32_t *best = &histories.items[code->method].best;
        if (code->is_valid && (!*best || rank_of(code) > rank_of(&codes.items[*best - 1])))
            *best = i + 1;
    }
}

static void publish_inlining(void)
{
    static const SondeField fields[] = {{"host", SONDE_FIELD_METHOD},
                                        {"inlined", SONDE_FIELD_METHOD}};
    static const SondeEventType type = {"jit_inlining", SONDE_KEEP_LATEST, fields,
                                        SONDE_COUNT(fields)};
    size_t n_rows = 0;

    for (size_t method = 0; method < histories.capacity; method++) {
        uint32_t best = histories.items[method].best;
        Code *code = best ? &codes.items[best - 1] : nullptr;
        if (code && !code->knows_inlined)
            read_inlined(code);
        for (size_t i = 0; code && i < code->n_inlined; i++, n_rows++)
            sonde_recorder_event(&type, (int64_t[]){(int64_t)method, code->inlined[i]});
    }
    if (!n_rows)
        sonde_recorder_event(&type, nullptr);
}

static void publish_method(const SondeEventType *type, uint32_t method, const History *history)
{
    static const Code none = {.knows_inlined = true};
    const Code *code = history->best ? &codes.items[history->best - 1] : &none;

    sonde_recorder_event(
        type, (int64_t[]){method, sonde_method_bytecode_size(method), code->tier, code->bytes,
                          code->knows_inlined ? code->n_inlined : SONDE_UNKNOWN,
                          history->highest_tier, history->compilations, history->osr_compilations,
                          history->invalidations, history->deoptimizations, history->copies});
}

/* Methods that were only sampled or inlined have rows too. */
static void publish_methods(void)
{
    static const SondeField fields[] = {
        {"method", SONDE_FIELD_METHOD},        {"bytecode_bytes", SONDE_FIELD_NUMBER},
        {"tier", SONDE_FIELD_NUMBER},          {"native_bytes", SONDE_FIELD_NUMBER},
        {"inlines", SONDE_FIELD_NUMBER},       {"highest_tier", SONDE_FIELD_NUMBER},
        {"compilations", SONDE_FIELD_NUMBER},  {"osr_compilations", SONDE_FIELD_NUMBER},
        {"invalidations", SONDE_FIELD_NUMBER}, {"deoptimizations", SONDE_FIELD_NUMBER},
        {"copies", SONDE_FIELD_NUMBER},
    };
    static const SondeEventType type = {"jit_method", SONDE_KEEP_LATEST, fields,
                                        SONDE_COUNT(fields)};
    static const History none;

    for (uint32_t method = 1; method < sonde_recorder_dictionary()->methods.n; method++)
        if (sonde_method_bytecode_size(method))
            publish_method(&type, method,
                           method < histories.capacity ? &histories.items[method] : &none);
}

void sonde_compilations_publish(void)
{
    choose_best();
    publish_inlining();
    publish_methods();
    sonde_recorder_property("jit_compilations_seen", "%lld", (long long)n_seen);
}
