/* folding.h: samples added up by thread, stack and label. Zero it to start. */
#pragma once

#include <glib.h>

#include <sonde/index.h>
#include <sonde/model.h>

typedef struct {
    GArray *totals;
    SondeIndex index;
} SondeFolding;

bool sonde_folding_has(const SondeFolding *folding, const SondeSample *sample);
/* Returns whether that made a new sum. */
bool sonde_folding_add(SondeFolding *folding, SondeSample sample);
/* Puts them before the samples, as folded ones, and frees them. */
void sonde_folding_prepend(SondeFolding *folding, GArray *samples);
