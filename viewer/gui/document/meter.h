/* meter.h: a worker thread's latest progress, for the main thread to read. */
#pragma once

#include <sonde/profile.h>

/* Work shows its progress once it has taken this long. */
#define SONDE_METER_DELAY_MS 200

/* A zeroed one is ready. */
typedef struct {
    GMutex lock;
    char stage[128];
    double fraction;
} SondeMeter;

SondeProgress sonde_meter_progress(SondeMeter *meter);

/* Returns the stage, to be freed; "" before the first report. An unknown fraction is negative. */
char *sonde_meter_read(SondeMeter *meter, double *fraction);
