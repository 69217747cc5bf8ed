/* Instructions have one size here, so the code around an address is simply played through. */
#ifdef __aarch64__
#include "vm/arch.h"

#include <signal.h>

#include "vm/instruction.h"

#define RET 0xd65f03c0
#define POP_FRAME 0xa8c17bfd /* ldp fp, lr, [sp], #16 */
#define MOV_SP_FP 0x910003bf
#define MOV_FROM_SP 0x910003e0

enum {
    /* Registers, some by HotSpot's use of them. */
    EXCEPTION_PC = 3,
    METHOD = 12,
    EXPRESSION_SP = 20,
    BCP = 22,
    THREAD = 28,
    FP = 29,
    LR = 30,
    SP = 31,

    STEP = 4,
    MAX_EPILOGUE = 10 * STEP,
    MAX_PROLOGUE = 40 * STEP,
    MAX_ROUTINE = 2048 * STEP
};

const SondeDwarfRegisters sonde_arch_dwarf = {.sp = SP, .fp = FP};

/* For each of the interpreter's method entries: where the frame pointer has become the new frame's,
 * and where that frame is whole. Intrinsics build no frame, and have their end in both. */
static SondeSpan frame_built[SONDE_MAX_ENTRY_CODELETS];
static unsigned sender_sp_register;

static uint32_t code_at(uintptr_t pc)
{
    return SONDE_AT(uint32_t, pc & -STEP, 0);
}

static uint32_t field(uint32_t code, int from, int width)
{
    return code >> from & ((1U << width) - 1);
}

static uintptr_t find_code(SondeSpan span, uint32_t mask, uint32_t wanted)
{
    while (span.begin < span.end && (code_at(span.begin) & mask) != wanted)
        span.begin += STEP;
    return span.begin < span.end ? span.begin + STEP : span.end;
}

bool sonde_arch_init(SondeVmLayout *layout)
{
    layout->frame.bcp = (layout->java_version == 8 ? -7 : -9) * SONDE_WORD;
    layout->frame.fixed_size = -layout->frame.bcp + SONDE_WORD;
    layout->frame.call_wrapper = -8 * SONDE_WORD;

    for (int i = 0; i < layout->n_entry_codelets; i++) {
        /* add fp, sp, #n; and then stp xzr, SENDER_SP, [sp, #n] */
        SondeSpan span = layout->entry_codelets[i];
        uintptr_t begun = find_code(span, 0xffc003ff, 0x910003fd);
        uintptr_t whole = find_code((SondeSpan){begun, span.end}, 0xffc003ff, 0xa90003ff);
        frame_built[i] = (SondeSpan){whole < span.end ? begun : span.end, whole};
        if (whole < span.end && !sender_sp_register)
            sender_sp_register = field(code_at(whole - STEP), 10, 5);
    }
    return sender_sp_register != 0;
}

uintptr_t sonde_arch_register(const ucontext_t *context, unsigned dwarf_number)
{
    return dwarf_number < SP ? context->uc_mcontext.regs[dwarf_number] : context->uc_mcontext.sp;
}

SondeCursor sonde_arch_cursor(const ucontext_t *context)
{
    return (SondeCursor){context->uc_mcontext.pc, context->uc_mcontext.sp,
                         sonde_arch_register(context, FP)};
}

SondeRegisters sonde_arch_registers(const ucontext_t *context)
{
    return (SondeRegisters){sonde_arch_register(context, METHOD), sonde_arch_register(context, BCP),
                            sonde_plain_pc(sonde_arch_register(context, LR))};
}

SondeCursor sonde_arch_leaf_caller(const SondeSpot *spot)
{
    return (SondeCursor){spot->context ? sonde_arch_registers(spot->context).link : 0, spot->at.sp,
                         spot->at.fp};
}

uintptr_t sonde_arch_signal_context(uintptr_t sp)
{
    return sp + sizeof(siginfo_t);
}

