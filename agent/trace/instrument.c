#include "trace/instrument.h"

#include "trace/coverage.h"
#include "trace/lines.h"
#include "trace/probe.h"
#include "trace/sites.h"

#define MAX_ACCESSOR_INSTRUCTIONS 12

/* Gives nullptr, or the reason why the method is as it was. */
typedef const char *Inserter(SondeCode *code);

static const char no_sites[] = "a million methods and lines have probes already";

static void call(SondeCode *code, const char *name, const char *descriptor)
{
    sonde_code_call(code, &(SondeMember){SONDE_PROBE_CLASS, name, descriptor});
}

static void call_with_token(SondeCode *code, const char *name)
{
    sonde_code_load_local(code);
    call(code, name, "(J)V");
}

static void call_line(SondeCode *code, SondeLineProbe probe, uint16_t nth)
{
    static const char *const names[] = {nullptr, "revisit", "arrive", "visit"};

    sonde_code_load_local(code);
    sonde_code_push_int(code, nth);
    call(code, names[probe], "(JI)V");
}

/* The class whose constructor this instruction calls as super() or this(), if that can throw. */
static const char *delegate_at(const SondeCode *code, uint32_t position)
{
    SondeMember member;

    return code->instructions[position].initializes_this &&
                   sonde_code_member(code, position, &member) &&
                   strcmp(member.class_name, "java/lang/Object") != 0
               ? member.class_name
               : nullptr;
}

static uint32_t add_site(const SondeCode *code, const uint16_t *lines, size_t n_lines)
{
    const SondeClassFile *file = code->file;
    const char *delegate = nullptr;

    for (uint32_t i = 0; !delegate && i < code->n_instructions; i++)
        delegate = delegate_at(code, i);
    SondeSiteNames names = {file->name, code->method->name, code->method->descriptor,
                            file->source_file ? file->source_file : "", delegate ? delegate : ""};
    return sonde_sites_add(&names, lines, n_lines);
}

static const char *reason_of(SondeRewriteResult result)
{
    return result ? sonde_rewrite_result_text(result) : nullptr;
}

static const char *insert_at_entry(SondeCode *code, const char *probe)
{
    uint32_t site = add_site(code, nullptr, 0);
    if (!site)
        return no_sites;

    sonde_code_at_entry(code);
    sonde_code_push_int(code, site);
    call(code, probe, "(I)V");
    return reason_of(sonde_code_commit(code));
}

static const char *insert_counting(SondeCode *code)
{
    return insert_at_entry(code, "count");
}

/* The time of a line that has no probe goes to its method. */
static void insert_line_probes(SondeCode *code, const SondeLinePlan *plan)
{
    for (uint32_t i = 0; i < code->n_instructions; i++) {
        if (!plan->probes[i])
            continue;
        sonde_code_before(code, i);
        if (plan->nth[i])
            call_line(code, plan->probes[i], plan->nth[i]);
        else
            call_with_token(code, "resume");
    }
}

/* A callee's exit is lost when its probe overflows the stack, so handlers say where they are. */
static void insert_resumptions(SondeCode *code)
{
    for (uint32_t i = 0; i < code->n_instructions; i++) {
        uint32_t room =
            code->instructions[i].is_handler ? sonde_line_find_room(code, i) : SONDE_NO_POSITION;
        if (room != SONDE_NO_POSITION) {
            sonde_code_before(code, room);
            call_with_token(code, "resume");
        }
    }
}

static void surround_delegation(SondeCode *code, uint32_t position, uint16_t nth_line)
{
    sonde_code_before(code, position);
    call_with_token(code, "delegate");
    sonde_code_after(code, position);
    call_with_token(code, "resume");
    if (nth_line)
        call_line(code, SONDE_LINE_REVISIT, nth_line);
}

/* `plan` is nullptr for a method whose lines are not timed. */
static const char *insert_calls(SondeCode *code, const SondeLinePlan *plan)
{
    uint32_t site = add_site(code, plan ? plan->lines.items : nullptr, plan ? plan->lines.n : 0);
    if (!site)
        return no_sites;

    sonde_code_at_entry(code);
    sonde_code_push_int(code, site);
    call(code, "enter", "(I)J");
    sonde_code_store_local(code);
    if (plan)
        insert_line_probes(code, plan);
    else
        insert_resumptions(code);

    for (uint32_t i = 0; i < code->n_instructions; i++) {
        const SondeInstruction *instruction = &code->instructions[i];
        if (delegate_at(code, i))
            surround_delegation(code, i, plan ? plan->nth[i] : 0);
        if (!instruction->reached || !sonde_opcode_returns(instruction->opcode))
            continue;
        if (!instruction->may_call)
            return reason_of(SONDE_REWRITE_ODD_LOCKING);
        sonde_code_before(code, i);
        call_with_token(code, "exit");
    }
    sonde_code_on_throw(code);
    call_with_token(code, strcmp(code->method->name, "<init>") == 0 ? "abandon" : "exit");
    return reason_of(sonde_code_commit(code));
}

