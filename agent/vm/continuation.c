/* The collector may move a chunk while it is read, so all of the heap is read with peek.h. */
#include "vm/continuation.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/param.h>

#include "java.h"
#include "vm/field-stream.h"
#include "vm/objects.h"
#include "vm/peek.h"

enum {
    /* A ContinuationEntry fills a frame. Its first word is for the CPU's own use. */
    ENTRY_PARENT = 8,
    ENTRY_CONTINUATION = 16,
    ENTRY_FRAME_SIZE = 80,
    MAX_CHUNK_HEADER = 96,
    MAX_CHUNKS = 4096,
    WINDOW_WORDS = 256
};

static struct {
    bool is_known;
    int tail, parent, size, sp, bottom, argument_size; /* fields */
    int header_size;
    int thread_size;
} heap;

/* The offset in JavaThread; 0 until a barrier has told it. */
static atomic_int entry_in_thread;

/* Finding the fields */

typedef struct {
    JNIEnv *jni;
    jobject unsafe;
    jmethodID field_offset, get_long;
} Reflection;

static bool open_reflection(Reflection *with, JNIEnv *jni)
{
    jclass unsafe = (*jni)->FindClass(jni, "jdk/internal/misc/Unsafe");
    if (sonde_java_failed(jni))
        return false;
    jfieldID instance =
        (*jni)->GetStaticFieldID(jni, unsafe, "theUnsafe", "Ljdk/internal/misc/Unsafe;");
    if (sonde_java_failed(jni))
        return false;

    with->jni = jni;
    with->unsafe = (*jni)->GetStaticObjectField(jni, unsafe, instance);
    with->field_offset = (*jni)->GetMethodID(jni, unsafe, "objectFieldOffset",
                                             "(Ljava/lang/Class;Ljava/lang/String;)J");
    if (!sonde_java_failed(jni))
        with->get_long = (*jni)->GetMethodID(jni, unsafe, "getLong", "(Ljava/lang/Object;J)J");
    return !sonde_java_failed(jni) && with->field_offset && with->get_long;
}

static int field_offset(const Reflection *with, jclass class, const char *name)
{
    JNIEnv *jni = with->jni;
    jstring text = (*jni)->NewStringUTF(jni, name);
    if (sonde_java_failed(jni) || !class)
        return -1;
    jlong offset = (*jni)->CallLongMethod(jni, with->unsafe, with->field_offset, class, text);
    return sonde_java_failed(jni) ? -1 : (int)offset;
}

static int instance_size(const Reflection *with, jclass class)
{
    JNIEnv *jni = with->jni;
    const int *klass_offset = sonde_vm_static("java_lang_Class::_klass_offset");
    int layout_helper = sonde_vm_offset("Klass::_layout_helper");
    if (!class || !klass_offset || layout_helper < 0)
        return -1;

    int32_t size;
    jlong klass =
        (*jni)->CallLongMethod(jni, with->unsafe, with->get_long, class, (jlong)*klass_offset);
    return !sonde_java_failed(jni) && sonde_peek(&size, klass + layout_helper, sizeof size)
               ? size & ~7
               : -1;
}

static bool find_fields(const Reflection *with)
{
    jclass chunk = sonde_java_load_class(with->jni, "jdk.internal.vm.StackChunk");
    heap.tail = field_offset(with, sonde_java_load_class(with->jni, "jdk.internal.vm.Continuation"),
                             "tail");
    heap.parent = field_offset(with, chunk, "parent");
    heap.size = field_offset(with, chunk, "size");
    heap.sp = field_offset(with, chunk, "sp");

    /* This replaced "argsize" in JDK 23, and in updates of 21. */
    heap.bottom = MAX(field_offset(with, chunk, "bottom"), 0);
    heap.argument_size = heap.bottom ? 0 : field_offset(with, chunk, "argsize");
    heap.header_size = instance_size(with, chunk);
    return (heap.tail | heap.parent | heap.size | heap.sp | heap.bottom | heap.argument_size) > 0 &&
           heap.header_size > 0 && heap.header_size <= MAX_CHUNK_HEADER;
}

