#include <sonde/states.h>

#include <string.h>

const char *const sonde_state_names[SONDE_N_STATES] = {"running", "runnable", "blocked",
                                                       "waiting", "sleeping", "io"};

SondeState sonde_state_find(const char *name)
{
    SondeState state = 0;
    while (state < SONDE_N_STATES && strcmp(name, sonde_state_names[state]) != 0)
        state++;
    return state;
}
