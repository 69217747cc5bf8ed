/* code.c: decoding a Code attribute (JVMS 4.7.3), and collecting what is to be inserted. */
#include "bytecode/code.h"

uint32_t sonde_code_position(const SondeCode *code, int64_t pc)
{
    return pc < 0 || pc > code->size ? SONDE_NO_POSITION : code->position_of_pc[pc];
}

/* Targets are addresses until resolve_targets(). */
static void add_target(SondeCode *code, SondeInstruction *instruction, int32_t offset)
{
    if (SONDE_PUSH(code->targets, instruction->pc + offset))
        instruction->n_targets++;
    else
        code->result = SONDE_REWRITE_NO_MEMORY;
}

static void decode_switch(SondeCode *code, SondeInstruction *instruction, SondeCursor *cursor)
{
    bool is_table = instruction->opcode == SONDE_OP_TABLESWITCH;

    sonde_take(cursor, 3 - instruction->pc % 4);
    add_target(code, instruction, sonde_take_u4(cursor));

    int64_t n = (int32_t)sonde_take_u4(cursor);
    if (is_table)
        n = (int32_t)sonde_take_u4(cursor) - n + 1;
    cursor->failed |= n < 0;
    for (; n > 0 && !cursor->failed; n--) {
        sonde_take(cursor, is_table ? 0 : 4);
        add_target(code, instruction, sonde_take_u4(cursor));
    }
}

static void decode_wide(SondeInstruction *instruction, SondeCursor *cursor)
{
    uint8_t opcode = instruction->opcode = sonde_take_u1(cursor);

    sonde_take(cursor, opcode == SONDE_OP_IINC ? 4 : 2);
    cursor->failed |= opcode != SONDE_OP_IINC && opcode != SONDE_OP_RET &&
                      (opcode < SONDE_OP_ILOAD || opcode > SONDE_OP_ALOAD) &&
                      (opcode < SONDE_OP_ISTORE || opcode > SONDE_OP_ASTORE);
}

static void decode_instruction(SondeCode *code, SondeInstruction *instruction, SondeCursor *cursor)
{
    uint8_t opcode = instruction->opcode = sonde_take_u1(cursor);
    const SondeOpcode *info = &sonde_opcodes[opcode];

    instruction->first_target = code->targets.n;
    if (!info->size)
        cursor->failed = true;
    else if (opcode == SONDE_OP_WIDE)
        decode_wide(instruction, cursor);
    else if (sonde_opcode_switches(opcode))
        decode_switch(code, instruction, cursor);
    else if (info->flags & SONDE_OP_JUMPS)
        add_target(code, instruction,
                   info->size == 3 ? (int16_t)sonde_take_u2(cursor)
                                   : (int32_t)sonde_take_u4(cursor));
    else
        sonde_take(cursor, info->size - 1);

    if (opcode == SONDE_OP_JSR || opcode == SONDE_OP_JSR_W || instruction->opcode == SONDE_OP_RET)
        code->result = SONDE_REWRITE_SUBROUTINE;
}

static bool resolve_targets(SondeCode *code)
{
    for (size_t i = 0; i < code->targets.n; i++) {
        uint32_t position = sonde_code_position(code, code->targets.items[i]);
        if (position >= code->n_instructions)
            return false;
        code->targets.items[i] = position;
        code->instructions[position].is_target = true;
    }
    return true;
}

static bool decode_instructions(SondeCode *code)
{
    SondeCursor cursor = sonde_cursor(code->bytes, code->size);

    memset(code->position_of_pc, 0xFF, (code->size + 1) * sizeof *code->position_of_pc);
    while (!cursor.failed) {
        SondeInstruction *instruction = &code->instructions[code->n_instructions];
        instruction->pc = cursor.at - code->bytes;
        code->position_of_pc[instruction->pc] = code->n_instructions;
        if (cursor.at == cursor.end)
            return resolve_targets(code);
        decode_instruction(code, instruction, &cursor);
        code->n_instructions++;
    }
    return false;
}

static bool read_handlers(SondeCode *code, SondeCursor *cursor)
{
    for (unsigned i = 0; i < code->n_handlers; i++) {
        SondeHandler *handler = &code->handlers[i];
        handler->start = sonde_code_position(code, sonde_take_u2(cursor));
        handler->end = sonde_code_position(code, sonde_take_u2(cursor));
        handler->handler = sonde_code_position(code, sonde_take_u2(cursor));
        handler->type = sonde_take_u2(cursor);
        if (handler->start >= handler->end || handler->end > code->n_instructions ||
            handler->handler >= code->n_instructions)
            return false;
        code->instructions[handler->handler].is_handler = true;
    }
    return true;
}

/* The JVM allows an entry within an instruction, and so do we. */
static bool read_lines(SondeCode *code, SondeCursor table)
{
    for (unsigned n = sonde_take_u2(&table); n && !table.failed; n--) {
        uint32_t pc = sonde_take_u2(&table);
        uint16_t line = sonde_take_u2(&table);
        if (pc >= code->size)
            return false;

        while (code->position_of_pc[pc] == SONDE_NO_POSITION)
            pc++;
        SondeInstruction *instruction = &code->instructions[code->position_of_pc[pc]];
        instruction->line = line;
        instruction->starts_line = true;
    }
    return sonde_cursor_is_spent(&table);
}

