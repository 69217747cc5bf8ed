#include "vm/scopes.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "vm/compressed.h"
#include "vm/flow.h"
#include "vm/peek.h"
#include "vm/strays.h"

enum {
    MAX_SCOPE_HEADER = 15,
    MAX_DEBUG_BYTES = 16 << 20,
    MAX_EPILOGUE = 64,
    MAX_JUMPS = 8,
    /* A search reads this much at once, when no more is left. */
    WINDOW_BYTES = 2048
};

typedef struct {
    SondeSpan pcs, scopes, metadata;
} DebugData;

int sonde_nmethod_level(uintptr_t blob)
{
    return SONDE_AT(int8_t, blob, sonde_layout.nmethod.level); /* the low byte of any width */
}

static SondeSpan find_metadata(uintptr_t blob, uintptr_t scopes)
{
    const SondeVmLayout *layout = &sonde_layout;
    if (layout->blob.mutable_data >= 0) {
        uintptr_t data = sonde_word_at(blob, layout->blob.mutable_data);
        return (SondeSpan){data + sonde_blob_int(blob, layout->blob.relocation_size),
                           data + sonde_blob_int(blob, layout->blob.mutable_size)};
    }
    if (layout->nmethod.immutable_data >= 0)
        return (SondeSpan){blob + sonde_blob_int(blob, layout->blob.data_offset) +
                               SONDE_AT(uint16_t, blob, layout->nmethod.metadata_offset),
                           sonde_blob_span(blob).end};
    return (SondeSpan){blob + sonde_blob_int(blob, layout->nmethod.metadata_offset), scopes};
}

static DebugData find_debug_data(uintptr_t blob)
{
    const SondeVmLayout *layout = &sonde_layout;
    bool is_outside = layout->nmethod.immutable_data >= 0;
    uintptr_t base = is_outside ? sonde_word_at(blob, layout->nmethod.immutable_data) : blob;
    uintptr_t pcs = base + sonde_blob_int(blob, layout->nmethod.pcs_offset);
    uintptr_t scopes = layout->nmethod.scopes_begin >= 0
                           ? sonde_word_at(blob, layout->nmethod.scopes_begin)
                           : base + sonde_blob_int(blob, layout->nmethod.scopes_offset);

    DebugData data = {.metadata = find_metadata(blob, scopes)};
    if (is_outside) {
        data.pcs = (SondeSpan){pcs, scopes};
        data.scopes =
            (SondeSpan){scopes, base + sonde_blob_int(blob, layout->nmethod.immutable_size)};
    } else {
        data.pcs =
            (SondeSpan){pcs, blob + sonde_blob_int(blob, layout->nmethod.dependencies_offset)};
        data.scopes = (SondeSpan){scopes, pcs};
    }
    return data;
}

typedef struct {
    uint8_t *bytes;
    size_t size;
} Copy;

static Copy copy_span(SondeSpan span)
{
    Copy copy = {nullptr, span.end - span.begin};

    copy.bytes = copy.size <= MAX_DEBUG_BYTES ? malloc(copy.size + 1) : nullptr;
    if (copy.bytes && copy.size && !sonde_peek(copy.bytes, span.begin, copy.size)) {
        free(copy.bytes);
        copy.bytes = nullptr;
    }
    return copy;
}

/* The run of the first PcDesc that ends at or after the offset; all 0 if there is none.
 * `n_near` gets how many PcDescs around it have its scope. */
