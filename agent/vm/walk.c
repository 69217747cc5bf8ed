/* The walk over Java frames and stubs. Signal-safe throughout. */
#include "vm/walk.h"

#include "vm/continuation.h"

enum {
    MAX_ROUTINE_FRAME = 160
};

static void add_note(SondeWalk *walk, SondeNote note)
{
    sonde_walk_add(walk, sonde_raw(SONDE_RAW_NOTE, note));
}

static void add_stub(SondeWalk *walk, uintptr_t blob, uintptr_t pc)
{
    if (!walk->java_only)
        sonde_walk_add(
            walk, sonde_raw_code(SONDE_RAW_STUB, pc, sonde_word_at(blob, sonde_layout.blob.name)));
}

/* An anchor is where HotSpot notes the last Java frame when a thread leaves Java code. */
static SondeCursor read_anchor(const SondeWalk *walk, uintptr_t anchor)
{
    SondeCursor at = {sonde_word_at(anchor, sonde_layout.anchor.pc),
                      sonde_word_at(anchor, sonde_layout.anchor.sp),
                      sonde_word_at(anchor, sonde_layout.anchor.fp)};
    if (!at.pc)
        at.pc = sonde_stack_word(walk->stack, at.sp - SONDE_WORD);
    at.pc = sonde_plain_pc(at.pc);
    return at;
}

static SondeCursor thread_anchor(const SondeWalk *walk)
{
    if (!walk->java_thread)
        return (SondeCursor){};
    return read_anchor(walk, walk->java_thread + sonde_layout.thread.anchor);
}

/* Frames that are waiting for a call to return */

static inline bool is_interpreted_frame(SondeSpan stack, const SondeCursor *at)
{
    return at->fp % SONDE_WORD == 0 && at->fp < stack.end - SONDE_WORD &&
           at->fp >= at->sp + sonde_layout.frame.fixed_size;
}

static inline bool step_interpreted(SondeSpan stack, SondeCursor *at, uint64_t *word)
{
    if (!is_interpreted_frame(stack, at))
        return false;
    uintptr_t fp = at->fp, method = sonde_word_at(fp, SONDE_SLOT_METHOD);
    *word = sonde_raw_interpreted(SONDE_RAW_INTERPRETED, method,
                                  sonde_word_at(fp, sonde_layout.frame.bcp));
    *at = (SondeCursor){sonde_plain_pc(sonde_word_at(fp, SONDE_WORD)),
                        sonde_word_at(fp, SONDE_SLOT_SENDER_SP), sonde_word_at(fp, 0)};
    /* On aarch64 a frame starts within the room that an interpreted caller has left unused. */
    if (sonde_span_has(sonde_layout.interpreter, at->pc))
        at->sp = fp + 2 * SONDE_WORD;
    return sonde_raw_is_method(method) && at->sp > fp && at->sp < stack.end &&
           at->sp % SONDE_WORD == 0;
}

static uint64_t compiled_word(SondeSpan stack, uintptr_t blob, uintptr_t pc, uintptr_t sp)
{
    if (pc >= sonde_nmethod_stubs(blob) && sonde_nmethod_is_deopt_handler(blob, pc)) {
        pc = sonde_stack_word(stack, sp + sonde_blob_int(blob, sonde_layout.nmethod.original_pc));
        if (!sonde_span_has(sonde_blob_span(blob), pc))
            pc = blob;
    }
    return sonde_raw_code(SONDE_RAW_COMPILED, pc, sonde_nmethod_id(blob));
}

/* The inner loop: follows interpreted and compiled frames up to any other kind. `at->sp` is
 * aligned and within the stack, before and after. */
static SondeWalkEnd walk_methods(SondeWalk *walk, SondeCursor *cursor)
{
    const SondeSpan stack = walk->stack, interpreter = sonde_layout.interpreter;
    uint64_t *next = walk->next, *const end = walk->end;
    SondeCursor at = *cursor;
    SondeWalkEnd result = SONDE_WALK_FULL;

    for (; next < end; next++) {
        if (sonde_span_has(interpreter, at.pc)) {
            if (step_interpreted(stack, &at, next))
                continue;
            result = SONDE_WALK_LOST;
            break;
        }
        uintptr_t blob = sonde_code_find(at.pc);
        if (!blob || !sonde_blob_is_nmethod(blob)) {
            result = blob ? SONDE_WALK_GOES_ON : SONDE_WALK_LOST;
            break;
        }
        uintptr_t size = sonde_blob_frame_size(blob);
        if (size < 2 * SONDE_WORD || size >= stack.end - at.sp) {
            result = SONDE_WALK_LOST;
            break;
        }
        *next = compiled_word(stack, blob, at.pc, at.sp);
        at.sp += size;
        at.pc = sonde_plain_pc(sonde_word_at(at.sp, -SONDE_WORD));
        at.fp = sonde_word_at(at.sp, -2 * SONDE_WORD);
    }
    walk->next = next;
    *cursor = at;
    return result;
}

