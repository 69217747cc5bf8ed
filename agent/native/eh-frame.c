/* Runs DWARF's call frame instructions, for the three values that a walk needs. */
#include "native/eh-frame.h"

#include "native/eh-reader.h"
#include "vm/arch.h"

enum {
    CFA_NOP = 0x00,
    CFA_ADVANCE_1 = 0x02,
    CFA_ADVANCE_2,
    CFA_ADVANCE_4,
    CFA_OFFSET_EXTENDED,
    CFA_RESTORE_EXTENDED,
    CFA_UNDEFINED,
    CFA_SAME_VALUE,
    CFA_REGISTER,
    CFA_REMEMBER,
    CFA_RESTORE_STATE,
    CFA_DEFINE,
    CFA_DEFINE_REGISTER,
    CFA_DEFINE_OFFSET,
    CFA_DEFINE_EXPRESSION,
    CFA_EXPRESSION,
    CFA_OFFSET_SIGNED,
    CFA_DEFINE_SIGNED,
    CFA_DEFINE_OFFSET_SIGNED,
    CFA_NEGATE_SIGNING = 0x2d,
    CFA_ARGUMENTS_SIZE,
    CFA_ADVANCE = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0,

    OP_DEREF = 0x06,
    OP_PLUS_CONSTANT = 0x23,
    OP_REGISTER_0 = 0x70,
    OP_X86_PC = 0x80,

    N_REGISTERS = 32,
    MAX_REMEMBERED = 8,
    /* Other values of a saved register's place. */
    UNDEFINED = 2046,
    ELSEWHERE = 2045
};

typedef struct {
    const SondeEhEntry *entry;
    SondeEhReader reader;
    uintptr_t location;
    SondeRule rule, initial, remembered[MAX_REMEMBERED];
    int n_remembered;
} Machine;

static void set_place(Machine *machine, uint64_t number, int place)
{
    if (number == sonde_arch_dwarf.fp)
        machine->rule.saved_fp = place;
    else if (number == machine->entry->return_register)
        machine->rule.saved_pc = place;
}

static int64_t scaled(const Machine *machine, uint64_t units)
{
    return (int64_t)(units * (uint64_t)machine->entry->data_unit);
}

static void save(Machine *machine, uint64_t number, uint64_t units)
{
    int64_t words = scaled(machine, units) / SONDE_WORD;
    set_place(machine, number, words < 0 && words > -ELSEWHERE ? (int)words : ELSEWHERE);
}

static void restore(Machine *machine, uint64_t number)
{
    SondeRule initial = machine->initial;
    set_place(machine, number, number == sonde_arch_dwarf.fp ? initial.saved_fp : initial.saved_pc);
}

static void define(Machine *machine, uint64_t base, int64_t offset)
{
    machine->rule.base = base;
    machine->rule.offset = offset;
    machine->rule.kind =
        base < N_REGISTERS && machine->rule.offset == offset ? SONDE_RULE_DIRECT : SONDE_RULE_NONE;
}

static uintptr_t expression_end(SondeEhReader *reader)
{
    uint64_t size = sonde_eh_unsigned(reader);
    reader->has_failed |= size > reader->end - reader->at;
    return reader->at + size;
}

/* Knows those of a PLT, and of functions that realign the stack. */
static void define_by_expression(Machine *machine)
{
    SondeEhReader *reader = &machine->reader;
    uintptr_t end = expression_end(reader);
    uint64_t base = sonde_eh_fixed(reader, 1) - OP_REGISTER_0;
    define(machine, base, sonde_eh_signed(reader));

    uint64_t next = reader->at < end ? sonde_eh_fixed(reader, 1) : 0, addend = 0;
    if (next == OP_DEREF && reader->at < end)
        addend =
            sonde_eh_fixed(reader, 1) == OP_PLUS_CONSTANT ? sonde_eh_unsigned(reader) : UINT64_MAX;
    machine->rule.addend = addend;
    if (machine->rule.kind == SONDE_RULE_DIRECT && next == OP_X86_PC)
        machine->rule.kind = SONDE_RULE_PLT;
    else if (machine->rule.kind == SONDE_RULE_DIRECT && next == OP_DEREF && reader->at == end &&
             addend <= UINT8_MAX)
        machine->rule.kind = SONDE_RULE_INDIRECT;
    else if (next)
        machine->rule.kind = SONDE_RULE_NONE;
    reader->at = end;
}

static void save_by_expression(Machine *machine, uint64_t number)
{
    SondeEhReader *reader = &machine->reader;
    uintptr_t end = expression_end(reader);
    bool is_at_fp =
        end - reader->at == 2 && sonde_eh_fixed(reader, 2) == OP_REGISTER_0 + sonde_arch_dwarf.fp;
    set_place(machine, number, is_at_fp ? SONDE_SAVED_AT_FP : ELSEWHERE);
    reader->at = end;
}

