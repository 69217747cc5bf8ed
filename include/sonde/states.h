/* states.h: what a thread can be doing.
 *
 * A wall sample whose label is the name of a state is a stretch: its thread was in that state from
 * the sample's time for as long as its weight. */
#pragma once

typedef enum {
    SONDE_STATE_RUNNING,
    SONDE_STATE_RUNNABLE, /* it would run, but the scheduler or the JVM holds it back */
    SONDE_STATE_BLOCKED,  /* on a monitor or a java.util.concurrent lock */
    SONDE_STATE_WAITING,
    SONDE_STATE_SLEEPING,
    SONDE_STATE_IO, /* asleep in a system call, below a native method */
    SONDE_N_STATES,
    SONDE_STATE_NONE = SONDE_N_STATES
} SondeState;

extern const char *const sonde_state_names[SONDE_N_STATES];

/* SONDE_STATE_NONE for any other text. */
SondeState sonde_state_find(const char *name);

/* The label of a wall sample that sums up many virtual threads, and so is no stretch. */
#define SONDE_PARKED_LABEL "parked"
