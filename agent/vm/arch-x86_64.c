#ifdef __x86_64__
#include "vm/arch.h"

#include <string.h>

/* Whether the code at an address starts with the bytes of a string literal. */
#define IS(address, bytes) (memcmp((const void *)(address), bytes, sizeof(bytes) - 1) == 0)

#define PUSH_RBP "\x55"
#define POP_RBP "\x5d"
#define MOV_RBP_RSP "\x48\x8b\xec"
#define LEAVE "\xc9"
#define RET "\xc3"
#define JMP "\xe9"

enum {
    MAX_EXIT = 36,
    MAX_INTRINSIC_ARGUMENTS = 8,
    MAX_PROLOGUE = 128,
    MAX_SAVED_WORDS = 512 /* with all vector registers */
};

const SondeDwarfRegisters sonde_arch_dwarf = {.sp = 7, .fp = 6};

/* For each of the interpreter's method entries, the first address at which the frame pointer is
 * the new frame's. Intrinsics build no frame, and have their end here. */
static uintptr_t frame_begun[SONDE_MAX_ENTRY_CODELETS];

bool sonde_arch_init(SondeVmLayout *layout)
{
    static const char enter[] = "\x50" PUSH_RBP MOV_RBP_RSP; /* after push rax */

    layout->frame.bcp = (layout->java_version == 8 ? -7 : -8) * SONDE_WORD;
    layout->frame.fixed_size = -layout->frame.bcp + SONDE_WORD;
    layout->frame.call_wrapper = -6 * SONDE_WORD;

    bool is_known = false;
    for (int i = 0; i < layout->n_entry_codelets; i++) {
        SondeSpan span = layout->entry_codelets[i];
        void *found = memmem((void *)span.begin, span.end - span.begin, enter, sizeof enter - 1);
        frame_begun[i] = found ? (uintptr_t)found + sizeof enter - 1 : span.end;
        is_known |= found != nullptr;
    }
    return is_known;
}

static uintptr_t reg(const ucontext_t *context, int number)
{
    return context->uc_mcontext.gregs[number];
}

SondeCursor sonde_arch_cursor(const ucontext_t *context)
{
    return (SondeCursor){reg(context, REG_RIP), reg(context, REG_RSP), reg(context, REG_RBP)};
}

SondeRegisters sonde_arch_registers(const ucontext_t *context)
{
    return (SondeRegisters){.method = reg(context, REG_RBX), .bcp = reg(context, REG_R13)};
}

uintptr_t sonde_arch_register(const ucontext_t *context, unsigned dwarf_number)
{
    static const uint8_t places[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                     REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                     REG_R12, REG_R13, REG_R14, REG_R15};
    return dwarf_number < SONDE_COUNT(places) ? reg(context, places[dwarf_number]) : 0;
}

uintptr_t sonde_arch_signal_context(uintptr_t sp)
{
    return sp;
}

uintptr_t sonde_arch_uncolor(uintptr_t pointer)
{
    /* The address starts just above whichever of the four remapping bits is set. */
    unsigned remapped = pointer >> 12 & 15;
    return remapped ? pointer >> (13 + __builtin_ctz(remapped)) : 0;
}

static uint8_t byte_at(uintptr_t address)
{
    return SONDE_AT(uint8_t, address, 0);
}

static int32_t int_at(uintptr_t address)
{
    int32_t value;
    memcpy(&value, (const void *)address, sizeof value);
    return value;
}

bool sonde_arch_follows_call(uintptr_t pc)
{
    return byte_at(pc - 5) == 0xe8 || IS(pc - 6, "\xff\x15") ||
           (byte_at(pc - 2) == 0xff && (byte_at(pc - 1) & 0xf8) == 0xd0) ||
           (byte_at(pc - 3) == 0xff && (byte_at(pc - 2) & 0xf8) == 0x50);
}