/* Adds the native frames from `spot` on, and a note if some between them and Java are missing. */
static SondeWalkEnd walk_native_to_java(SondeWalk *walk, SondeSpot *spot)
{
    SondeWalkEnd end = sonde_walk_native(walk, spot);
    if (end != SONDE_WALK_GOES_ON)
        add_note(walk, SONDE_NOTE_GAP);
    return end;
}

/* The JVM or a JNI library called Java here. */
static SondeWalkEnd step_entry(SondeWalk *walk, SondeCursor *at)
{
    uintptr_t wrapper = sonde_stack_word(walk->stack, at->fp + sonde_layout.frame.call_wrapper);
    uintptr_t anchor = wrapper + sonde_layout.anchor.in_call_wrapper;
    if (at->fp < at->sp || wrapper <= at->fp || wrapper >= walk->stack.end ||
        wrapper % SONDE_WORD || anchor + 3 * SONDE_WORD > walk->stack.end)
        return SONDE_WALK_LOST;

    SondeCursor caller = read_anchor(walk, anchor);
    if (!caller.sp)
        return SONDE_WALK_ROOT;
    if (!walk->java_only) {
        SondeSpot spot = {sonde_caller_below(walk->stack, at->fp + 2 * SONDE_WORD), walk->stack};
        walk_native_to_java(walk, &spot);
    }
    *at = caller;
    return SONDE_WALK_GOES_ON;
}

/* A foreign function called Java here. Its frames lead back to the stub that called it. */
static SondeWalkEnd step_upcall(SondeWalk *walk, SondeCursor *at)
{
    SondeSpot spot = {sonde_caller_below(walk->stack, at->fp + 2 * SONDE_WORD), walk->stack};
    uint64_t *before = walk->next;
    SondeWalkEnd end = sonde_walk_native(walk, &spot);
    if (walk->java_only)
        walk->next = before;
    *at = spot.at;
    return end;
}

static SondeWalkEnd step_stub(SondeWalk *walk, SondeCursor *at)
{
    if (at->pc == sonde_layout.call_stub_return)
        return step_entry(walk, at);

    uintptr_t blob = sonde_code_find(at->pc);
    if (!blob)
        return SONDE_WALK_LOST;
    intptr_t size = sonde_blob_frame_size(blob);
    int entry_offset = size > 0 ? -1 : sonde_arch_return_barrier(blob, at->pc);
    if (entry_offset >= 0)
        return sonde_walk_continuation(walk, entry_offset, at);

    add_stub(walk, blob, at->pc);
    SondeCursor caller = sonde_caller_below(walk->stack, at->sp + size);
    if (size <= 0 || !sonde_span_has(sonde_layout.code, caller.pc))
        return sonde_stub_kind(blob) == SONDE_STUB_UPCALL ? step_upcall(walk, at) : SONDE_WALK_LOST;
    *at = caller;
    return SONDE_WALK_GOES_ON;
}

static SondeWalkEnd walk_java(SondeWalk *walk, SondeCursor at)
{
    for (uintptr_t floor = walk->stack.begin;;) {
        if (at.sp < floor || at.sp >= walk->stack.end || at.sp % SONDE_WORD)
            return SONDE_WALK_LOST;
        SondeWalkEnd end = walk_methods(walk, &at);
        floor = at.sp + 1;
        if (end == SONDE_WALK_GOES_ON)
            end = step_stub(walk, &at);
        if (end != SONDE_WALK_GOES_ON)
            return end;
    }
}

/* The frame that was interrupted, or that called native code without an anchor */

/* Frames from a start that leads nowhere are not to be trusted, and are taken back. */
static SondeWalkEnd try_from(SondeWalk *walk, SondeCursor start)
{
    uint64_t *before = walk->next;
    if (sonde_span_has(sonde_layout.interpreter, start.pc) && start.sp < walk->stack.begin)
        start.sp = walk->stack.begin;
    SondeWalkEnd end = walk_java(walk, start);
    if (end == SONDE_WALK_LOST)
        walk->next = before;
    return end;
}

