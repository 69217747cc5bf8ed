#include "vm/layout.h"

#include <string.h>

#include "vm/arch.h"
#include "vm/vmstructs.h"

enum {
    OLDEST_RELEASE = 8
};

SondeVmLayout sonde_layout;

static const char *missing;

static int required(const char *names)
{
    return sonde_vm_need_offset(&missing, names);
}

static uintptr_t required_value(const char *names)
{
    uintptr_t value = *(const uintptr_t *)sonde_vm_need_static(&missing, names);
    if (!value)
        missing = names;
    return value;
}

static void load_blobs(SondeVmLayout *layout)
{
    layout->block.size = sonde_vm_need_size(&missing, "HeapBlock");
    layout->block.used = required("HeapBlock::Header::_used");
    layout->block.length = required("HeapBlock::Header::_length");

    layout->blob.frame_size = required("CodeBlob::_frame_size");
    layout->blob.header_size = required("CodeBlob::_header_size");
    layout->blob.size = required("CodeBlob::_size");
    layout->blob.name = required("CodeBlob::_name");
    layout->blob.frame_complete = required("CodeBlob::_frame_complete_offset");
    layout->blob.frame_complete_width = sonde_vm_field_size("CodeBlob::_frame_complete_offset");
    layout->blob.code_begin = sonde_vm_offset("CodeBlob::_code_begin");
    layout->blob.code_offset =
        layout->blob.code_begin < 0 ? required("CodeBlob::_code_offset") : -1;
    layout->blob.data_offset = required("CodeBlob::_data_offset");
}

/* JDK 23 moved scopes out of the code cache, and 25 the metadata too. */
static void load_debug_data(SondeVmLayout *layout)
{
    layout->nmethod.pcs_offset = required("nmethod::_scopes_pcs_offset");
    layout->nmethod.scopes_begin = sonde_vm_offset("CompiledMethod::_scopes_data_begin");
    if (layout->nmethod.scopes_begin < 0)
        layout->nmethod.scopes_offset = required("nmethod::_scopes_data_offset");

    layout->nmethod.immutable_data = sonde_vm_offset("nmethod::_immutable_data");
    if (layout->nmethod.immutable_data >= 0)
        layout->nmethod.immutable_size = required("nmethod::_immutable_data_size");
    else
        layout->nmethod.dependencies_offset = required("nmethod::_dependencies_offset");

    layout->blob.mutable_data = sonde_vm_offset("CodeBlob::_mutable_data");
    if (layout->blob.mutable_data >= 0) {
        layout->blob.mutable_size = required("CodeBlob::_mutable_data_size");
        layout->blob.relocation_size = required("CodeBlob::_relocation_size");
    } else {
        layout->nmethod.metadata_offset = required("nmethod::_metadata_offset");
    }

    layout->pc_desc.size = sonde_vm_need_size(&missing, "PcDesc");
    layout->pc_desc.pc_offset = required("PcDesc::_pc_offset");
    layout->pc_desc.scope_offset = required("PcDesc::_scope_decode_offset");
}

static void load_nmethods(SondeVmLayout *layout)
{
    layout->nmethod.size = sonde_vm_need_size(&missing, "nmethod");
    layout->nmethod.compile_id = required("nmethod::_compile_id");
    layout->nmethod.stub_offset = required("nmethod::_stub_offset");
    layout->nmethod.original_pc = required("nmethod::_orig_pc_offset");
    layout->nmethod.method = required("nmethod::_method CompiledMethod::_method");
    layout->nmethod.level = required("nmethod::_comp_level");
    layout->nmethod.state = required("nmethod::_state");
    layout->nmethod.entry_bci = required("nmethod::_entry_bci");

    layout->nmethod.deopt_handler_is_offset =
        sonde_vm_offset("CompiledMethod::_deopt_handler_begin") < 0;
    layout->nmethod.deopt_handler[0] =
        required("CompiledMethod::_deopt_handler_begin nmethod::_deopt_handler_offset "
                 "nmethod::_deoptimize_offset");
    layout->nmethod.deopt_handler[1] =
        required("CompiledMethod::_deopt_mh_handler_begin nmethod::_deopt_mh_handler_offset "
                 "nmethod::_deoptimize_mh_offset");
    load_debug_data(layout);
}

static void load_threads(SondeVmLayout *layout)
{
    layout->thread.anchor = required("JavaThread::_anchor");
    layout->thread.stack_base = required("JavaThread::_stack_base Thread::_stack_base");
    layout->thread.stack_size = required("JavaThread::_stack_size Thread::_stack_size");
    layout->thread.deoptimizing = required("JavaThread::_vframe_array_head");

    layout->anchor.sp = required("JavaFrameAnchor::_last_Java_sp");
    layout->anchor.pc = required("JavaFrameAnchor::_last_Java_pc");
    layout->anchor.fp = required("JavaFrameAnchor::_last_Java_fp");
    layout->anchor.in_call_wrapper = required("JavaCallWrapper::_anchor");
}