static bool read_attributes(SondeCode *code, SondeCursor cursor)
{
    for (unsigned n = sonde_take_u2(&cursor); n; n--) {
        const char *name = sonde_constant_text(code->file, sonde_take_u2(&cursor));
        SondeCursor body = sonde_take(&cursor, sonde_take_u4(&cursor));
        if (!name || cursor.failed)
            return false;
        if (strcmp(name, "StackMapTable") == 0)
            code->frames = body;
        else if (strcmp(name, "LineNumberTable") == 0 && !read_lines(code, body))
            return false;
    }

    for (uint32_t i = 1; i < code->n_instructions; i++)
        if (!code->instructions[i].starts_line)
            code->instructions[i].line = code->instructions[i - 1].line;
    return sonde_cursor_is_spent(&cursor);
}

SondeRewriteResult sonde_code_open(SondeCode *code, SondeClassFile *file, SondeClassMethod *method)
{
    SondeCursor cursor = method->code;

    *code = (SondeCode){.file = file, .method = method};
    code->max_stack = sonde_take_u2(&cursor);
    code->max_locals = sonde_take_u2(&cursor);
    code->size = sonde_take_u4(&cursor);
    code->bytes = sonde_take(&cursor, code->size).at;
    code->n_handlers = sonde_take_u2(&cursor);
    if (cursor.failed || code->size == 0 || code->size > UINT16_MAX)
        return SONDE_REWRITE_MALFORMED;

    code->instructions = calloc(code->size + 1, sizeof *code->instructions);
    code->position_of_pc = malloc((code->size + 1) * sizeof *code->position_of_pc);
    code->handlers = calloc(code->n_handlers + 1, sizeof *code->handlers);
    if (!code->instructions || !code->position_of_pc || !code->handlers)
        return SONDE_REWRITE_NO_MEMORY;

    if (!decode_instructions(code) || !read_handlers(code, &cursor) ||
        !read_attributes(code, cursor))
        return SONDE_REWRITE_MALFORMED;
    code->attributes = cursor;
    return code->result ? code->result : sonde_code_follow_flow(code);
}

void sonde_code_close(SondeCode *code)
{
    free(code->instructions);
    free(code->position_of_pc);
    free(code->handlers);
    free(code->targets.items);
    free(code->inserted.items);
}

bool sonde_code_member(const SondeCode *code, uint32_t position, SondeMember *member)
{
    const SondeInstruction *instruction = &code->instructions[position];
    if (instruction->opcode < SONDE_OP_GETSTATIC || instruction->opcode > SONDE_OP_INVOKEDYNAMIC)
        return false;

    SondeCursor operand = sonde_cursor(code->bytes + instruction->pc + 1, 2);
    return sonde_constant_member(code->file, sonde_take_u2(&operand), member);
}

/* An insertion is one run of bytes, so one that grows again moves to the end. */
static void choose(SondeCode *code, SondeInsertion *insertion)
{
    SondeBytes *inserted = &code->inserted;
    size_t end = inserted->n;

    if (SONDE_RESERVE(*inserted, end + insertion->size + 1))
        sonde_put(inserted, inserted->items + insertion->at, insertion->size);
    else
        inserted->failed = true;
    insertion->at = end;
    code->current = insertion;
}

void sonde_code_at_entry(SondeCode *code)
{
    choose(code, &code->at_entry);
}

void sonde_code_before(SondeCode *code, uint32_t position)
{
    choose(code, &code->instructions[position].before);
}

void sonde_code_after(SondeCode *code, uint32_t position)
{
    choose(code, &code->instructions[position].after);
}

void sonde_code_on_throw(SondeCode *code)
{
    choose(code, &code->on_throw);
}

void sonde_code_put(SondeCode *code, uint8_t opcode)
{
    sonde_put_u1(&code->inserted, opcode);
    code->current->size++;
}

static void put_with_operand(SondeCode *code, uint8_t opcode, int size, uint16_t operand)
{
    sonde_code_put(code, opcode);
    if (size == 2)
        sonde_code_put(code, operand >> 8);
    sonde_code_put(code, operand);
}

void sonde_code_push_int(SondeCode *code, int32_t value)
{
    if (value >= -1 && value <= 5)
        sonde_code_put(code, SONDE_OP_ICONST_0 + value);
    else if (value == (int8_t)value)
        put_with_operand(code, SONDE_OP_BIPUSH, 1, value);
    else if (value == (int16_t)value)
        put_with_operand(code, SONDE_OP_SIPUSH, 2, value);
    else
        put_with_operand(code, SONDE_OP_LDC_W, 2, sonde_constant_add_integer(code->file, value));
}

void sonde_code_call(SondeCode *code, const SondeMember *static_method)
{
    put_with_operand(code, SONDE_OP_INVOKESTATIC, 2,
                     sonde_constant_add_method(code->file, static_method));
}

/* The local comes after the method's own, whose numbers show in NullPointerException's texts. */
static void put_local(SondeCode *code, uint8_t opcode, uint8_t opcode_0)
{
    uint16_t slot = code->max_locals;

    code->has_local = true;
    if (slot > UINT8_MAX)
        sonde_code_put(code, SONDE_OP_WIDE);
    if (slot < 4)
        sonde_code_put(code, opcode_0 + slot);
    else
        put_with_operand(code, opcode, slot > UINT8_MAX ? 2 : 1, slot);
}

void sonde_code_store_local(SondeCode *code)
{
    put_local(code, SONDE_OP_LSTORE, SONDE_OP_LSTORE_0);
}

void sonde_code_load_local(SondeCode *code)
{
    put_local(code, SONDE_OP_LLOAD, SONDE_OP_LLOAD_0);
}
