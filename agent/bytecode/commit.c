/* commit.c: writes a Code attribute with its insertions. */
#include "bytecode/code.h"

#define INSERTED_STACK_SLOTS 4
#define FIRST_VERSION_WITH_FRAMES 50
/* HotSpot's HugeMethodLimit: a longer method is never compiled. */
#define JIT_LIMIT 8000

typedef struct {
    SondeCode *code;
    SondeBytes out;
    uint32_t size;
    uint32_t handler_pcs[2]; /* by `this_is_raw` */
    SondeRewriteResult result;
} Commit;

static uint32_t switch_padding(uint32_t pc)
{
    return 3 - pc % 4;
}

/* Whether the handler for sonde_code_on_throw() covers an instruction. Code that holds a monitor
 * has a handler of its own, and sharing one with code that does not would stop the JIT. */
static bool is_watched(const SondeCode *code, const SondeInstruction *instruction)
{
    return code->on_throw.size && instruction->reached && !instruction->initializes_this &&
           !instruction->monitors;
}

static void lay_out(Commit *commit)
{
    SondeCode *code = commit->code;
    uint32_t pc = code->at_entry.size;
    bool needs_handler[2] = {false, false};

    for (uint32_t i = 0; i < code->n_instructions; i++) {
        SondeInstruction *instruction = &code->instructions[i];
        instruction->label = pc;
        instruction->new_pc = pc += instruction->before.size;
        pc += instruction[1].pc - instruction->pc + instruction->after.size;
        if (sonde_opcode_switches(instruction->opcode))
            pc += switch_padding(instruction->new_pc) - switch_padding(instruction->pc);
        needs_handler[instruction->this_is_raw] |= is_watched(code, instruction);
    }
    code->instructions[code->n_instructions].label = pc;

    for (int raw = 0; raw < 2; raw++) {
        if (needs_handler[raw]) {
            commit->handler_pcs[raw] = pc;
            pc += code->on_throw.size + 1;
        }
    }
    commit->size = pc;
}

static void put_insertion(Commit *commit, SondeInsertion insertion)
{
    if (insertion.size)
        sonde_put(&commit->out, commit->code->inserted.items + insertion.at, insertion.size);
}

static void put_offset(Commit *commit, const SondeInstruction *jump, uint32_t nth, bool is_wide)
{
    const SondeCode *code = commit->code;
    uint32_t target = code->targets.items[jump->first_target + nth];
    int32_t offset = code->instructions[target].label - jump->new_pc;

    if (is_wide)
        sonde_put_u4(&commit->out, offset);
    else if (offset == (int16_t)offset)
        sonde_put_u2(&commit->out, offset);
    else
        commit->result = SONDE_REWRITE_JUMP_TOO_FAR;
}

static void put_switch(Commit *commit, const SondeInstruction *instruction, SondeCursor old)
{
    size_t key_size = instruction->opcode == SONDE_OP_TABLESWITCH ? 0 : 4;

    sonde_take(&old, switch_padding(instruction->pc) + 4);
    sonde_put(&commit->out, "\0\0\0", switch_padding(instruction->new_pc));
    put_offset(commit, instruction, 0, true);
    sonde_put(&commit->out, sonde_take(&old, 8 - key_size).at, 8 - key_size); /* bounds or count */
    for (uint32_t i = 1; i < instruction->n_targets; i++) {
        sonde_put(&commit->out, sonde_take(&old, key_size + 4).at, key_size);
        put_offset(commit, instruction, i, true);
    }
}

static void put_instruction(Commit *commit, const SondeInstruction *instruction)
{
    const uint8_t *bytes = commit->code->bytes + instruction->pc;
    size_t size = instruction[1].pc - instruction->pc;

    sonde_put(&commit->out, bytes, instruction->n_targets ? 1 : size);
    if (sonde_opcode_switches(instruction->opcode))
        put_switch(commit, instruction, sonde_cursor(bytes + 1, size - 1));
    else if (instruction->n_targets)
        put_offset(commit, instruction, 0, size == 5);
}

static void put_instructions(Commit *commit)
{
    const SondeCode *code = commit->code;

    sonde_put_u4(&commit->out, commit->size);
    put_insertion(commit, code->at_entry);
    for (uint32_t i = 0; i < code->n_instructions; i++) {
        put_insertion(commit, code->instructions[i].before);
        put_instruction(commit, &code->instructions[i]);
        put_insertion(commit, code->instructions[i].after);
    }
    for (int raw = 0; raw < 2; raw++) {
        if (commit->handler_pcs[raw]) {
            put_insertion(commit, code->on_throw);
            sonde_put_u1(&commit->out, SONDE_OP_ATHROW);
        }
    }
}

static void put_handler(Commit *commit, uint32_t start, uint32_t end, uint32_t pc, uint16_t type)
{
    sonde_put_u2(&commit->out, commit->code->instructions[start].label);
    sonde_put_u2(&commit->out, commit->code->instructions[end].label);
    sonde_put_u2(&commit->out, pc);
    sonde_put_u2(&commit->out, type);
}

