#include "vm/strays.h"

#include "vm/compressed.h"
#include "vm/layout.h"
#include "vm/peek.h"

/* Of 1,200 of javac's methods, 6,400 scopes had 4 to 7 neighbours, 220 had 8 to 11, and 35 had this
 * many or more. */
#define MIN_STRAY_NEIGHBOURS 16

static size_t count(const SondePositions *positions)
{
    return positions->pcs_size / sonde_layout.pc_desc.size;
}

static int32_t field_at(const SondePositions *positions, size_t i, int field)
{
    return i < count(positions)
               ? sonde_int_in((const char *)positions->pcs, i * sonde_layout.pc_desc.size + field)
               : 0;
}

static int32_t scope_at(const SondePositions *positions, size_t i)
{
    return field_at(positions, i, sonde_layout.pc_desc.scope_offset);
}

/* Whether the PcDesc is in a method that was inlined at `site`. Callers are written first. */
static bool is_below(const SondePositions *positions, size_t i, int32_t site)
{
    const uint8_t *end = positions->scopes + positions->scopes_size;

    for (int32_t scope = scope_at(positions, i);
         scope > site && (size_t)scope < positions->scopes_size;) {
        SondeCompressed stream = {positions->scopes + scope, end};
        int32_t caller = (int32_t)sonde_compressed_number(&stream);
        if (caller == site)
            return true;
        if (caller >= scope)
            break;
        scope = caller;
    }
    return false;
}

static bool is_call_apart_from_callee(const SondePositions *positions, int32_t scope)
{
    bool is_inlined_call = false;
    int n_apart = 0;

    for (size_t i = 0; i < count(positions); i++) {
        if (scope_at(positions, i) == scope)
            n_apart += !is_below(positions, i - 1, scope) && !is_below(positions, i + 1, scope);
        else if (!is_inlined_call)
            is_inlined_call = is_below(positions, i, scope);
    }
    return is_inlined_call && n_apart >= SONDE_MIN_STRAYS;
}

static bool is_scattered(const SondePositions *positions, int32_t scope)
{
    int32_t neighbours[MIN_STRAY_NEIGHBOURS];
    int n = 0;

    for (size_t i = 0; i < count(positions) && n < MIN_STRAY_NEIGHBOURS; i++) {
        if (scope_at(positions, i - 1) != scope && scope_at(positions, i + 1) != scope)
            continue;
        neighbours[n] = scope_at(positions, i);
        int first = 0;
        while (neighbours[first] != neighbours[n])
            first++;
        n += first == n;
    }
    return n == MIN_STRAY_NEIGHBOURS;
}

SondeRun sonde_run_unless_stray(const SondePositions *positions, SondeRun run)
{
    if (!is_scattered(positions, run.scope) && !is_call_apart_from_callee(positions, run.scope))
        return run;

    SondeRun nearest = run;
    for (size_t i = 0; i < count(positions); i++) {
        int32_t other = scope_at(positions, i);
        int32_t end = field_at(positions, i, sonde_layout.pc_desc.pc_offset);
        if (other <= 0 || other == run.scope)
            continue;
        nearest.scope = other;
        if (end >= run.end)
            return (SondeRun){run.begin, end, other};
    }
    return nearest;
}