uintptr_t sonde_arch_call_target(uintptr_t pc)
{
    uintptr_t target = 0;
    uintptr_t blob = sonde_code_find(pc);
    if (!blob || pc < sonde_blob_code(blob))
        return 0;
    if (IS(pc - 3, "\x41\xff\xd2") && IS(pc - 13, "\x49\xba")) /* mov r10, target; call r10 */
        memcpy(&target, (const void *)(pc - 11), sizeof target);
    else if (IS(pc - 2, "\xff\xd0") && IS(pc - 12, "\x48\xb8")) /* the same with rax */
        memcpy(&target, (const void *)(pc - 10), sizeof target);
    else if (byte_at(pc - 5) == 0xe8)
        target = pc + int_at(pc - 4);
    return target;
}

int sonde_arch_return_barrier(uintptr_t blob, uintptr_t pc)
{
    /* It starts with mov rsp, [r15 + offset]. */
    return pc + 7 <= sonde_blob_span(blob).end && IS(pc, "\x49\x8b\xa7") ? int_at(pc + 3) : -1;
}

/* The caller, if `bytes` lie above the return address and rbp has not been changed. */
static SondeCursor caller_above(const SondeSpot *spot, intptr_t bytes)
{
    uintptr_t slot = spot->at.sp + bytes;
    return (SondeCursor){sonde_stack_word(spot->stack, slot), slot + SONDE_WORD, spot->at.fp};
}

SondeCursor sonde_arch_leaf_caller(const SondeSpot *spot)
{
    return caller_above(spot, 0);
}

/* The caller, if the frame has this size and has saved rbp. */
static SondeCursor caller_of_frame(const SondeSpot *spot, intptr_t size)
{
    return sonde_caller_below(spot->stack, spot->at.sp + size);
}

/* The interpreter */

/* A method ends with: leave; pop REGISTER; mov rsp, REGISTER; jmp. Since JDK 21 some stores to the
 * thread lie between those. Returns false unless `pc` is after the leave. */
static bool leave_returning(const SondeSpot *spot, SondeGuesses *guesses)
{
    static const struct {
        const char *code;
        int pop_size, return_address, sender_sp;
    } exits[] = {
        {"\x41\x5d\x48\x8b\xe3", 2, REG_R13, REG_RBX},
        {"\x5e\x48\x8b\xe3", 1, REG_RSI, REG_RBX},
        {"\x5f\x49\x8b\xe3", 1, REG_RDI, REG_R11},
    };
    uintptr_t pc = spot->at.pc;

    for (uintptr_t start = pc; start > pc - MAX_EXIT; start--) {
        if (!IS(start - 1, LEAVE))
            continue;
        uintptr_t pop = IS(start, "\x41\xc6\x87") ? start + 8 : start;
        for (size_t i = 0; i < SONDE_COUNT(exits); i++) {
            if (memcmp((const void *)pop, exits[i].code, exits[i].pop_size + 3) != 0)
                continue;
            uintptr_t jump = pop + exits[i].pop_size + 3;
            if (IS(jump, "\x49\x3b\xa7"))
                jump += 20;
            if (pc > jump)
                return false;
            uintptr_t to = pc <= pop ? sonde_stack_word(spot->stack, spot->at.sp)
                                     : reg(spot->context, exits[i].return_address);
            sonde_guess(guesses,
                        (SondeCursor){to, reg(spot->context, exits[i].sender_sp), spot->at.fp});
            return true;
        }
    }
    return false;
}

/* While locals or arguments are moved, the return address is in rax and the caller's sp in r13. */
static void guess_sender(const SondeSpot *spot, uintptr_t sender_sp, SondeGuesses *guesses)
{
    uintptr_t on_stack = sonde_stack_word(spot->stack, spot->at.sp);
    if (!sonde_guess(guesses, (SondeCursor){on_stack, sender_sp, spot->at.fp}))
        sonde_guess(guesses, (SondeCursor){reg(spot->context, REG_RAX), sender_sp, spot->at.fp});
}

