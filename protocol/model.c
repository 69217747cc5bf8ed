#include <sonde/model.h>

#include <string.h>

const SondeMeasureInfo sonde_measures[SONDE_N_MEASURES] = {
#define MEASURE(id, name, title, unit, count, mode) {name, title, SONDE_UNIT_##unit, count, mode},
#include <sonde/measures.def>
#undef MEASURE
};

int sonde_measure_find(const char *name)
{
    for (int i = 0; i < SONDE_N_MEASURES; i++)
        if (strcmp(sonde_measures[i].name, name) == 0)
            return i;
    return -1;
}