void sonde_continuation_init(JNIEnv *jni)
{
    if (sonde_layout.java_version < 21 || !sonde_objects_init(jni))
        return;

    heap.thread_size = sonde_vm_type_size("JavaThread");

    Reflection with = {};
    if ((*jni)->PushLocalFrame(jni, 16) == 0) {
        heap.is_known = open_reflection(&with, jni) && find_fields(&with);
        (*jni)->PopLocalFrame(jni, nullptr);
    }
    sonde_java_failed(jni);
}

/* Walking. Signal-safe. */

/* A chunk's stack, read through a window. Positions count words from its start. */
typedef struct {
    uintptr_t address;
    intptr_t size, first, n;
    uintptr_t words[WINDOW_WORDS];
} Chunk;

static uintptr_t word_in(Chunk *chunk, intptr_t position)
{
    enum {
        LOOK_BACK = 16
    };
    if (position < 0 || position >= chunk->size)
        return 0;
    if (position < chunk->first || position >= chunk->first + chunk->n) {
        chunk->first = MAX(position - LOOK_BACK, 0);
        chunk->n = MIN(chunk->size - chunk->first, WINDOW_WORDS);
        if (!sonde_peek(chunk->words, chunk->address + chunk->first * SONDE_WORD,
                        chunk->n * SONDE_WORD)) {
            chunk->n = 0;
            return 0;
        }
    }
    return chunk->words[position - chunk->first];
}

/* `sp` is just past the callee's return address. An interpreted callee extends its caller's frame
 * for its locals, and `own_sp` is from before that. */
typedef struct {
    intptr_t sp, own_sp, bottom;
} Position;

/* In a chunk, the pointers of an interpreted frame are distances in words. */
static bool step_interpreted(Chunk *chunk, Position *at, uint64_t *word)
{
    intptr_t link = (intptr_t)word_in(chunk, at->sp - 2);
    if (link <= 0 || link > chunk->size)
        return false;
    intptr_t fp = at->sp - 2 + link, bcp = fp + sonde_layout.frame.bcp / SONDE_WORD;
    uintptr_t method = word_in(chunk, fp + SONDE_SLOT_METHOD / SONDE_WORD);
    *word = sonde_raw_interpreted(SONDE_RAW_INTERPRETED, method, word_in(chunk, bcp));

    intptr_t locals = fp + (int32_t)word_in(chunk, bcp + 1);
    at->own_sp = fp + (int32_t)word_in(chunk, fp + SONDE_SLOT_SENDER_SP / SONDE_WORD);
    at->sp = locals + 1 >= at->bottom ? at->bottom : fp + 2;
    return sonde_raw_is_method(method);
}

static bool step_compiled(Chunk *chunk, Position *at, uintptr_t pc, uint64_t *word)
{
    uintptr_t blob = sonde_code_find(pc);
    if (!blob || sonde_blob_frame_size(blob) <= 0)
        return false;

    if (!sonde_blob_is_nmethod(blob)) {
        *word = sonde_raw_code(SONDE_RAW_STUB, pc, sonde_word_at(blob, sonde_layout.blob.name));
    } else {
        if (sonde_nmethod_is_deopt_handler(blob, pc))
            pc =
                word_in(chunk, at->own_sp + sonde_blob_int(blob, sonde_layout.nmethod.original_pc) /
                                                SONDE_WORD);
        *word = sonde_raw_code(SONDE_RAW_COMPILED,
                               sonde_span_has(sonde_blob_span(blob), pc) ? pc : blob,
                               sonde_nmethod_id(blob));
    }
    at->sp = at->own_sp = at->own_sp + sonde_blob_frame_size(blob) / SONDE_WORD;
    return true;
}

static SondeWalkEnd walk_frames(SondeWalk *walk, Chunk *chunk, Position at)
{
    while (at.sp < at.bottom - 2) {
        uint64_t word;
        intptr_t before = at.sp;
        uintptr_t pc = sonde_plain_pc(word_in(chunk, at.sp - 1));
        bool is_frame = sonde_span_has(sonde_layout.interpreter, pc)
                            ? step_interpreted(chunk, &at, &word)
                            : step_compiled(chunk, &at, pc, &word);
        if (!is_frame || at.sp <= before)
            return SONDE_WALK_LOST;
        if (!sonde_walk_add(walk, word))
            return SONDE_WALK_FULL;
    }
    return SONDE_WALK_GOES_ON;
}