uintptr_t sonde_arch_uncolor(uintptr_t pointer)
{
    return pointer >> 16;
}

static bool is_bl(uint32_t code)
{
    return (code & 0xfc000000) == 0x94000000;
}

static bool is_blr(uint32_t code)
{
    return (code & 0xfffffc1f) == 0xd63f0000;
}

bool sonde_arch_follows_call(uintptr_t pc)
{
    return pc % STEP == 0 && (is_bl(code_at(pc - STEP)) || is_blr(code_at(pc - STEP)));
}

/* What adrp and add, or movz and two movk, have put in the register that `call` goes through. */
static uintptr_t loaded_target(uintptr_t call)
{
    uint32_t last = code_at(call - STEP), middle = code_at(call - 2 * STEP);
    uint32_t first = code_at(call - 3 * STEP), number = field(code_at(call), 5, 5);

    if ((middle & 0x9f00001f) == (0x90000000 | number) && (last & 0xffc00000) == 0x91000000)
        return ((call - 2 * STEP) & -4096) +
               (sonde_signed_field(middle, 5, 19) * 4 + field(middle, 29, 2)) * 4096 +
               field(last, 10, 12);
    if ((first & 0xffe0001f) == (0xd2800000 | number) && (last & 0xffe00000) == 0xf2c00000)
        return field(first, 5, 16) | (uintptr_t)field(middle, 5, 16) << 16 |
               (uintptr_t)field(last, 5, 16) << 32;
    return 0;
}

uintptr_t sonde_arch_call_target(uintptr_t pc)
{
    uintptr_t blob = sonde_code_find(pc), call = pc - STEP;
    if (!blob || pc < sonde_blob_code(blob) || !sonde_arch_follows_call(pc))
        return 0;
    if (is_blr(code_at(call)))
        return loaded_target(call);

    /* A far call goes through a trampoline: ldr x8, .+8; br x8; the address. */
    uintptr_t target = call + sonde_signed_field(code_at(call), 0, 26) * STEP;
    bool is_trampoline = target > pc && target + 4 * STEP <= sonde_blob_span(blob).end &&
                         code_at(target) == 0x58000048;
    return is_trampoline ? sonde_word_at(target, 2 * STEP) : target;
}

int sonde_arch_return_barrier(uintptr_t blob, uintptr_t pc)
{
    /* It starts with ldr x8, [thread, #offset]; mov sp, x8. */
    bool is_barrier = pc + 2 * STEP <= sonde_blob_span(blob).end &&
                      (code_at(pc) & 0xffc003ff) == (0xf9400008 | THREAD << 5) &&
                      code_at(pc + STEP) == 0x9100011f;
    return is_barrier ? (int)field(code_at(pc), 10, 12) * SONDE_WORD : -1;
}

/* What the instruction adds to the stack pointer, where that is a constant. */
static intptr_t stack_change(uint32_t code)
{
    if ((code & 0xbf8003ff) == 0x910003ff) /* add or sub sp, sp, #n */
        return (field(code, 30, 1) ? -1 : 1) * (intptr_t)field(code, 10, 12) *
               (field(code, 22, 1) ? 4096 : 1);
    if ((code & 0x3a8003e0) == 0x288003e0) { /* a pair, with write-back */
        int size = field(code, 26, 1) ? 4 << field(code, 30, 2) : 4 << field(code, 31, 1);
        return sonde_signed_field(code, 15, 7) * size;
    }
    if ((code & 0x3b2007e0) == 0x380007e0) /* one register, with write-back */
        return sonde_signed_field(code, 12, 9);
    return 0;
}

/* Where stp or ldp of fp and lr has them, from the stack pointer before it; otherwise 1. */
static intptr_t frame_record_offset(uint32_t code, bool is_load)
{
    if ((code & 0xfe407fff) != (is_load ? 0xa8407bfd : 0xa8007bfd))
        return 1;
    return field(code, 23, 2) == 1 ? 0 : sonde_signed_field(code, 15, 7) * SONDE_WORD;
}

