#include "pauses.h"

#include <string.h>

#include "recorder.h"

#define MAX_PAUSES 256

static const SondeField fields[] = {
    {"begin", SONDE_FIELD_TIME},
    {"duration_ns", SONDE_FIELD_NUMBER}, /* unknown while it lasts */
};
static const SondeEventType type = {"pause", SONDE_KEEP_LATEST, fields, SONDE_COUNT(fields)};

static int64_t pauses[MAX_PAUSES][SONDE_COUNT(fields)];
static size_t n_pauses;

/* The two oldest become one, so the sum stays right. */
static void make_room(void)
{
    pauses[0][1] += pauses[1][1];
    memmove(pauses[1], pauses[2], (--n_pauses - 1) * sizeof pauses[0]);
}

void sonde_pauses_note(bool paused)
{
    if (paused) {
        if (n_pauses == MAX_PAUSES)
            make_room();
        pauses[n_pauses][0] = sonde_now_ns();
        pauses[n_pauses++][1] = SONDE_UNKNOWN;
    } else if (n_pauses) {
        pauses[n_pauses - 1][1] = sonde_now_ns() - pauses[n_pauses - 1][0];
    }
    for (size_t i = 0; i < n_pauses; i++)
        sonde_recorder_event(&type, pauses[i]);
}

void sonde_pauses_reset(bool paused)
{
    n_pauses = 0;
    sonde_pauses_note(paused);
}