static bool is_instant(uint8_t opcode)
{
    return opcode <= SONDE_OP_PUTFIELD
               ? opcode < SONDE_OP_IMUL || opcode > SONDE_OP_DREM
               : opcode == SONDE_OP_ARRAYLENGTH || opcode == SONDE_OP_IFNULL ||
                     opcode == SONDE_OP_IFNONNULL;
}

/* A getter, a setter or a plain test. Once inlined it has no time that could be told from its
 * caller's, and in most programs such methods take a large part of all calls. */
static bool is_accessor(const SondeCode *code)
{
    if (code->n_instructions > MAX_ACCESSOR_INSTRUCTIONS ||
        code->method->access & SONDE_ACCESS_SYNCHRONIZED || code->n_handlers ||
        *code->method->name == '<')
        return false;

    for (uint32_t i = 0; i < code->n_instructions; i++) {
        const SondeInstruction *at = &code->instructions[i];
        if (!is_instant(at->opcode) || at->n_targets > 1 ||
            (at->n_targets && code->targets.items[at->first_target] <= i))
            return false;
    }
    return true;
}

static const char *insert_tracing(SondeCode *code)
{
    return is_accessor(code) ? insert_at_entry(code, "pass") : insert_calls(code, nullptr);
}

static SondeSkip skip_of(const SondeClassFile *file, const SondeClassMethod *method,
                         const char *reason)
{
    return (SondeSkip){{file->name, method->name, method->descriptor, file->source_file},
                       .reason = reason};
}

static const char *insert_lines(SondeCode *code)
{
    SondeLinePlan plan;
    const char *reason = !sonde_line_plan_make(&plan, code) ? reason_of(SONDE_REWRITE_NO_MEMORY)
                         : plan.lines.n + plan.refused.n == 0
                             ? "it was compiled without line numbers"
                             : insert_calls(code, &plan);

    for (size_t i = 0; !reason && i < plan.refused.n; i++) {
        SondeSkip skip = skip_of(code->file, code->method,
                                 "a probe amid its locking or its handler would not be safe");
        skip.part = SONDE_SKIPPED_LINE;
        skip.first_line = skip.last_line = plan.refused.items[i];
        sonde_coverage_skip(&skip);
    }
    sonde_line_plan_clear(&plan);
    return reason;
}

static void find_line_range(const SondeCode *code, SondeSkip *skip)
{
    for (uint32_t i = 0; i < code->n_instructions; i++) {
        uint16_t line = code->instructions[i].line;
        if (line && (!skip->first_line || line < skip->first_line))
            skip->first_line = line;
        if (line > skip->last_line)
            skip->last_line = line;
    }
}

/* Returns a skip whose reason is nullptr if the probes went in. */
static SondeSkip attempt(SondeClassFile *file, SondeClassMethod *method, SondeProbeKind kind)
{
    static Inserter *const inserters[] = {insert_counting, insert_tracing, insert_lines};
    SondeCode code;

    SondeSkip skip = skip_of(file, method, reason_of(sonde_code_open(&code, file, method)));
    if (!skip.reason && method->intrinsic)
        skip.reason = "the JIT replaces it with code of its own, which has no probes";
    if (!skip.reason)
        skip.reason = inserters[kind](&code);
    if (skip.reason)
        find_line_range(&code, &skip);
    sonde_code_close(&code);
    return skip;
}

bool sonde_instrument(SondeClassFile *file, SondeClassMethod *method, SondeProbeKind kind)
{
    SondeSkip skip = attempt(file, method, kind);
    bool changed = !skip.reason || (kind == SONDE_PROBES_LINES &&
                                    !attempt(file, method, SONDE_PROBES_TRACING).reason);

    skip.part = changed ? SONDE_SKIPPED_LINES : SONDE_SKIPPED_METHOD;
    if (skip.reason)
        sonde_coverage_skip(&skip);
    if (changed)
        sonde_coverage_add(&skip.names);
    return changed;
}