static SondeWalkEnd walk_chunks(SondeWalk *walk, uintptr_t continuation)
{
    char header[MAX_CHUNK_HEADER];
    if (!sonde_peek(header, continuation + heap.tail, sizeof(uintptr_t)))
        return SONDE_WALK_LOST;

    /* A barrier is there only while frames are left. */
    const uint64_t *before = walk->next;
    uintptr_t object = sonde_object_of_field(header);
    for (int n = 0; object; n++) {
        if (n == MAX_CHUNKS || !sonde_peek(header, object, heap.header_size))
            return SONDE_WALK_LOST;
        Chunk chunk;
        chunk.address = object + heap.header_size;
        chunk.size = sonde_int_in(header, heap.size);
        chunk.first = chunk.n = 0;

        Position at = {sonde_int_in(header, heap.sp), sonde_int_in(header, heap.sp),
                       heap.bottom ? sonde_int_in(header, heap.bottom)
                                   : chunk.size - sonde_int_in(header, heap.argument_size)};
        SondeWalkEnd end = walk_frames(walk, &chunk, at);
        if (end != SONDE_WALK_GOES_ON)
            return end;
        object = sonde_object_of_field(header + heap.parent);
    }
    return walk->next > before ? SONDE_WALK_GOES_ON : SONDE_WALK_LOST;
}

/* The innermost entry at or above `sp`, or 0. */
static uintptr_t find_entry(const SondeWalk *walk, uintptr_t sp)
{
    int offset = entry_in_thread;
    if (!heap.is_known || !walk->java_thread || !offset || offset > heap.thread_size - SONDE_WORD)
        return 0;

    uintptr_t entry = sonde_word_at(walk->java_thread, offset);
    while (entry && entry < sp) {
        uintptr_t parent = sonde_stack_word(walk->stack, entry + ENTRY_PARENT);
        entry = parent > entry ? parent : 0;
    }
    return entry;
}

SondeCursor sonde_continuation_carrier(const SondeWalk *walk, uintptr_t sp)
{
    uintptr_t entry = find_entry(walk, sp);
    return entry ? sonde_caller_below(walk->stack, entry + ENTRY_FRAME_SIZE) : (SondeCursor){};
}

SondeWalkEnd sonde_walk_continuation(SondeWalk *walk, int entry_offset, SondeCursor *at)
{
    if (entry_in_thread != entry_offset)
        entry_in_thread = entry_offset;
    uintptr_t entry = find_entry(walk, at->sp);
    if (!entry)
        return SONDE_WALK_LOST;

    uint64_t *before = walk->next;
    SondeWalkEnd end = walk_chunks(walk, sonde_stack_word(walk->stack, entry + ENTRY_CONTINUATION));
    if (end == SONDE_WALK_LOST) {
        walk->next = before;
        sonde_walk_add(walk, sonde_raw(SONDE_RAW_NOTE, SONDE_NOTE_GAP));
    }
    *at = sonde_caller_below(walk->stack, entry + ENTRY_FRAME_SIZE);
    return end == SONDE_WALK_FULL ? end : SONDE_WALK_GOES_ON;
}

/* They lie at the start of the top chunk's stack, a word each. A collector that has seen the chunk
 * has coloured them, or if it made a bitmap, compressed them. */
int sonde_continuation_locks(uintptr_t continuation, uintptr_t *objects, int max)
{
    enum {
        IS_IN_GC_MODE = 8,
        HAS_BITMAP = 16
    };
    static int count_offset = -1, flags_offset;
    uintptr_t chunk = heap.is_known ? sonde_object_follow(continuation, heap.tail) : 0;
    char header[MAX_CHUNK_HEADER];

    if (chunk && (count_offset | flags_offset) < 0) {
        count_offset = sonde_injected_field(sonde_object_klass(chunk), "lockStackSize");
        flags_offset = sonde_injected_field(sonde_object_klass(chunk), "flags");
    }
    if (!chunk || (count_offset | flags_offset) < 0 || !sonde_peek(header, chunk, heap.header_size))
        return 0;

    int n = (uint8_t)header[count_offset];
    if (!n || n > max || !sonde_peek(objects, chunk + heap.header_size, n * sizeof *objects))
        return 0;
    for (int i = 0; header[flags_offset] & IS_IN_GC_MODE && i < n; i++)
        objects[i] = header[flags_offset] & HAS_BITMAP ? sonde_object_of_field(&objects[i])
                                                       : sonde_object_of_word(objects[i]);
    return n;
}
