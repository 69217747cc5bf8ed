/* load.h: how much CPU the process used and was denied, over time. Hold the profile's read lock. */
#pragma once

#include <sonde/profile.h>

typedef struct {
    SondeRange time;
    double value;
} SondeLevel;

/* Both return SondeLevel, oldest first; none if it was not recorded. */

/* `cpus` gets how many the JVM may use. */
GArray *sonde_cores_in_use(SondeProfile *profile, double *cpus);

/* The share of the scheduler's periods in which the cgroup ran out of its quota. */
GArray *sonde_throttling(SondeProfile *profile);
