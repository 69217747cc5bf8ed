/* flow.c: follows a method's control flow, to learn the state before each instruction.
 *
 * It needs no stack map, which old classes lack and which the JVM drops from classes that it does
 * not verify. */
#include "bytecode/code.h"

/* Each instruction is compared with each handler. */
#define MAX_WORK 50000000
#define TRACKED_SLOTS 64

/* Where a constructor keeps its uninitialised `this`: a bit for each slot. */
typedef struct {
    uint64_t stack, locals;
} RawThis;

typedef struct {
    int depth, monitors;
    RawThis raw;
} State;

typedef struct {
    SondeCode *code;
    RawThis *raw;
    uint32_t *pending;
    uint32_t n_pending;
    SondeRewriteResult result;
} Flow;

static void reach(Flow *flow, uint32_t position, State state)
{
    SondeInstruction *instruction = &flow->code->instructions[position];

    if (position == flow->code->n_instructions) {
        flow->result = SONDE_REWRITE_MALFORMED;
    } else if (!instruction->reached) {
        instruction->reached = true;
        instruction->stack_depth = state.depth;
        instruction->monitors = state.monitors;
        instruction->this_is_raw = state.raw.locals != 0;
        flow->raw[position] = state.raw;
        flow->pending[flow->n_pending++] = position;
    } else if (instruction->stack_depth != state.depth) {
        flow->result = SONDE_REWRITE_MALFORMED;
    } else if (instruction->this_is_raw != (state.raw.locals != 0)) {
        flow->result = SONDE_REWRITE_ODD_CONSTRUCTOR;
    }
}

static State state_at(const Flow *flow, uint32_t position)
{
    const SondeInstruction *instruction = &flow->code->instructions[position];

    return (State){instruction->stack_depth, instruction->monitors, flow->raw[position]};
}

static bool covers(const SondeHandler *handler, uint32_t position)
{
    return position >= handler->start && position < handler->end;
}

static void reach_handlers(Flow *flow, uint32_t position)
{
    State state = state_at(flow, position);

    state.depth = 1;
    state.raw.stack = 0;
    for (unsigned i = 0; i < flow->code->n_handlers; i++) {
        const SondeHandler *handler = &flow->code->handlers[i];
        if (!covers(handler, position))
            continue;
        reach(flow, handler->handler, state);
        if (!handler->type)
            return;
    }
}

static bool count_call_slots(const char *descriptor, int *pops, int *pushes)
{
    if (*descriptor++ != '(')
        return false;
    for (; descriptor && *descriptor != ')'; descriptor = sonde_descriptor_skip(descriptor))
        *pops += sonde_descriptor_slots(descriptor);
    if (descriptor)
        *pushes = sonde_descriptor_slots(descriptor + 1);
    return descriptor;
}

static bool count_slots(const SondeCode *code, uint32_t position, int *pops, int *pushes)
{
    const SondeInstruction *instruction = &code->instructions[position];
    uint8_t opcode = instruction->opcode;
    SondeMember member;

    *pops = sonde_opcodes[opcode].pops;
    *pushes = sonde_opcodes[opcode].pushes;
    if (opcode == SONDE_OP_MULTIANEWARRAY)
        *pops = code->bytes[instruction->pc + 3];
    if (opcode < SONDE_OP_GETSTATIC || opcode > SONDE_OP_INVOKEDYNAMIC)
        return true;
    if (!sonde_code_member(code, position, &member))
        return false;

    if (opcode >= SONDE_OP_INVOKEVIRTUAL) {
        *pops = opcode != SONDE_OP_INVOKESTATIC && opcode != SONDE_OP_INVOKEDYNAMIC;
        return count_call_slots(member.descriptor, pops, pushes);
    }
    bool reads = opcode == SONDE_OP_GETSTATIC || opcode == SONDE_OP_GETFIELD;
    *pops = opcode >= SONDE_OP_GETFIELD;
    *(reads ? pushes : pops) += sonde_descriptor_slots(member.descriptor);
    return true;
}

/* The local that a load or a store names. `first_short` is iload_0 or istore_0. */
static unsigned slot_of(const SondeCode *code, const SondeInstruction *instruction, int first_short)
{
    const uint8_t *bytes = code->bytes + instruction->pc;

    if (bytes[0] == SONDE_OP_WIDE)
        return bytes[2] << 8 | bytes[3];
    return bytes[0] >= first_short ? (bytes[0] - first_short) % 4 : bytes[1];
}