static SondeRun find_run(SondeSpan pcs, int32_t pc_offset, int *n_near)
{
    const size_t size = sonde_layout.pc_desc.size;
    const int end_field = sonde_layout.pc_desc.pc_offset;
    const int scope_field = sonde_layout.pc_desc.scope_offset;
    size_t low = 0, high = pcs.end > pcs.begin ? (pcs.end - pcs.begin) / size : 0;
    char window[WINDOW_BYTES];

    while ((high - low) * size > sizeof window) {
        size_t middle = low + (high - low) / 2;
        if (!sonde_peek(window, pcs.begin + middle * size, size))
            return (SondeRun){};
        if (sonde_int_in(window, end_field) < pc_offset)
            low = middle;
        else
            high = middle + 1;
    }
    if (low == high || !sonde_peek(window, pcs.begin + low * size, (high - low) * size))
        return (SondeRun){};

    SondeRun run = {};
    size_t at = 0, end = (high - low) * size;
    for (; at < end && sonde_int_in(window, at + end_field) < pc_offset; at += size)
        run.begin = MAX(sonde_int_in(window, at + end_field), 0);
    if (at == end)
        return (SondeRun){};
    run.end = sonde_int_in(window, at + end_field);
    run.scope = sonde_int_in(window, at + scope_field);
    for (at = 0; at < end; at += size)
        *n_near += sonde_int_in(window, at + scope_field) == run.scope;
    return run;
}

static SondeRun find_true_run(uintptr_t blob, const DebugData *data, int32_t pc_offset)
{
    int n_near = 0;
    SondeRun run = find_run(data->pcs, pc_offset, &n_near);
    if (run.scope <= 0 || n_near < SONDE_MIN_STRAYS || sonde_nmethod_level(blob) != 4)
        return run;

    Copy pcs = copy_span(data->pcs), scopes = copy_span(data->scopes);
    if (pcs.bytes && scopes.bytes)
        run = sonde_run_unless_stray(
            &(SondePositions){pcs.bytes, scopes.bytes, pcs.size, scopes.size}, run);
    free(scopes.bytes);
    free(pcs.bytes);
    return run;
}

/* Returns how many bytes it has copied: as many as fit, or 0. */
static size_t copy_code(uint8_t to[WINDOW_BYTES], uintptr_t blob, int32_t begin, int32_t end)
{
    size_t size = end > begin ? MIN((int64_t)end - begin, WINDOW_BYTES) : 0;
    return size && sonde_peek(to, sonde_blob_code(blob) + begin, size) ? size : 0;
}

/* The scope of the instruction that ends at `pc`, or else that of the place where its way leads.
 * Out-of-line code returns to the end of the code that it belongs to, so a target counts as an end.
 * The last instructions of a method have none, and get the outermost of those before them. */
static int32_t follow_to_scope(uintptr_t blob, const DebugData *data, int32_t pc, bool *is_epilogue)
{
    const int64_t code_size = (int64_t)(sonde_nmethod_stubs(blob) - sonde_blob_code(blob));
    uint8_t code[WINDOW_BYTES];
    SondeRun run = {};

    for (int n_jumps = 0; n_jumps < MAX_JUMPS; n_jumps++) {
        run = find_true_run(blob, data, pc);
        if (pc == run.end && pc - run.begin <= WINDOW_BYTES &&
            sonde_flow_ends(code, copy_code(code, blob, run.begin, pc)))
            run = find_true_run(blob, data, pc + 1);

        SondeExit exit = sonde_flow_exit(run, pc, code, copy_code(code, blob, pc, run.end));
        if (run.scope > 0 &&
            (exit.flow == SONDE_FLOW_NEXT ||
             (run.end - run.begin <= WINDOW_BYTES &&
              sonde_flow_is_joined(code, copy_code(code, blob, run.begin, run.end)))))
            return run.scope;
        if (exit.flow != SONDE_FLOW_JUMP || exit.target < 0 || exit.target >= code_size)
            break;
        pc = (int32_t)exit.target;
    }
    *is_epilogue = true;
    return pc - run.begin <= MAX_EPILOGUE ? find_true_run(blob, data, run.begin).scope : 0;
}