static SondeWalkEnd try_guesses(SondeWalk *walk, const SondeGuesses *guesses)
{
    SondeWalkEnd end = SONDE_WALK_LOST;
    for (int i = 0; i < guesses->n && end == SONDE_WALK_LOST; i++)
        end = try_from(walk, guesses->callers[i]);
    return end;
}

static SondeWalkEnd leave_interpreter(SondeWalk *walk, const SondeSpot *spot)
{
    if (!spot->context)
        return try_from(walk, sonde_arch_skip_intrinsic(walk->stack, spot->at));

    SondeGuesses guesses = {};
    SondeRegisters registers = sonde_arch_registers(spot->context);
    SondeInterpreterPhase phase = sonde_arch_leave_interpreter(spot, &guesses);
    if (phase == SONDE_INTERPRETER_ENTERING)
        sonde_walk_add(walk, sonde_raw(SONDE_RAW_ENTERING, registers.method));
    if (phase != SONDE_INTERPRETER_RUNNING)
        return try_guesses(walk, &guesses);

    uint64_t *top = walk->next;
    SondeWalkEnd end = try_from(walk, spot->at);
    if (walk->next > top) {
        /* The frame's bytecode pointer is saved only at calls. The register has other uses. */
        uintptr_t bcp = sonde_word_at(spot->at.fp, sonde_layout.frame.bcp);
        if (registers.bcp - bcp + UINT16_MAX <= 2 * UINT16_MAX)
            bcp = registers.bcp;
        *top = sonde_raw_interpreted(SONDE_RAW_INTERPRETED_TOP, sonde_raw_method(*top), bcp);
    }
    return end;
}

static SondeWalkEnd leave_nmethod(SondeWalk *walk, const SondeSpot *spot, uintptr_t blob)
{
    uintptr_t pc = spot->at.pc;

    /* A call may pass through a stub of the caller's own. */
    if (spot->context && pc >= sonde_nmethod_stubs(blob)) {
        SondeCursor caller = sonde_arch_leaf_caller(spot);
        if (sonde_is_direct_caller(caller, blob) &&
            sonde_span_has(sonde_blob_span(blob), caller.pc))
            return try_from(walk, caller);
    }

    SondeGuesses guesses = {};
    bool is_entering = pc < sonde_blob_frame_complete(blob);
    sonde_walk_add(walk, compiled_word(walk->stack, blob, is_entering ? blob : pc, spot->at.sp));
    sonde_arch_leave_nmethod(spot, blob, &guesses);
    return try_guesses(walk, &guesses);
}

/* The caller of a stub may have pushed registers first, so its frame is in doubt too. */
static SondeWalkEnd try_stub_caller(SondeWalk *walk, SondeCursor at)
{
    uintptr_t blob = sonde_code_find(at.pc);
    if (!blob || !sonde_blob_is_nmethod(blob))
        return try_from(walk, sonde_arch_skip_intrinsic(walk->stack, at));

    uint64_t *before = walk->next;
    SondeWalkEnd end = leave_nmethod(walk, &(SondeSpot){at, walk->stack}, blob);
    if (end == SONDE_WALK_LOST)
        walk->next = before;
    return end;
}

static SondeWalkEnd leave_stub(SondeWalk *walk, const SondeSpot *spot, uintptr_t blob)
{
    add_stub(walk, blob, spot->at.pc);
    if (sonde_stub_kind(blob) == SONDE_STUB_THAW) {
        add_note(walk, SONDE_NOTE_GAP);
        return try_from(walk, sonde_continuation_carrier(walk, spot->at.sp));
    }

    SondeGuesses guesses = {};
    SondeWalkEnd end = SONDE_WALK_LOST;
    if (sonde_stub_kind(blob) != SONDE_STUB_SAFEPOINT)
        sonde_arch_leave_stub(spot, blob, &guesses);
    for (int i = 0; i < guesses.n && end == SONDE_WALK_LOST; i++)
        end = try_stub_caller(walk, guesses.callers[i]);
    return end;
}

static SondeWalkEnd leave_generated_code(SondeWalk *walk, const SondeSpot *spot)
{
    if (sonde_span_has(sonde_layout.interpreter, spot->at.pc))
        return leave_interpreter(walk, spot);

    uintptr_t blob = sonde_code_find(spot->at.pc);
    if (!blob)
        return SONDE_WALK_LOST;
    return sonde_blob_is_nmethod(blob) ? leave_nmethod(walk, spot, blob)
                                       : leave_stub(walk, spot, blob);
}

