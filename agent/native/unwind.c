/* The walk over native frames. Signal-safe throughout. */
#include <stdatomic.h>

#include "native/eh-frame.h"
#include "vm/peek.h"
#include "vm/walk.h"

enum {
    CACHE_BITS = 13
};

/* `check` is the key XOR the rule, so a slot that two threads have mixed up matches nothing. */
static struct {
    _Atomic uint64_t check, rule;
} cache[1 << CACHE_BITS];

static SondeRule find_rule(const SondeLibrary *library, uintptr_t pc, uint64_t key)
{
    size_t slot = key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - CACHE_BITS);
    SondeRule rule = {.bits = atomic_load_explicit(&cache[slot].rule, memory_order_relaxed)};
    if ((atomic_load_explicit(&cache[slot].check, memory_order_relaxed) ^ rule.bits) == key)
        return rule;

    rule = sonde_eh_frame_rule(library, pc);
    atomic_store_explicit(&cache[slot].rule, rule.bits, memory_order_relaxed);
    atomic_store_explicit(&cache[slot].check, key ^ rule.bits, memory_order_relaxed);
    return rule;
}

static const SondeLibrary *loaded_library(SondeWalk *walk, uintptr_t pc)
{
    const SondeLibrary *library = sonde_library_at(pc);
    if (!library || library->is_permanent || library == walk->verified)
        return library;
    return sonde_library_is_loaded(library) ? (walk->verified = library) : nullptr;
}

static uintptr_t frame_end(const SondeSpot *spot, SondeRule rule)
{
    uintptr_t end = rule.offset;
    if (rule.base == sonde_arch_dwarf.sp)
        end += spot->at.sp;
    else if (rule.base == sonde_arch_dwarf.fp)
        end += spot->at.fp;
    else if (spot->context)
        end += sonde_arch_register(spot->context, rule.base);
    else
        return 0;

    if (rule.kind == SONDE_RULE_INDIRECT)
        return sonde_stack_word(spot->stack, end) + rule.addend;
    return rule.kind == SONDE_RULE_PLT && spot->at.pc % 16 >= 11 ? end + SONDE_WORD : end;
}

static bool step_by_rule(SondeSpot *spot, SondeRule rule)
{
    uintptr_t end = frame_end(spot, rule), pc = 0, fp = spot->at.fp;
    if (end < spot->at.sp + !spot->context || end > spot->stack.end)
        return false;

    if (rule.saved_pc)
        pc = sonde_stack_word(spot->stack, end + rule.saved_pc * SONDE_WORD);
    else if (spot->context)
        pc = sonde_arch_registers(spot->context).link;

    /* GCC's tables go on naming the slot after an epilogue has popped it. */
    uintptr_t slot = rule.saved_fp == SONDE_SAVED_AT_FP ? fp : end + rule.saved_fp * SONDE_WORD;
    if (rule.saved_fp && slot >= spot->at.sp && slot < end)
        fp = sonde_stack_word(spot->stack, slot);

    *spot = (SondeSpot){{sonde_plain_pc(pc), end, fp}, spot->stack};
    return pc != 0;
}

static bool step_over_signal(SondeSpot *spot)
{
    uintptr_t context = sonde_arch_signal_context(spot->at.sp);
    if (!sonde_span_has(spot->stack, context) || context % SONDE_WORD ||
        spot->stack.end - context < sizeof(ucontext_t))
        return false;

    spot->context = (const ucontext_t *)context;
    spot->at = sonde_arch_cursor(spot->context);
    return spot->at.sp > context && spot->at.sp < spot->stack.end;
}

bool sonde_follows_native_call(uintptr_t pc)
{
    alignas(16) uint8_t code[16];
    return sonde_library_at(pc) && sonde_peek(code, pc - sizeof code, sizeof code) &&
           sonde_arch_follows_call((uintptr_t)(code + sizeof code));
}

/* Assembly routines often have no table, and mostly no frame either. */
static bool step_out_of_leaf(SondeSpot *spot)
{
    if (!spot->context)
        return false;
    *spot = (SondeSpot){sonde_arch_leaf_caller(spot), spot->stack};
    return sonde_follows_native_call(spot->at.pc) || sonde_code_is_return_address(spot->at.pc);
}

static bool step(SondeSpot *spot, SondeRule rule)
{
    if (rule.kind == SONDE_RULE_NONE)
        return step_out_of_leaf(spot);
    return rule.kind == SONDE_RULE_SIGNAL ? step_over_signal(spot) : step_by_rule(spot, rule);
}

SondeWalkEnd sonde_walk_native(SondeWalk *walk, SondeSpot *spot)
{
    while (!sonde_span_has(sonde_layout.code, spot->at.pc)) {
        /* A return address may be the first of the next function. */
        uintptr_t pc = spot->at.pc - !spot->context;
        const SondeLibrary *library = loaded_library(walk, pc);
        if (!library) {
            if (spot->context)
                sonde_libraries_ask_for_refresh();
            sonde_walk_add(walk, sonde_raw(SONDE_RAW_ADDRESS, pc));
            return SONDE_WALK_LOST;
        }

        uint64_t word = sonde_raw_native(library->serial, pc - library->bias);
        SondeRule rule = find_rule(library, pc, word);
        if (rule.kind != SONDE_RULE_SIGNAL && !sonde_walk_add(walk, word))
            return SONDE_WALK_FULL;
        if (rule.kind == SONDE_RULE_ROOT)
            return SONDE_WALK_ROOT;
        if (!step(spot, rule))
            return SONDE_WALK_LOST;
    }
    return SONDE_WALK_GOES_ON;
}