static void load_record(const SondeSpot *spot, uintptr_t record, SondeCursor *caller)
{
    SondeCursor saved = sonde_caller_below(spot->stack, record + 2 * SONDE_WORD);
    caller->pc = saved.pc;
    caller->fp = saved.fp;
}

/* Plays on to a return that is close, leaving conditional branches untaken. */
static bool play_to_return(const SondeSpot *spot, uintptr_t end, SondeCursor *caller)
{
    *caller = sonde_arch_leaf_caller(spot);
    for (uintptr_t pc = spot->at.pc; pc < spot->at.pc + MAX_EPILOGUE && pc < end; pc += STEP) {
        uint32_t code = code_at(pc);
        if ((code & 0x7c000000) == 0x14000000 || (code & 0xfe000000) == 0xd6000000)
            return code == RET;
        if (frame_record_offset(code, true) != 1)
            load_record(spot, caller->sp + frame_record_offset(code, true), caller);
        caller->sp = code == MOV_SP_FP ? caller->fp : caller->sp + stack_change(code);
    }
    return false;
}

/* Undoes what the code has done to the stack since `entry`. */
static SondeCursor play_from_entry(const SondeSpot *spot, uintptr_t entry)
{
    intptr_t depth = 0, deepest = 0, record = 0;
    for (uintptr_t pc = entry; pc < spot->at.pc; pc += STEP) {
        uint32_t code = code_at(pc);
        if (frame_record_offset(code, false) != 1)
            record = depth - frame_record_offset(code, false);
        /* What follows an early return is reached with the frame still there. */
        depth = code == RET ? deepest : depth - stack_change(code);
        deepest = depth > deepest ? depth : deepest;
    }

    SondeCursor caller = sonde_arch_leaf_caller(spot);
    caller.sp += depth;
    if (record && record <= depth)
        load_record(spot, caller.sp - record, &caller);
    return caller;
}

/* The interpreter */

/* A method ends with: mov sp, fp; ldp fp, lr; sp = EXPRESSION_SP; ret. */
static bool leave_returning(const SondeSpot *spot, SondeGuesses *guesses)
{
    for (uintptr_t pop = spot->at.pc; pop > spot->at.pc - MAX_EPILOGUE; pop -= STEP) {
        if (pop < spot->at.pc && (code_at(pop) & 0xfe000000) == 0xd6000000)
            return false;
        if (code_at(pop) != POP_FRAME)
            continue;
        SondeCursor caller = sonde_arch_leaf_caller(spot);
        if (pop == spot->at.pc)
            load_record(spot, spot->at.sp, &caller);
        caller.sp = sonde_arch_register(spot->context, EXPRESSION_SP) & -16;
        return sonde_guess(guesses, caller);
    }
    return false;
}

SondeInterpreterPhase sonde_arch_leave_interpreter(const SondeSpot *spot, SondeGuesses *guesses)
{
    int entry = sonde_entry_codelet(spot->at.pc);
    if (entry < 0 || spot->at.pc >= frame_built[entry].end)
        return leave_returning(spot, guesses) ? SONDE_INTERPRETER_LEAVING
                                              : SONDE_INTERPRETER_RUNNING;

    SondeCursor caller = sonde_arch_leaf_caller(spot);
    if (spot->at.pc >= frame_built[entry].begin)
        load_record(spot, spot->at.fp, &caller);
    caller.sp = sonde_arch_register(spot->context, sender_sp_register);
    sonde_guess(guesses, caller);
    return SONDE_INTERPRETER_ENTERING;
}

/* The return address is in a register that was not kept. */
SondeCursor sonde_arch_skip_intrinsic(SondeSpan stack, SondeCursor at)
{
    return at;
}

/* Compiled methods */