/* Returns the offset of the caller's scope, 0 at the outermost, or -1. */
static int32_t read_scope(const DebugData *data, int32_t offset, SondeScope *scope)
{
    uint8_t bytes[MAX_SCOPE_HEADER];
    uintptr_t address = data->scopes.begin + offset;
    size_t size = MIN(sizeof bytes, data->scopes.end - address);
    if (!sonde_span_has(data->scopes, address) || !sonde_peek(bytes, address, size))
        return -1;

    SondeCompressed stream = {bytes, bytes + size};
    int32_t caller = (int32_t)sonde_compressed_number(&stream);
    uintptr_t slot =
        data->metadata.begin + (sonde_compressed_number(&stream) - UINT64_C(1)) * sizeof(void *);
    /* The code that enters a method has the index -1. */
    int32_t bci = (int32_t)(sonde_compressed_number(&stream) - 1);
    if (stream.is_overrun || !sonde_span_has(data->metadata, slot))
        return -1;
    *scope = (SondeScope){sonde_peek_word(slot, 0), MAX(bci, 0)};
    return caller;
}

int sonde_nmethod_scopes(uintptr_t blob, uintptr_t pc, SondeScope scopes[SONDE_MAX_SCOPES])
{
    int n = 0;
    int32_t offset = 0;
    bool is_epilogue = false;

    if (pc != blob) {
        DebugData data = find_debug_data(blob);
        offset = follow_to_scope(blob, &data, (int32_t)(pc - sonde_blob_code(blob)), &is_epilogue);
        while (offset > 0 && n < SONDE_MAX_SCOPES)
            offset = read_scope(&data, offset, &scopes[n++]);
    }
    if (n > 0 && offset == 0) {
        scopes[0] = scopes[is_epilogue ? n - 1 : 0];
        return is_epilogue ? 1 : n;
    }

    int entry_bci = sonde_blob_int(blob, sonde_layout.nmethod.entry_bci);
    scopes[0] = (SondeScope){sonde_word_at(blob, sonde_layout.nmethod.method),
                             pc == blob ? MAX(entry_bci, 0) : -1};
    return 1;
}

/* Follows a scope's callers, as far as they are new. Returns the new number of methods, or -1. */
static int take_inlined(Copy scopes, bool *is_seen, Copy metadata, size_t offset,
                        uintptr_t *methods, int n)
{
    uintptr_t *slots = (uintptr_t *)metadata.bytes;

    while (offset && offset < scopes.size && !is_seen[offset]) {
        SondeCompressed stream = {scopes.bytes + offset, scopes.bytes + scopes.size};
        is_seen[offset] = true;
        offset = sonde_compressed_number(&stream);
        size_t slot = sonde_compressed_number(&stream) - (size_t)1;
        if (stream.is_overrun || slot >= metadata.size / sizeof *slots)
            return -1;
        if (offset && slots[slot]) {
            methods[n++] = slots[slot];
            slots[slot] = 0;
        }
    }
    return offset < scopes.size ? n : -1;
}

int sonde_nmethod_inlined(uintptr_t blob, uintptr_t *methods, int max_methods)
{
    DebugData data = find_debug_data(blob);
    Copy pcs = copy_span(data.pcs), scopes = copy_span(data.scopes);
    Copy metadata = copy_span(data.metadata);
    bool *is_seen = scopes.bytes ? calloc(scopes.size + 1, sizeof *is_seen) : nullptr;
    const size_t size = sonde_layout.pc_desc.size;
    bool fits = metadata.size / sizeof *methods <= (size_t)max_methods;
    int n = pcs.bytes && metadata.bytes && is_seen && fits ? 0 : -1;

    for (size_t at = 0; n >= 0 && at + size <= pcs.size; at += size) {
        uint32_t offset =
            sonde_int_in((const char *)pcs.bytes, at + sonde_layout.pc_desc.scope_offset);
        n = offset ? take_inlined(scopes, is_seen, metadata, offset, methods, n) : n;
    }
    free(is_seen);
    free(metadata.bytes);
    free(scopes.bytes);
    free(pcs.bytes);
    return n;
}
