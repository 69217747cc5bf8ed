/* curve.h: how many threads were in each state, as a function of time that can be integrated over
 * any range in a few steps. */
#pragma once

#include <sonde/timeline.h>

typedef struct SondeCurve SondeCurve;

SondeCurve *sonde_curve_new(void);
void sonde_curve_free(SondeCurve *curve); /* accepts nullptr */

/* In any order, though that of time is quickest. */
void sonde_curve_add(SondeCurve *curve, int64_t time_ns, int64_t duration_ns, SondeState state);
void sonde_curve_add_all(SondeCurve *curve, const SondeCurve *others);

/* Call after adding and before reading. Returns the most threads that there were at once. */
int sonde_curve_finish(SondeCurve *curve);

void sonde_curve_mix(const SondeCurve *curve, SondeRange range, size_t n, SondeMix *mixes);