static void load_methods(SondeVmLayout *layout)
{
    layout->method.const_method = required("Method::_constMethod");
    layout->method.access_flags = required("Method::_access_flags");

    layout->const_method.size = sonde_vm_need_size(&missing, "ConstMethod");
    layout->const_method.constants = required("ConstMethod::_constants");
    layout->const_method.flags = required("ConstMethod::_flags ConstMethod::_flags._flags");
    layout->const_method.code_size = required("ConstMethod::_code_size");
    layout->const_method.name_index = required("ConstMethod::_name_index");
    layout->const_method.signature_index = required("ConstMethod::_signature_index");
    layout->const_method.words = required("ConstMethod::_constMethod_size");

    layout->pool.size = sonde_vm_need_size(&missing, "ConstantPool");
    layout->pool.holder = required("ConstantPool::_pool_holder");
    layout->pool.source_file_index = sonde_vm_offset("ConstantPool::_source_file_name_index");
    layout->klass.name = required("Klass::_name");
    layout->klass.loader_data = sonde_vm_offset("Klass::_class_loader_data");
    layout->klass.source_file_index = sonde_vm_offset("InstanceKlass::_source_file_name_index");
    layout->symbol.length = required("Symbol::_length");
    layout->symbol.body = required("Symbol::_body");
}

static void add_heap(SondeVmLayout *layout, uintptr_t heap)
{
    uintptr_t memory = heap + required("CodeHeap::_memory");
    uintptr_t map = heap + required("CodeHeap::_segmap");
    int low = required("VirtualSpace::_low_boundary");
    int high = required("VirtualSpace::_high_boundary");
    int committed = required("VirtualSpace::_high");
    int shift = required("CodeHeap::_log2_segment_size");
    if (layout->n_heaps == SONDE_MAX_CODE_HEAPS)
        missing = "CodeCache::_heaps";
    if (missing)
        return;

    SondeSpan span = {sonde_word_at(memory, low), sonde_word_at(memory, high)};
    layout->heaps[layout->n_heaps++] =
        (SondeCodeHeap){span, (const uintptr_t *)(memory + committed),
                        (const uint8_t *)sonde_word_at(map, low), SONDE_AT(int32_t, heap, shift)};
    if (!layout->code.begin || span.begin < layout->code.begin)
        layout->code.begin = span.begin;
    if (span.end > layout->code.end)
        layout->code.end = span.end;
}

static void load_heaps(SondeVmLayout *layout)
{
    if (sonde_vm_static("CodeCache::_heap")) {
        add_heap(layout, required_value("CodeCache::_heap"));
        return;
    }
    uintptr_t list = required_value("CodeCache::_heaps");
    int length = required("GrowableArrayBase::_len GenericGrowableArray::_len");
    int data = required("GrowableArray<int>::_data");
    for (int i = 0; !missing && i < SONDE_AT(int32_t, list, length); i++)
        add_heap(layout, sonde_word_at(sonde_word_at(list, data), i * sizeof(void *)));

    if (layout->code.end - layout->code.begin > INT32_MAX + UINT64_C(1))
        missing = "a code cache of at most 2 GB";
}

static void load_interpreter(SondeVmLayout *layout)
{
    uintptr_t queue = required_value("AbstractInterpreter::_code");
    int buffer = required("StubQueue::_stub_buffer");
    int end = required("StubQueue::_queue_end");
    int size = required("InterpreterCodelet::_size");
    int description = required("InterpreterCodelet::_description");
    if (missing)
        return;

    uintptr_t codelet = sonde_word_at(queue, buffer);
    layout->interpreter = (SondeSpan){codelet, codelet + SONDE_AT(int32_t, queue, end)};
    while (codelet < layout->interpreter.end && SONDE_AT(int32_t, codelet, size) > 0) {
        SondeSpan span = {codelet, codelet + SONDE_AT(int32_t, codelet, size)};
        const char *text = (const char *)sonde_word_at(codelet, description);
        if (text && strstr(text, "method entry point") &&
            layout->n_entry_codelets < SONDE_MAX_ENTRY_CODELETS)
            layout->entry_codelets[layout->n_entry_codelets++] = span;
        codelet = span.end;
    }
    if (layout->n_entry_codelets == 0)
        missing = "the interpreter's method entries";
}

const char *sonde_layout_load(int java_version)
{
    SondeVmLayout *layout = &sonde_layout;

    if (!sonde_vm_is_hotspot())
        return "HotSpot's layout tables";
    /* The interpreter's frames and the encoding of debug data are not in HotSpot's tables. */
    if (java_version < OLDEST_RELEASE || java_version > SONDE_NEWEST_JAVA)
        return "the frame layout of this release";

    layout->java_version = java_version;
    layout->call_stub_return = required_value("StubRoutines::_call_stub_return_address");
    load_blobs(layout);
    load_nmethods(layout);
    load_threads(layout);
    load_methods(layout);
    load_heaps(layout);
    load_interpreter(layout);
    if (!missing && !sonde_arch_init(layout))
        missing = "the frame layout of this CPU";
    return missing;
}
