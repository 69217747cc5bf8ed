/* statistics.h: how sure a difference between two sets of runs is. */
#pragma once

#include <stddef.h>

typedef struct {
    double before, after; /* means; NAN if any run's value is */
    double margin;        /* half the 95% interval of their difference; NAN with one run a side */
} SondeEstimate;

/* `values` holds the runs before and then those after. Welch's interval; a side with one run is
 * taken to spread as the other does. */
SondeEstimate sonde_estimate(const double *values, size_t n_before, size_t n_after);

/* The 97.5th percentile of Student's t. */
double sonde_t_quantile(double degrees);