/* While a compiled frame is replaced, the interpreted frames that take its place are blank. */
static bool is_deoptimizing(SondeWalk *walk)
{
    if (!walk->java_thread || !sonde_word_at(walk->java_thread, sonde_layout.thread.deoptimizing))
        return false;
    add_note(walk, SONDE_NOTE_DEOPTIMIZING);
    return true;
}

static SondeWalkEnd start_in_native_code(SondeWalk *walk, SondeSpot *spot)
{
    SondeCursor anchor = thread_anchor(walk);
    SondeWalkEnd native =
        anchor.sp ? walk_native_to_java(walk, spot) : sonde_walk_native(walk, spot);
    if (is_deoptimizing(walk))
        return SONDE_WALK_LOST;

    SondeWalkEnd end = anchor.sp ? try_from(walk, anchor) : native;
    bool may_go_on = native == SONDE_WALK_GOES_ON && (end == native || end == SONDE_WALK_LOST);
    return may_go_on ? leave_generated_code(walk, spot) : end;
}

/* The JVM calls some routines itself, such as those that copy memory and flush caches. */
static bool find_native_caller(const SondeSpot *spot, SondeCursor *caller)
{
    uintptr_t blob = sonde_code_find(spot->at.pc);
    if (!blob || sonde_blob_frame_size(blob) > 0 || sonde_blob_is_nmethod(blob) ||
        sonde_span_has(sonde_layout.interpreter, spot->at.pc) ||
        sonde_stub_kind(blob) != SONDE_STUB_OTHER)
        return false;

    /* A routine with a frame may have anything on top of it, but then fp tells its caller. */
    SondeCursor framed = sonde_caller_by_fp(spot);
    if (sonde_is_direct_caller(framed, blob))
        return false;
    *caller = sonde_arch_leaf_caller(spot);
    if (sonde_span_has(sonde_layout.code, caller->pc))
        return false;
    if (sonde_follows_native_call(caller->pc))
        return true;
    *caller = framed;
    return framed.sp - spot->at.sp < MAX_ROUTINE_FRAME && sonde_follows_native_call(framed.pc);
}

static SondeWalkEnd start_in_generated_code(SondeWalk *walk, const SondeSpot *spot)
{
    if (is_deoptimizing(walk))
        return SONDE_WALK_LOST;

    SondeSpot caller = {.stack = spot->stack};
    if (find_native_caller(spot, &caller.at)) {
        add_stub(walk, sonde_code_find(spot->at.pc), spot->at.pc);
        return start_in_native_code(walk, &caller);
    }

    uint64_t *before = walk->next;
    SondeWalkEnd end = leave_generated_code(walk, spot);
    SondeCursor anchor = thread_anchor(walk);
    if (end != SONDE_WALK_LOST || !anchor.sp)
        return end;

    if (sonde_code_find(anchor.pc) == sonde_code_find(spot->at.pc))
        walk->next = before;
    else
        add_note(walk, SONDE_NOTE_GAP);
    return try_from(walk, anchor);
}

static size_t finish(SondeWalk *walk, SondeWalkEnd end, const uint64_t *words)
{
    walk->end++; /* the word that was kept for this */
    if (end != SONDE_WALK_ROOT)
        add_note(walk, end == SONDE_WALK_FULL ? SONDE_NOTE_TRUNCATED : SONDE_NOTE_BROKEN);
    else if (walk->next == words)
        add_note(walk, SONDE_NOTE_NO_JAVA_FRAMES);
    return walk->next - words;
}

size_t sonde_walk_interrupted(SondeSpan stack, uintptr_t java_thread, const ucontext_t *context,
                              uint64_t *words, size_t max_words)
{
    SondeWalk walk = {stack, words, words + max_words - 1, java_thread};
    SondeSpot spot = {sonde_arch_cursor(context), stack, context};
    SondeWalkEnd end = sonde_span_has(sonde_layout.code, spot.at.pc)
                           ? start_in_generated_code(&walk, &spot)
                           : start_in_native_code(&walk, &spot);
    return finish(&walk, end, words);
}

size_t sonde_walk_from_anchor(SondeSpan stack, uintptr_t java_thread, uint64_t *words,
                              size_t max_words)
{
    SondeWalk walk = {stack, words, words + max_words - 1, java_thread, .java_only = true};
    SondeCursor anchor = thread_anchor(&walk);
    return finish(&walk, anchor.sp ? walk_java(&walk, anchor) : SONDE_WALK_ROOT, words);
}