/* Those whose first operand is a register. */
static bool run_on_register(Machine *machine, unsigned code, uint64_t number)
{
    SondeEhReader *reader = &machine->reader;

    switch (code) {
    case CFA_OFFSET_EXTENDED:
        save(machine, number, sonde_eh_unsigned(reader));
        return true;
    case CFA_OFFSET_SIGNED:
        save(machine, number, sonde_eh_signed(reader));
        return true;
    case CFA_RESTORE_EXTENDED:
        restore(machine, number);
        return true;
    case CFA_UNDEFINED:
    case CFA_SAME_VALUE:
        set_place(machine, number, code == CFA_UNDEFINED ? UNDEFINED : 0);
        return true;
    case CFA_REGISTER:
        sonde_eh_unsigned(reader);
        set_place(machine, number, ELSEWHERE);
        return true;
    case CFA_EXPRESSION:
        save_by_expression(machine, number);
        return true;
    case CFA_DEFINE:
        define(machine, number, (int64_t)sonde_eh_unsigned(reader));
        return true;
    case CFA_DEFINE_SIGNED:
        define(machine, number, scaled(machine, sonde_eh_signed(reader)));
        return true;
    case CFA_DEFINE_REGISTER:
        define(machine, number, machine->rule.offset);
        return true;
    default:
        return false;
    }
}

static bool run_instruction(Machine *machine, unsigned code)
{
    SondeEhReader *reader = &machine->reader;
    unsigned operand = code & 0x3f;

    switch (code >= CFA_ADVANCE ? code - operand : code) {
    case CFA_NOP:
    case CFA_NEGATE_SIGNING:
        return true;
    case CFA_ADVANCE:
        machine->location += operand * machine->entry->code_unit;
        return true;
    case CFA_ADVANCE_1:
    case CFA_ADVANCE_2:
    case CFA_ADVANCE_4:
        machine->location +=
            sonde_eh_fixed(reader, 1 << (code - CFA_ADVANCE_1)) * machine->entry->code_unit;
        return true;
    case CFA_OFFSET:
        return run_on_register(machine, CFA_OFFSET_EXTENDED, operand);
    case CFA_RESTORE:
        return run_on_register(machine, CFA_RESTORE_EXTENDED, operand);
    case CFA_REMEMBER:
        if (machine->n_remembered == MAX_REMEMBERED)
            return false;
        machine->remembered[machine->n_remembered++] = machine->rule;
        return true;
    case CFA_RESTORE_STATE:
        if (machine->n_remembered == 0)
            return false;
        machine->rule = machine->remembered[--machine->n_remembered];
        return true;
    case CFA_DEFINE_OFFSET:
        define(machine, machine->rule.base, (int64_t)sonde_eh_unsigned(reader));
        return true;
    case CFA_DEFINE_OFFSET_SIGNED:
        define(machine, machine->rule.base, scaled(machine, sonde_eh_signed(reader)));
        return true;
    case CFA_DEFINE_EXPRESSION:
        define_by_expression(machine);
        return true;
    case CFA_ARGUMENTS_SIZE:
        sonde_eh_unsigned(reader);
        return true;
    default:
        return run_on_register(machine, code, sonde_eh_unsigned(reader));
    }
}

static bool run(Machine *machine, const SondeLibrary *library, SondeSpan program, uintptr_t pc)
{
    SondeEhReader *reader = &machine->reader;

    sonde_eh_open(reader, library, program);
    while (reader->at < reader->end && machine->location <= pc) {
        if (!run_instruction(machine, sonde_eh_fixed(reader, 1)) || reader->has_failed)
            return false;
    }
    return true;
}

SondeRule sonde_eh_frame_rule(const SondeLibrary *library, uintptr_t pc)
{
    static const SondeRule none = {.bits = 0};

    SondeEhEntry entry;
    if (!sonde_eh_find(library, pc, &entry))
        return none;
    if (entry.is_signal_frame)
        return (SondeRule){.kind = SONDE_RULE_SIGNAL};

    Machine machine = {.entry = &entry, .location = entry.code.begin};
    if (!run(&machine, library, entry.common_program, pc))
        return none;
    machine.initial = machine.rule;
    if (!run(&machine, library, entry.program, pc))
        return none;

    SondeRule rule = machine.rule;
    if (rule.saved_pc == UNDEFINED)
        return (SondeRule){.kind = SONDE_RULE_ROOT};
    if (rule.saved_fp == UNDEFINED || rule.saved_fp == ELSEWHERE)
        rule.saved_fp = 0;
    return rule.saved_pc > 0 ? none : rule;
}

uintptr_t sonde_eh_frame_function(const SondeLibrary *library, uintptr_t pc)
{
    SondeEhEntry entry;
    return sonde_eh_find(library, pc, &entry) ? entry.code.begin : 0;
}
