/* layout.h: where this JVM keeps what the stack walker reads. Numbers are offsets in bytes unless
 * they say otherwise, and -1 where this release has no such field. */
#pragma once

#include <sonde/base.h>

#define SONDE_MAX_CODE_HEAPS 8
#define SONDE_MAX_ENTRY_CODELETS 64

typedef struct {
    uintptr_t begin, end;
} SondeSpan;

static inline bool sonde_span_has(SondeSpan span, uintptr_t address)
{
    return address - span.begin < span.end - span.begin;
}

typedef struct {
    SondeSpan reserved;
    const volatile uintptr_t *committed_end; /* it only grows */
    const volatile uint8_t *segment_map;
    int segment_shift;
} SondeCodeHeap;

typedef struct {
    /* What the walker reads for every frame comes first. */
    SondeSpan interpreter, code;
    uintptr_t call_stub_return;
    struct {
        int size, used, length;
    } block;
    struct {
        int frame_size, header_size, size, name, frame_complete, frame_complete_width;
        int code_begin, code_offset; /* an address or an offset: one of them exists */
        int data_offset, mutable_data, mutable_size, relocation_size;
    } blob;
    struct {
        int size, compile_id, stub_offset, original_pc;
        int method, level, state, entry_bci;
        int deopt_handler[2];
        bool deopt_handler_is_offset;
        int pcs_offset, scopes_offset, scopes_begin, dependencies_offset, metadata_offset;
        int immutable_data, immutable_size;
    } nmethod;
    int n_heaps;
    SondeCodeHeap heaps[SONDE_MAX_CODE_HEAPS];

    struct {
        int bcp, fixed_size, call_wrapper; /* from the frame pointer */
    } frame;
    struct {
        int anchor, stack_base, stack_size, deoptimizing;
    } thread;
    struct {
        int sp, pc, fp, in_call_wrapper;
    } anchor;

    /* The parts of the interpreter that build a frame. */
    int n_entry_codelets;
    SondeSpan entry_codelets[SONDE_MAX_ENTRY_CODELETS];

    struct {
        int const_method, access_flags;
    } method;
    struct {
        int size, constants, flags, code_size, name_index, signature_index, words;
    } const_method;
    struct {
        int size, holder, source_file_index;
    } pool;
    struct {
        int name, loader_data, source_file_index;
    } klass;
    struct {
        int length, body;
    } symbol;
    struct {
        int size, pc_offset, scope_offset;
    } pc_desc;
    int java_version;
} SondeVmLayout;

/* Constant once loaded. */
extern SondeVmLayout sonde_layout;

/* Returns nullptr, or what it could not find. */
const char *sonde_layout_load(int java_version);
