#include "trace/lines.h"

enum {
    FROM_SAME_LINE = 1,
    FROM_OTHER_LINE = 2,
    FROM_OWN_LOOP = 4,
};

typedef struct {
    uint16_t number, nth;
    uint32_t statement; /* the last that was on it */
    bool starts_statement, is_refused;
} Line;

typedef struct {
    const SondeCode *code;
    SondeLinePlan *plan;
    uint8_t *sources; /* by instruction */
    SondeIndex by_number;
    SONDE_ARRAY(Line) lines;
} Planner;

static unsigned flags_of(const SondeInstruction *instruction)
{
    return sonde_opcodes[instruction->opcode].flags;
}

static bool is_goto(const SondeInstruction *instruction)
{
    return instruction->opcode == SONDE_OP_GOTO || instruction->opcode == SONDE_OP_GOTO_W;
}

uint32_t sonde_line_find_room(const SondeCode *code, uint32_t position)
{
    const SondeInstruction *at = &code->instructions[position];

    for (; !at->may_call; at++)
        if (flags_of(at) & (SONDE_OP_JUMPS | SONDE_OP_ENDS) || at[1].is_target ||
            at[1].line != at->line)
            return SONDE_NO_POSITION;
    return at - code->instructions;
}

/* `run_start` is where the jump's line began. */
static void note_jump(Planner *planner, uint32_t from, uint32_t to, uint32_t run_start)
{
    const SondeInstruction *jump = &planner->code->instructions[from];

    planner->sources[to] |=
        jump->line == planner->code->instructions[to].line ? FROM_SAME_LINE : FROM_OTHER_LINE;
    if (to >= run_start && to <= from)
        planner->sources[is_goto(jump) ? from : to] |= FROM_OWN_LOOP;
}

static void find_sources(Planner *planner)
{
    const SondeCode *code = planner->code;
    uint32_t run_start = 0;

    planner->sources[0] = FROM_OTHER_LINE;
    for (uint32_t i = 0; i < code->n_instructions; i++) {
        const SondeInstruction *at = &code->instructions[i];
        if (at->line != code->instructions[run_start].line)
            run_start = i;
        if (!at->reached)
            continue;

        if (at->is_handler)
            planner->sources[i] |= FROM_SAME_LINE | FROM_OTHER_LINE;
        if (!(flags_of(at) & SONDE_OP_ENDS))
            planner->sources[i + 1] |= at[1].line == at->line ? FROM_SAME_LINE : FROM_OTHER_LINE;
        for (uint32_t nth = 0; nth < at->n_targets; nth++)
            note_jump(planner, i, code->targets.items[at->first_target + nth], run_start);
    }
}

static Line *line_of(Planner *planner, uint16_t number)
{
    uint32_t known = sonde_index_get(&planner->by_number, number);

    if (!known && SONDE_PUSH(planner->lines, (Line){number}) &&
        sonde_index_put(&planner->by_number, number, planner->lines.n))
        known = planner->lines.n;
    return known ? &planner->lines.items[known - 1] : nullptr;
}

/* The arms of `?:` start with an empty stack too. */
static bool starts_statement(const SondeInstruction *at)
{
    bool follows_branch =
        at->pc && flags_of(at - 1) & SONDE_OP_JUMPS && (!is_goto(at - 1) || at[-1].stack_depth);

    return at->is_handler || (at->stack_depth == 0 && !follows_branch);
}

static SondeLineProbe choose_probe(const SondeInstruction *at, unsigned sources, const Line *line,
                                   uint32_t statement)
{
    if (sources & FROM_OWN_LOOP)
        return SONDE_LINE_VISIT;
    if (!(sources & FROM_OTHER_LINE))
        return SONDE_LINE_NO_PROBE;

    /* The compiler's own jumps and handlers have no line, and seem to be of the one before. */
    if (!at->starts_line && (is_goto(at) || at->is_handler))
        return at->is_handler ? SONDE_LINE_REVISIT : SONDE_LINE_NO_PROBE;
    if (at->stack_depth && !at->is_handler &&
        (line->starts_statement || line->statement == statement))
        return SONDE_LINE_REVISIT;
    return sources & FROM_SAME_LINE ? SONDE_LINE_ARRIVE : SONDE_LINE_VISIT;
}

static bool place_probes(Planner *planner)
{
    const SondeCode *code = planner->code;
    uint32_t statement = 1;

    for (uint32_t i = 0; i < code->n_instructions; i++) {
        const SondeInstruction *at = &code->instructions[i];
        statement += starts_statement(at);
        if (!at->reached || !at->line)
            continue;

        Line *line = line_of(planner, at->line);
        if (!line)
            return false;
        SondeLineProbe probe = choose_probe(at, planner->sources[i], line, statement);
        uint32_t room = probe ? sonde_line_find_room(code, i) : SONDE_NO_POSITION;
        if (room == SONDE_NO_POSITION)
            line->is_refused |= probe > SONDE_LINE_REVISIT;
        else if (probe > planner->plan->probes[room])
            planner->plan->probes[room] = probe;
        line->starts_statement |= probe && at->stack_depth == 0;
        line->statement = statement;
    }
    return true;
}

static bool number_lines(Planner *planner)
{
    SondeLinePlan *plan = planner->plan;

    for (size_t i = 0; i < planner->lines.n; i++) {
        Line *line = &planner->lines.items[i];
        if (line->is_refused ? !SONDE_PUSH(plan->refused, line->number)
                             : !SONDE_PUSH(plan->lines, line->number))
            return false;
        line->nth = line->is_refused ? 0 : plan->lines.n;
    }
    for (uint32_t i = 0; planner->lines.n && i < planner->code->n_instructions; i++) {
        uint32_t known = sonde_index_get(&planner->by_number, planner->code->instructions[i].line);
        plan->nth[i] = known ? planner->lines.items[known - 1].nth : 0;
    }
    return true;
}

bool sonde_line_plan_make(SondeLinePlan *plan, const SondeCode *code)
{
    size_t n = code->n_instructions + 1;
    Planner planner = {code, plan, calloc(n, 1)};

    *plan = (SondeLinePlan){calloc(n, sizeof *plan->probes), calloc(n, sizeof *plan->nth)};
    bool made = planner.sources && plan->probes && plan->nth;
    if (made) {
        find_sources(&planner);
        made = place_probes(&planner) && number_lines(&planner);
    }
    free(planner.sources);
    free(planner.lines.items);
    sonde_index_clear(&planner.by_number);
    return made;
}

void sonde_line_plan_clear(SondeLinePlan *plan)
{
    free(plan->probes);
    free(plan->nth);
    free(plan->lines.items);
    free(plan->refused.items);
}