/* Takes the bits of the slots that are popped, and returns those of the slots that are pushed. */
static uint64_t move_raw_this(Flow *flow, SondeInstruction *instruction, uint64_t popped,
                              uint64_t *locals)
{
    uint8_t opcode = instruction->opcode;
    const SondeOpcode *info = &sonde_opcodes[opcode];

    if (opcode == SONDE_OP_ALOAD || (opcode >= SONDE_OP_ALOAD_0 && opcode <= SONDE_OP_ALOAD_3)) {
        unsigned slot = slot_of(flow->code, instruction, SONDE_OP_ILOAD_0);
        return slot < TRACKED_SLOTS ? *locals >> slot & 1 : 0;
    }
    if (opcode >= SONDE_OP_DUP && opcode <= SONDE_OP_DUP2_X2) {
        int copied = info->pushes - info->pops;
        return popped << copied | popped >> (info->pops - copied);
    }
    if (opcode == SONDE_OP_SWAP)
        return (popped << 1 & 2) | popped >> 1;

    if (opcode >= SONDE_OP_ISTORE && opcode <= SONDE_OP_ASTORE_3) {
        unsigned slot = slot_of(flow->code, instruction, SONDE_OP_ISTORE_0);
        /* Our handler's frame expects it in local 0. */
        if (slot == 0 || slot >= TRACKED_SLOTS)
            flow->result = SONDE_REWRITE_ODD_CONSTRUCTOR;
        else
            *locals = (*locals & ~((info->pops == 2 ? UINT64_C(3) : 1) << slot)) | popped << slot;
    } else if (opcode == SONDE_OP_INVOKESPECIAL && popped & 1) {
        instruction->initializes_this = true;
        *locals = 0;
    }
    return 0;
}

static void step(Flow *flow, uint32_t position)
{
    SondeCode *code = flow->code;
    SondeInstruction *instruction = &code->instructions[position];
    State state = state_at(flow, position);
    int pops, pushes;

    if (!count_slots(code, position, &pops, &pushes) || pops > state.depth ||
        state.depth - pops + pushes > code->max_stack) {
        flow->result = SONDE_REWRITE_MALFORMED;
        return;
    }

    int base = state.depth - pops;
    state.depth = base + pushes;
    if (state.raw.locals) {
        uint64_t popped = base < TRACKED_SLOTS ? state.raw.stack >> base : 0;
        uint64_t pushed = move_raw_this(flow, instruction, popped, &state.raw.locals);
        if (pushed && state.depth > TRACKED_SLOTS)
            flow->result = SONDE_REWRITE_ODD_CONSTRUCTOR;
        else if (base < TRACKED_SLOTS)
            state.raw.stack ^= (popped ^ pushed) << base;
    }
    state.monitors += instruction->opcode == SONDE_OP_MONITORENTER;
    state.monitors -= instruction->opcode == SONDE_OP_MONITOREXIT && state.monitors;

    unsigned flags = sonde_opcodes[instruction->opcode].flags;
    if (flags & SONDE_OP_THROWS)
        reach_handlers(flow, position);
    for (uint32_t i = 0; i < instruction->n_targets; i++)
        reach(flow, code->targets.items[instruction->first_target + i], state);
    if (!(flags & SONDE_OP_ENDS))
        reach(flow, position + 1, state);
}

static void settle(Flow *flow)
{
    while (flow->n_pending && !flow->result)
        step(flow, flow->pending[--flow->n_pending]);
}

static bool may_call(const SondeCode *code, uint32_t position)
{
    unsigned monitors = code->instructions[position].monitors;

    for (unsigned i = 0; i < code->n_handlers; i++) {
        const SondeHandler *handler = &code->handlers[i];
        if (!covers(handler, position))
            continue;

        /* The handlers of `synchronized` and `finally` cover their own first instructions. */
        bool covers_itself = covers(handler, handler->handler) && position >= handler->handler;
        if (covers_itself || code->instructions[handler->handler].monitors != monitors)
            return false;
        if (!handler->type)
            return true;
    }
    return monitors == 0;
}

static void follow(Flow *flow)
{
    SondeCode *code = flow->code;
    bool constructs = strcmp(code->method->name, "<init>") == 0 &&
                      strcmp(code->file->name, "java/lang/Object") != 0;

    reach(flow, 0, (State){.raw.locals = constructs});
    settle(flow);

    /* A handler of code that cannot throw comes last: the monitors there may be anything. */
    for (uint32_t i = 0; i < code->n_instructions && !flow->result; i++) {
        if (code->instructions[i].reached) {
            reach_handlers(flow, i);
            settle(flow);
        }
    }
    for (uint32_t i = 0; i < code->n_instructions && !flow->result; i++)
        code->instructions[i].may_call = code->instructions[i].reached && may_call(code, i);
}

SondeRewriteResult sonde_code_follow_flow(SondeCode *code)
{
    if ((uint64_t)code->n_instructions * code->n_handlers > MAX_WORK)
        return SONDE_REWRITE_CODE_TOO_LARGE;

    Flow flow = {
        .code = code,
        .raw = calloc(code->n_instructions, sizeof *flow.raw),
        .pending = calloc(code->n_instructions, sizeof *flow.pending),
    };
    if (flow.raw && flow.pending)
        follow(&flow);
    else
        flow.result = SONDE_REWRITE_NO_MEMORY;

    free(flow.raw);
    free(flow.pending);
    return flow.result;
}
