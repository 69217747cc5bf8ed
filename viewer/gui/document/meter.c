#include "document/meter.h"

static void report(void *data, const char *stage, uint64_t done, uint64_t total)
{
    SondeMeter *meter = data;

    g_mutex_lock(&meter->lock);
    g_strlcpy(meter->stage, stage ? stage : "", sizeof meter->stage);
    meter->fraction = total ? MIN((double)done / total, 1) : -1;
    g_mutex_unlock(&meter->lock);
}

SondeProgress sonde_meter_progress(SondeMeter *meter)
{
    return (SondeProgress){report, meter};
}

char *sonde_meter_read(SondeMeter *meter, double *fraction)
{
    g_mutex_lock(&meter->lock);
    *fraction = meter->stage[0] ? meter->fraction : -1;
    char *stage = g_utf8_make_valid(meter->stage, -1);
    g_mutex_unlock(&meter->lock);
    return stage;
}