void sonde_arch_leave_nmethod(const SondeSpot *spot, uintptr_t blob, SondeGuesses *guesses)
{
    uintptr_t pc = spot->at.pc, code = sonde_blob_code(blob);
    SondeCursor caller;

    if (spot->context && sonde_blob_frame_size(blob) <= 0) {
        sonde_guess(guesses, sonde_arch_leaf_caller(spot));
    } else if (spot->context && pc < sonde_blob_frame_complete(blob)) {
        sonde_guess(guesses,
                    play_from_entry(spot, pc - code > MAX_PROLOGUE ? pc - MAX_PROLOGUE : code));
    } else if (spot->context && play_to_return(spot, sonde_blob_span(blob).end, &caller)) {
        sonde_guess(guesses, caller);
    } else {
        /* A call to the runtime's leaves has a pair pushed around it. */
        SondeSpot settled = *spot;
        if (sonde_arch_follows_call(pc) && stack_change(code_at(pc)) == 2 * SONDE_WORD)
            settled.at.sp += 2 * SONDE_WORD;
        sonde_guess_from_frame_size(&settled, blob, guesses);
    }
}

/* Stubs */

static void leave_adapter(const SondeSpot *spot, uintptr_t blob, SondeGuesses *guesses)
{
    SondeCursor caller = sonde_arch_leaf_caller(spot);
    SondeSpan done = {sonde_blob_code(blob), spot->at.pc};
    if (find_code(done, UINT32_MAX, MOV_FROM_SP | sender_sp_register) < done.end)
        caller.sp = sonde_arch_register(spot->context, sender_sp_register);
    sonde_guess(guesses, caller);
}

static void leave_routine(const SondeSpot *spot, uintptr_t blob, SondeGuesses *guesses)
{
    SondeCursor caller, by_fp = sonde_caller_by_fp(spot);
    uintptr_t entry = sonde_arch_call_target(sonde_arch_leaf_caller(spot).pc);
    intptr_t size = sonde_blob_frame_size(blob);

    if (spot->context && play_to_return(spot, sonde_blob_span(blob).end, &caller))
        sonde_guess(guesses, caller);
    if (sonde_is_direct_caller(by_fp, blob))
        sonde_guess(guesses, by_fp);
    if (sonde_span_has(sonde_blob_span(blob), entry) && spot->at.pc - entry < MAX_ROUTINE)
        sonde_guess(guesses, play_from_entry(spot, entry));
    if (size > 0 && spot->at.pc >= sonde_blob_frame_complete(blob))
        sonde_guess(guesses, sonde_caller_below(spot->stack, spot->at.sp + size));

    /* It was reached by a jump, or through a register. */
    uintptr_t link = sonde_arch_leaf_caller(spot).pc;
    if (by_fp.pc == link || !spot->context)
        sonde_guess(guesses, by_fp);
    if (!sonde_span_has(sonde_blob_span(blob), link))
        sonde_guess(guesses, sonde_arch_leaf_caller(spot));
}

void sonde_arch_leave_stub(const SondeSpot *spot, uintptr_t blob, SondeGuesses *guesses)
{
    SondeStubKind kind = sonde_stub_kind(blob);

    if (kind == SONDE_STUB_DISPATCH)
        sonde_guess(guesses, sonde_arch_leaf_caller(spot));
    else if (kind == SONDE_STUB_ADAPTER && spot->context)
        leave_adapter(spot, blob, guesses);
    else
        leave_routine(spot, blob, guesses);

    if (kind == SONDE_STUB_EXCEPTION && spot->context)
        sonde_guess(guesses, (SondeCursor){sonde_arch_register(spot->context, EXCEPTION_PC),
                                           spot->at.sp, spot->at.fp});
    /* C1 pushes its two arguments. */
    for (int i = 0; kind == SONDE_STUB_SUBTYPE_CHECK && i < guesses->n; i++)
        guesses->callers[i].sp += 2 * SONDE_WORD;
}
#endif
