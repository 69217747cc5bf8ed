/* code.h: the code cache and its blobs: compiled methods ("nmethods") and stubs.
 *
 * HotSpot never unmaps any of the cache, so all of this is signal-safe. It does reuse the space:
 * unless a blob is on the caller's own stack, what is read from it may be anything. */
#pragma once

#include "vm/layout.h"
#include "vm/vmstructs.h"

#define SONDE_FREE_SEGMENT 0xff

static inline int32_t sonde_blob_int(uintptr_t blob, int offset)
{
    return SONDE_AT(int32_t, blob, offset);
}

static inline SondeSpan sonde_blob_span(uintptr_t blob)
{
    return (SondeSpan){blob, blob + (uint32_t)sonde_blob_int(blob, sonde_layout.blob.size)};
}

/* Returns the blob that holds the address, or 0. The whole blob is readable. */
static inline uintptr_t sonde_code_find(uintptr_t address)
{
    const SondeCodeHeap *heap = sonde_layout.heaps;
    while (!sonde_span_has(heap->reserved, address)) {
        if (++heap == sonde_layout.heaps + sonde_layout.n_heaps)
            return 0;
    }
    uintptr_t end = *heap->committed_end;
    if (address >= end)
        return 0;

    /* Each byte of the map says how many segments to go back towards the block's first. */
    size_t segment = (address - heap->reserved.begin) >> heap->segment_shift;
    for (size_t hop; (hop = heap->segment_map[segment]) != 0; segment -= hop) {
        if (hop == SONDE_FREE_SEGMENT || hop > segment)
            return 0;
    }
    uintptr_t block = heap->reserved.begin + (segment << heap->segment_shift);
    uintptr_t blob = block + sonde_layout.block.size;
    if (!SONDE_AT(uint8_t, block, sonde_layout.block.used))
        return 0;
    SondeSpan span = sonde_blob_span(blob);
    return sonde_span_has(span, address) && span.end <= end ? blob : 0;
}

static inline bool sonde_blob_is_nmethod(uintptr_t blob)
{
    return SONDE_AT(uint16_t, blob, sonde_layout.blob.header_size) == sonde_layout.nmethod.size &&
           sonde_blob_int(blob, sonde_layout.blob.size) >= sonde_layout.nmethod.size;
}

/* In bytes, with the return address. Not positive where the code has no frame of a fixed size. */
static inline intptr_t sonde_blob_frame_size(uintptr_t blob)
{
    return sonde_blob_int(blob, sonde_layout.blob.frame_size) * (intptr_t)sizeof(void *);
}

static inline uint32_t sonde_nmethod_id(uintptr_t blob)
{
    return sonde_blob_int(blob, sonde_layout.nmethod.compile_id);
}

/* Calls to other methods, and the handlers of exceptions and deoptimization, follow the body. */
static inline uintptr_t sonde_nmethod_stubs(uintptr_t blob)
{
    return blob + sonde_blob_int(blob, sonde_layout.nmethod.stub_offset);
}

uintptr_t sonde_blob_code(uintptr_t blob);

/* Where the prologue ends, or 0 if the JVM does not say. */
uintptr_t sonde_blob_frame_complete(uintptr_t blob);

/* Gives "" for a name that cannot be read. Costs a system call. */
void sonde_blob_name(uintptr_t blob, char *name, size_t size);

/* The stubs that the walker tells apart. */
typedef enum {
    SONDE_STUB_OTHER,
    SONDE_STUB_DISPATCH, /* jumps on to a method, and has no frame */
    SONDE_STUB_ADAPTER,  /* moves arguments between interpreted and compiled code */
    SONDE_STUB_RESOLVER, /* finds the method for a call that is not linked */
    SONDE_STUB_SUBTYPE_CHECK,
    SONDE_STUB_EXCEPTION,
    SONDE_STUB_UPCALL,
    SONDE_STUB_SAFEPOINT, /* fills in its return address late */
    SONDE_STUB_THAW,      /* copies a virtual thread's frames back from the heap */
} SondeStubKind;

SondeStubKind sonde_stub_kind(uintptr_t blob);

/* One blob may hold many routines. This names the one at `pc`. Not signal-safe. */
void sonde_stub_name(uintptr_t blob, uintptr_t pc, char *name, size_t size);

/* Deoptimization points a frame's return address at a handler, and saves the true one in it. */
bool sonde_nmethod_is_deopt_handler(uintptr_t blob, uintptr_t pc);

/* Whether a Java frame or a stub could be waiting at this address for a call to return. */
bool sonde_code_is_return_address(uintptr_t pc);

/* Whether the call that returns to `pc` could have led to this compiled method. A call can be
 * linked to another method while it runs, so that counts against it only if `is_strict`. */
bool sonde_code_may_have_called(uintptr_t pc, uintptr_t nmethod, bool is_strict);

/* Visits the compiled methods. Blocks that change meanwhile may be missed. Not signal-safe. */
void sonde_code_visit(void (*visit)(uintptr_t nmethod, void *data), void *data);