SondeInterpreterPhase sonde_arch_leave_interpreter(const SondeSpot *spot, SondeGuesses *guesses)
{
    const SondeCursor *at = &spot->at;
    if (leave_returning(spot, guesses))
        return SONDE_INTERPRETER_LEAVING;

    int entry = sonde_entry_codelet(at->pc);
    if (entry < 0)
        return SONDE_INTERPRETER_RUNNING;

    uintptr_t sender_sp = reg(spot->context, REG_R13);
    if (at->pc < frame_begun[entry]) {
        if (IS(at->pc, MOV_RBP_RSP))
            sonde_guess(guesses,
                        (SondeCursor){caller_above(spot, SONDE_WORD).pc, sender_sp, at->fp});
        else
            guess_sender(spot, sender_sp, guesses);
        return SONDE_INTERPRETER_ENTERING;
    }
    if (at->fp - at->sp >= (uintptr_t)sonde_layout.frame.fixed_size)
        return SONDE_INTERPRETER_RUNNING;

    SondeCursor caller = sonde_caller_below(spot->stack, at->fp + 2 * SONDE_WORD);
    caller.sp =
        at->sp < at->fp ? sonde_stack_word(spot->stack, at->fp + SONDE_SLOT_SENDER_SP) : sender_sp;
    sonde_guess(guesses, caller);
    return SONDE_INTERPRETER_ENTERING;
}

/* The adapter from compiled code has left the return address in its old place too. */
SondeCursor sonde_arch_skip_intrinsic(SondeSpan stack, SondeCursor at)
{
    int entry = sonde_entry_codelet(at.pc);
    if (entry < 0 || frame_begun[entry] != sonde_layout.entry_codelets[entry].end)
        return at;

    uintptr_t slot = at.sp + (IS(at.pc, "\x48\x83\xc4") ? byte_at(at.pc + 3) : 0);
    SondeCursor caller = {sonde_stack_word(stack, slot), slot + SONDE_WORD, at.fp};
    if (sonde_span_has(sonde_layout.interpreter, caller.pc))
        return caller;
    for (int i = 0; i < MAX_INTRINSIC_ARGUMENTS; i++) {
        caller.sp += SONDE_WORD;
        if (sonde_stack_word(stack, caller.sp - SONDE_WORD) == caller.pc)
            return caller;
    }
    return (SondeCursor){};
}

/* Compiled methods */

/* The length of an instruction that may stand between a method's pop rbp and its ret, or 0. */
static int epilogue_instruction(uintptr_t pc)
{
    static const struct {
        const char *start;
        int start_size, size;
    } known[] = {
        {"\x49\x3b\xa7", 3, 7},     {"\x49\x3b\x67", 3, 4},     /* cmp rsp, [r15 + poll] */
        {"\x0f\x87", 2, 6},         {"\x0f\x85", 2, 6},         /* ja, jne */
        {"\x4d\x8b\x97", 3, 7},     {"\x4d\x8b\x57", 3, 4},     /* mov r10, [r15 + poll] */
        {"\x41\x85\x02", 3, 3},     {"\x85\x05", 2, 6},         /* test [poll], eax */
        {"\x49\x81\x7f\x08", 4, 8}, {"\x49\x83\x7f\x08", 4, 5}, /* cmp [r15 + exception], 0 */
        {"\x49\xba", 2, 10},        {"\xc5\xf8\x77", 3, 3},     /* mov r10, poll; vzeroupper */
    };
    uint8_t first = byte_at(pc);
    for (size_t i = 0; i < SONDE_COUNT(known); i++) {
        if ((uint8_t)known[i].start[0] == first &&
            memcmp((const void *)pc, known[i].start, known[i].start_size) == 0)
            return known[i].size;
    }
    return 0;
}

static bool is_about_to_return(uintptr_t pc, uintptr_t end)
{
    for (int i = 0; i < 4 && pc + 4 < end && !IS(pc, RET); i++)
        pc += epilogue_instruction(pc);
    return pc < end && IS(pc, RET);
}

/* The length of sub rsp, `bytes` at this address, or 0. */
static int allocation_at(uintptr_t pc, intptr_t bytes)
{
    if (IS(pc, "\x48\x83\xec") && byte_at(pc + 3) == bytes)
        return 4;
    return IS(pc, "\x48\x81\xec") && int_at(pc + 3) == bytes ? 7 : 0;
}

