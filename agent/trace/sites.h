/* sites.h: the numbers that probes carry. A site is a method, or one of its lines.
 *
 * Sites last for good, since code that is running keeps its probes. A method that is instrumented
 * again in the same way gets the same number. */
#pragma once

#include <stdatomic.h>

#include <sonde/base.h>

#define SONDE_MAX_SITES (1 << 20)

enum {
    SONDE_SITE_ROOT,
    /* For calibration, and never reported. */
    SONDE_SITE_ALWAYS_TIMED,
    SONDE_SITE_NEVER_TIMED,
    SONDE_SITE_NEVER_TIMED_LINES,
    SONDE_FIRST_SITE = SONDE_SITE_NEVER_TIMED_LINES + 3
};

/* Classes have their internal names: "java/util/Map". */
typedef struct {
    const char *class_name, *name, *descriptor;
    const char *file;     /* or "" */
    const char *delegate; /* the class whose constructor a constructor calls first, or "" */
} SondeSiteNames;

typedef struct {
    const SondeSiteNames *names;
    uint16_t line;    /* 0 for a method */
    uint16_t nth;     /* how far after its method's site it is */
    uint16_t n_lines; /* of a method */

    /* A site is timed by the clock until it proves hot and short. Any thread updates these. */
    atomic_bool is_hot;
    _Atomic uint32_t recent_calls;
    _Atomic int64_t recent_ns;

    /* For the agent's thread. */
    uint32_t frame;     /* the recorder's, once it is needed */
    uint32_t announced; /* the round in which a method's unvisited lines were last reported */
} SondeSite;

extern SondeSite *sonde_sites;

/* Call before the rest; later calls do nothing. */
int sonde_sites_open(void);

/* Returns the method's site, which those of its lines follow, or 0 if there is no room. Copies the
 * names. Any thread. */
uint32_t sonde_sites_add(const SondeSiteNames *names, const uint16_t *lines, size_t n_lines);

/* One more than the highest site. */
uint32_t sonde_sites_limit(void);

/* These give ids of the recorder's dictionary, and are for the agent's thread. */
uint32_t sonde_site_method(const SondeSiteNames *names);
uint32_t sonde_site_frame(uint32_t site);
