#include "vm/code.h"

#include <stdatomic.h>
#include <string.h>

#include "vm/arch.h"
#include "vm/peek.h"

uintptr_t sonde_blob_code(uintptr_t blob)
{
    if (sonde_layout.blob.code_begin >= 0)
        return sonde_word_at(blob, sonde_layout.blob.code_begin);
    return blob + sonde_blob_int(blob, sonde_layout.blob.code_offset);
}

uintptr_t sonde_blob_frame_complete(uintptr_t blob)
{
    int field = sonde_layout.blob.frame_complete;
    int offset = sonde_layout.blob.frame_complete_width == 2 ? SONDE_AT(int16_t, blob, field)
                                                             : sonde_blob_int(blob, field);
    uintptr_t address = sonde_blob_code(blob) + offset;
    return offset >= 0 && sonde_span_has(sonde_blob_span(blob), address) ? address : 0;
}

void sonde_blob_name(uintptr_t blob, char *name, size_t size)
{
    sonde_peek_text(name, size, sonde_word_at(blob, sonde_layout.blob.name));
}

static SondeStubKind kind_by_name(uintptr_t blob)
{
    static const struct {
        const char *part;
        SondeStubKind kind;
    } names[] = {
        {"vtable chunks", SONDE_STUB_DISPATCH},
        {"InlineCacheBuffer", SONDE_STUB_DISPATCH},
        {"I2C", SONDE_STUB_ADAPTER},
        {"resolve_", SONDE_STUB_RESOLVER},
        {"ic_miss", SONDE_STUB_RESOLVER},
        {"wrong_method", SONDE_STUB_RESOLVER},
        {"slow_subtype_check", SONDE_STUB_SUBTYPE_CHECK},
        {"ExceptionBlob", SONDE_STUB_EXCEPTION},
        {"unwind_exception", SONDE_STUB_EXCEPTION},
        {"exception_from_callee", SONDE_STUB_EXCEPTION},
        {"rethrow", SONDE_STUB_EXCEPTION},
        {"ontinuation", SONDE_STUB_THAW},
        {"SafepointBlob", SONDE_STUB_SAFEPOINT},
        {"upcall", SONDE_STUB_UPCALL},
        {"Upcall", SONDE_STUB_UPCALL},
    };
    char name[64];

    sonde_blob_name(blob, name, sizeof name);
    for (size_t i = 0; i < SONDE_COUNT(names); i++) {
        if (strstr(name, names[i].part))
            return names[i].kind;
    }
    return SONDE_STUB_OTHER;
}

SondeStubKind sonde_stub_kind(uintptr_t blob)
{
    /* A name's address, with the kind in the top byte. The names that matter are constants. */
    static _Atomic uint64_t known[251];

    uint64_t name = sonde_word_at(blob, sonde_layout.blob.name);
    _Atomic uint64_t *slot = &known[name % SONDE_COUNT(known)];
    uint64_t entry = *slot;
    if ((entry ^ name) << 8)
        *slot = entry = (uint64_t)kind_by_name(blob) << 56 | name << 8 >> 8;
    return entry >> 56;
}

bool sonde_nmethod_is_deopt_handler(uintptr_t blob, uintptr_t pc)
{
    for (size_t i = 0; i < SONDE_COUNT(sonde_layout.nmethod.deopt_handler); i++) {
        int field = sonde_layout.nmethod.deopt_handler[i];
        if (pc == (sonde_layout.nmethod.deopt_handler_is_offset ? blob + sonde_blob_int(blob, field)
                                                                : sonde_word_at(blob, field)))
            return true;
    }
    return false;
}

bool sonde_code_is_return_address(uintptr_t pc)
{
    /* The interpreter pushes its return addresses and jumps. */
    if (sonde_span_has(sonde_layout.interpreter, pc) || pc == sonde_layout.call_stub_return)
        return true;

    uintptr_t blob = sonde_code_find(pc);
    if (!blob || pc < sonde_blob_code(blob))
        return false;
    if (sonde_arch_follows_call(pc))
        return true;
    return sonde_blob_is_nmethod(blob) ? sonde_nmethod_is_deopt_handler(blob, pc)
                                       : sonde_arch_return_barrier(blob, pc) >= 0;
}

bool sonde_code_may_have_called(uintptr_t pc, uintptr_t nmethod, bool is_strict)
{
    uintptr_t caller = sonde_code_find(pc);
    if (!caller || !sonde_blob_is_nmethod(caller) || pc >= sonde_nmethod_stubs(caller))
        return true;

    uintptr_t target = sonde_arch_call_target(pc), callee = sonde_code_find(target);
    if (!callee)
        return !is_strict && sonde_span_has(sonde_layout.code, target);
    if (!sonde_blob_is_nmethod(callee)) {
        SondeStubKind kind = sonde_stub_kind(callee);
        return kind == SONDE_STUB_DISPATCH || kind == SONDE_STUB_ADAPTER ||
               kind == SONDE_STUB_RESOLVER;
    }
    /* The linkers of method handles have no frame. */
    return !is_strict || sonde_blob_frame_size(callee) <= 0 ||
           sonde_word_at(callee, sonde_layout.nmethod.method) ==
               sonde_word_at(nmethod, sonde_layout.nmethod.method);
}

static void visit_heap(const SondeCodeHeap *heap, void (*visit)(uintptr_t, void *), void *data)
{
    size_t n_segments = (*heap->committed_end - heap->reserved.begin) >> heap->segment_shift;

    /* The map is followed instead of the blocks' lengths, which may be half written. */
    for (size_t segment = 0; segment < n_segments; segment++) {
        if (heap->segment_map[segment] != 0)
            continue;
        uintptr_t blob =
            heap->reserved.begin + (segment << heap->segment_shift) + sonde_layout.block.size;
        if (sonde_code_find(blob) == blob && sonde_blob_is_nmethod(blob))
            visit(blob, data);
    }
}

void sonde_code_visit(void (*visit)(uintptr_t nmethod, void *data), void *data)
{
    for (int i = 0; i < sonde_layout.n_heaps; i++)
        visit_heap(&sonde_layout.heaps[i], visit, data);
}
