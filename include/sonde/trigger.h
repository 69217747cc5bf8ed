/* trigger.h: the value of a `trigger` option: EVENT[:LEVEL][:KIND]. */
#pragma once

#include <sonde/base.h>

typedef enum {
    SONDE_TRIGGER_NONE, /* removes the others */
    SONDE_TRIGGER_EXIT,
    SONDE_TRIGGER_OOM,
    SONDE_TRIGGER_HEAP,
    SONDE_TRIGGER_CPU,
    SONDE_TRIGGER_EVERY,
    SONDE_N_TRIGGER_EVENTS
} SondeTriggerEvent;

typedef struct {
    SondeTriggerEvent event;
    int64_t level;    /* a percentage, or the nanoseconds of a period */
    const char *name; /* of the event; static */
    const char *kind; /* of snapshot; static */
} SondeTrigger;

bool sonde_trigger_parse(const char *text, SondeTrigger *trigger);