/* A prologue is push rbp; [mov rbp, rsp;] sub rsp, or else sub rsp; mov [rsp + n], rbp. */
static void leave_prologue(const SondeSpot *spot, uintptr_t blob, SondeGuesses *guesses)
{
    uintptr_t pc = spot->at.pc, complete = sonde_blob_frame_complete(blob);
    uintptr_t code = sonde_blob_code(blob);
    intptr_t size = sonde_blob_frame_size(blob);

    for (uintptr_t sub = complete - 4; sub >= code && sub + MAX_PROLOGUE > complete; sub--) {
        int after_push = allocation_at(sub, size - 2 * SONDE_WORD);
        int length = after_push ? after_push : allocation_at(sub, size - SONDE_WORD);
        if (!length)
            continue;
        if (!after_push && pc == sub + length)
            sonde_guess(guesses, caller_above(spot, size - SONDE_WORD));
        else if (pc > sub)
            sonde_guess(guesses, caller_of_frame(spot, size));
        else if (after_push && (pc == sub || IS(pc, MOV_RBP_RSP)))
            sonde_guess(guesses, caller_of_frame(spot, 2 * SONDE_WORD));
        else
            sonde_guess(guesses, caller_above(spot, 0));
        return;
    }
    if (!sonde_guess(guesses, caller_above(spot, 0)))
        sonde_guess(guesses, caller_of_frame(spot, 2 * SONDE_WORD));
}

void sonde_arch_leave_nmethod(const SondeSpot *spot, uintptr_t blob, SondeGuesses *guesses)
{
    uintptr_t pc = spot->at.pc, end = sonde_blob_span(blob).end;
    intptr_t size = sonde_blob_frame_size(blob);

    if (spot->context) {
        if (size <= 0 || is_about_to_return(pc, end)) {
            sonde_guess(guesses, caller_above(spot, 0));
            return;
        }
        if (pc < sonde_blob_frame_complete(blob)) {
            leave_prologue(spot, blob, guesses);
            return;
        }
        if (IS(pc, POP_RBP) && sonde_guess(guesses, caller_of_frame(spot, 2 * SONDE_WORD)))
            return;
        /* A jump to the handler of an exception, or a call on its way to the interpreter. */
        if ((IS(pc - 1, POP_RBP JMP) || pc >= sonde_nmethod_stubs(blob)) &&
            sonde_guess(guesses, caller_above(spot, 0)))
            return;
    }
    sonde_guess_from_frame_size(spot, blob, guesses);
}

/* Stubs */

#define PRECEDES(blob, pc, bytes)                                                                  \
    (memmem((void *)sonde_blob_code(blob), (pc) - sonde_blob_code(blob), bytes, sizeof(bytes) - 1))

/* The way into compiled code comes first, and ends with jmp r11. The way out of it notes the
 * caller's stack pointer in r13. */
static void leave_adapter(const SondeSpot *spot, uintptr_t blob, SondeGuesses *guesses)
{
    uintptr_t pc = spot->at.pc, sender_sp = reg(spot->context, REG_R13);

    if (!PRECEDES(blob, pc, "\x41\xff\xe3")) {
        uintptr_t to = reg(spot->context, REG_RAX);
        if (sonde_span_has(sonde_layout.interpreter, to))
            sonde_guess(guesses, (SondeCursor){to, spot->at.sp, spot->at.fp});
        sonde_guess(guesses, caller_above(spot, 0));
    } else if (PRECEDES(blob, pc, "\x58\x4c\x8b\xec") ||
               PRECEDES(blob, pc, "\x4c\x8d\x6c\x24\x08")) {
        uintptr_t to = sender_sp - spot->at.sp == SONDE_WORD ? caller_above(spot, 0).pc
                                                             : reg(spot->context, REG_RAX);
        if (!sonde_guess(guesses, (SondeCursor){to, sender_sp, spot->at.fp}))
            guess_sender(spot, sender_sp, guesses);
    } else if (IS(pc - 1, "\x58\x4c\x8b\xec")) {
        sonde_guess(guesses, (SondeCursor){reg(spot->context, REG_RAX), spot->at.sp, spot->at.fp});
    } else {
        sonde_guess(guesses, caller_above(spot, 0));
    }
}