/* Ours come last, so that they get only what leaves the method. */
static void put_handlers(Commit *commit)
{
    const SondeCode *code = commit->code;
    const SondeInstruction *instructions = code->instructions;
    size_t count_at = commit->out.n, n = code->n_handlers;

    sonde_put_u2(&commit->out, 0);
    for (const SondeHandler *own = code->handlers; own < code->handlers + n; own++)
        put_handler(commit, own->start, own->end, instructions[own->handler].label, own->type);

    for (uint32_t start = 0, end; start < code->n_instructions; start = end) {
        bool raw = instructions[start].this_is_raw;
        end = start + 1;
        if (!is_watched(code, &instructions[start]))
            continue;
        while (is_watched(code, &instructions[end]) && instructions[end].this_is_raw == raw)
            end++;
        put_handler(commit, start, end, commit->handler_pcs[raw], 0);
        n++;
    }
    if (n > UINT16_MAX)
        commit->result = SONDE_REWRITE_CODE_TOO_LARGE;
    sonde_patch(&commit->out, count_at, 2, n);
}

/* For the debugging tables, where 0 stays 0 so that the entry's code has a line and arguments. */
static uint32_t move_pc(Commit *commit, uint32_t pc)
{
    const SondeCode *code = commit->code;

    if (pc > code->size)
        commit->result = SONDE_REWRITE_MALFORMED;
    if (pc == 0 || pc > code->size)
        return 0;
    while (sonde_code_position(code, pc) == SONDE_NO_POSITION)
        pc++;
    return code->instructions[sonde_code_position(code, pc)].label;
}

static void put_debugging_table(Commit *commit, SondeCursor table, bool of_variables)
{
    unsigned n = sonde_take_u2(&table);

    sonde_put_u2(&commit->out, n);
    for (; n && !table.failed; n--) {
        uint32_t pc = sonde_take_u2(&table);
        uint32_t new_pc = move_pc(commit, pc);
        sonde_put_u2(&commit->out, new_pc);
        if (of_variables) {
            sonde_put_u2(&commit->out, move_pc(commit, pc + sonde_take_u2(&table)) - new_pc);
            sonde_put_u4(&commit->out, sonde_take_u4(&table)); /* name and type */
        }
        sonde_put_u2(&commit->out, sonde_take_u2(&table)); /* line or slot */
    }
    if (!sonde_cursor_is_spent(&table))
        commit->result = SONDE_REWRITE_MALFORMED;
}

/* Returns where the attribute's length goes. */
static size_t begin_attribute(Commit *commit, uint16_t name)
{
    sonde_put_u2(&commit->out, name);
    sonde_put_u4(&commit->out, 0);
    return commit->out.n - 4;
}

static void end_attribute(Commit *commit, size_t length_at)
{
    sonde_patch(&commit->out, length_at, 4, commit->out.n - length_at - 4);
}

static bool put_frames(Commit *commit)
{
    static const char name[] = "StackMapTable";
    SondeCode *code = commit->code;

    if (code->file->version < FIRST_VERSION_WITH_FRAMES ||
        !(code->frames.at || commit->handler_pcs[0] || commit->handler_pcs[1]))
        return false;

    size_t length_at =
        begin_attribute(commit, sonde_constant_add_text(code->file, name, sizeof name - 1));
    SondeRewriteResult result = sonde_code_write_frames(code, commit->handler_pcs, &commit->out);
    if (result)
        commit->result = result;
    end_attribute(commit, length_at);
    return true;
}

/* Others, such as type annotations, are dropped: the JVM ignores them, and their offsets would be
 * wrong. */
static void put_attributes(Commit *commit)
{
    SondeCursor cursor = commit->code->attributes;
    size_t count_at = commit->out.n;
    unsigned kept = 0;

    sonde_put_u2(&commit->out, 0);
    for (unsigned n = sonde_take_u2(&cursor); n; n--) {
        uint16_t index = sonde_take_u2(&cursor);
        SondeCursor body = sonde_take(&cursor, sonde_take_u4(&cursor));
        const char *name = sonde_constant_text(commit->code->file, index);
        bool of_variables =
            strcmp(name, "LocalVariableTable") == 0 || strcmp(name, "LocalVariableTypeTable") == 0;
        if (!of_variables && strcmp(name, "LineNumberTable") != 0)
            continue;

        size_t length_at = begin_attribute(commit, index);
        put_debugging_table(commit, body, of_variables);
        end_attribute(commit, length_at);
        kept++;
    }
    kept += put_frames(commit);
    sonde_patch(&commit->out, count_at, 2, kept);
}

SondeRewriteResult sonde_code_commit(SondeCode *code)
{
    Commit commit = {.code = code};
    uint32_t max_stack = (code->max_stack ? code->max_stack : 1) + INSERTED_STACK_SLOTS;
    uint32_t max_locals = code->max_locals + (code->has_local ? 2 : 0);

    if (code->inserted.failed)
        return SONDE_REWRITE_NO_MEMORY;
    lay_out(&commit);
    if (commit.size > UINT16_MAX || max_stack > UINT16_MAX || max_locals > UINT16_MAX)
        return SONDE_REWRITE_CODE_TOO_LARGE;
    if (commit.size > JIT_LIMIT && code->size <= JIT_LIMIT &&
        strcmp(code->method->name, "<clinit>") != 0)
        return SONDE_REWRITE_JIT_LIMIT;

    sonde_put_u2(&commit.out, max_stack);
    sonde_put_u2(&commit.out, max_locals);
    put_instructions(&commit);
    put_handlers(&commit);
    put_attributes(&commit);

    if (!commit.result)
        commit.result = commit.out.failed ? SONDE_REWRITE_NO_MEMORY : code->file->pool_result;
    if (commit.result) {
        free(commit.out.items);
        return commit.result;
    }
    free(code->method->new_code.items);
    code->method->new_code = commit.out;
    return SONDE_REWRITE_OK;
}
