/* survivors.h: what the agent tells the viewer of the objects that it follows.
 *
 * A check is a collection of the whole heap: only that proves an old object to be alive.
 * The state `alloc_census` has one row of times, each equal to the first if it has not come yet:
 *   begin_ns      since when objects are followed
 *   survivors_ns  objects born before this have met a collection
 *   settled_ns    those born before this are dead, or in the event `alloc_long_lived`
 *   checked_ns    the last check
 *   reachable_ns  when the survivors born before it are known to have been reachable: the last
 *                 check, or the one before if the last may have kept garbage
 *   baseline_ns   an earlier time, to compare the check with
 *   seen_baseline_ns   the same for the last collection of any kind
 *   baseline_is_loose  1 unless the check's baseline was a check too; it may then be too high
 * The state `alloc_sites` has a row for each site with survivors:
 *   class, frame, owner        what is allocated where, and the application's nearest line
 *   stack                      that of a recent survivor, if there are enough for a verdict
 *   live_bytes, live_objects   estimates for all that has survived a collection
 *   collections                the most that one of them has survived
 *   first_ns                   when the oldest was born
 *   early_bytes                those born in the first half of the wait for their first collection
 *   lost_bytes                 what had survived a collection, and has died since
 *   lost_most_bytes            the most of that which one collection found dead
 *   lost_first_ns              when the first of those was born
 *   lost_life_ns               the greatest age at which one was found dead
 * and the evidence of the last check. With `seen_` before them, these tell of the last collection:
 *   samples                    how many followed objects it left alive
 *   part0_bytes … part3_bytes  their bytes, by quarters of the time from first_ns to it
 *   baseline_bytes             what seemed alive at the baseline
 *   new_bytes                  what it left of objects born after the baseline */
#pragma once

#include <sonde/base.h>

#define SONDE_SURVIVOR_PARTS 4

/* A verdict needs this many followed objects of a site, born over this long a time. */
#define SONDE_LEAK_MIN_SAMPLES 8
#define SONDE_LEAK_MIN_SPAN_NS (10 * SONDE_SECOND)
/* The oldest of them must have lasted this long. */
#define SONDE_LEAK_MIN_AGE_NS (20 * SONDE_SECOND)