/* These are jumped to, with the return address on the stack or in rdx. */
static void leave_exception_stub(const SondeSpot *spot, intptr_t size, SondeGuesses *guesses)
{
    if (spot->context)
        sonde_guess(guesses, (SondeCursor){reg(spot->context, REG_RDX), spot->at.sp, spot->at.fp});
    if (size > 0)
        sonde_guess(guesses, caller_of_frame(spot, size));
    sonde_guess(guesses, caller_above(spot, 0));
    sonde_guess(guesses, caller_above(spot, SONDE_WORD));
}

/* C1 pushes its two arguments, and the stub four registers. */
static void leave_subtype_check(const SondeSpot *spot, uintptr_t blob, SondeGuesses *guesses)
{
    for (int words = 0; words <= SONDE_MAX_PUSHED_WORDS && guesses->n == 0; words++) {
        SondeCursor caller = caller_above(spot, words * SONDE_WORD);
        caller.sp += 2 * SONDE_WORD;
        if (sonde_is_direct_caller(caller, blob))
            sonde_guess(guesses, caller);
    }
}

static void leave_routine(const SondeSpot *spot, uintptr_t blob, SondeGuesses *guesses)
{
    const SondeCursor *at = &spot->at;
    intptr_t size = sonde_blob_frame_size(blob);
    SondeCursor by_rbp = sonde_caller_by_fp(spot);

    if (sonde_is_direct_caller(by_rbp, blob))
        sonde_guess(guesses, by_rbp);
    /* The barrier at a method's entry keeps a word between the two. */
    SondeCursor past_cookie = {sonde_stack_word(spot->stack, by_rbp.sp), by_rbp.sp + SONDE_WORD,
                               by_rbp.fp};
    if (!sonde_span_has(sonde_layout.code, by_rbp.pc) && sonde_is_direct_caller(past_cookie, blob))
        sonde_guess(guesses, past_cookie);
    if (sonde_is_direct_caller(caller_above(spot, 0), blob))
        sonde_guess(guesses, caller_above(spot, 0));
    if (size > 0 && at->pc >= sonde_blob_frame_complete(blob))
        sonde_guess(guesses, caller_of_frame(spot, size));
    int max_words = spot->context ? SONDE_MAX_PUSHED_WORDS : MAX_SAVED_WORDS;
    for (int words = 1; words <= max_words && guesses->n == 0; words++) {
        if (sonde_is_direct_caller(caller_above(spot, words * SONDE_WORD), blob))
            sonde_guess(guesses, caller_above(spot, words * SONDE_WORD));
    }

    /* It was reached by a jump, or through a register. */
    if (spot->context)
        sonde_guess(guesses, caller_above(spot, 0));
    if (!sonde_span_has(sonde_layout.interpreter, by_rbp.pc) &&
        (size > 0 || !sonde_arch_call_target(by_rbp.pc)))
        sonde_guess(guesses, by_rbp);
}

void sonde_arch_leave_stub(const SondeSpot *spot, uintptr_t blob, SondeGuesses *guesses)
{
    SondeStubKind kind = sonde_stub_kind(blob);

    if (kind == SONDE_STUB_DISPATCH)
        sonde_guess(guesses, caller_above(spot, 0));
    else if (kind == SONDE_STUB_ADAPTER && spot->context && spot->at.pc >= sonde_blob_code(blob))
        leave_adapter(spot, blob, guesses);
    else if (kind == SONDE_STUB_EXCEPTION)
        leave_exception_stub(spot, sonde_blob_frame_size(blob), guesses);
    else if (kind == SONDE_STUB_SUBTYPE_CHECK)
        leave_subtype_check(spot, blob, guesses);
    else
        leave_routine(spot, blob, guesses);
}
#endif
