/* copier.h: moves entries from one dictionary into another, with all that they refer to. */
#pragma once

#include <glib.h>

#include <sonde/dictionary.h>

typedef struct SondeCopier SondeCopier;

SondeCopier *sonde_copier_new(const SondeDictionary *from, SondeDictionary *to);
void sonde_copier_free(SondeCopier *copier);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeCopier, sonde_copier_free)

/* Returns the entry's id in the other dictionary. A number or a time stays as it is. */
int64_t sonde_copier_copy(SondeCopier *copier, SondeFieldType type, int64_t value);

/* From now on it adds only that many more stack nodes and threads. Then a stack keeps the callers
 * that are there and ends in "[too many stacks]", and a thread is "[too many threads]". */
void sonde_copier_limit(SondeCopier *copier, size_t stacks, size_t threads);

/* The stack of only "[too many stacks]". */
uint32_t sonde_copier_no_stack(SondeCopier *copier);
bool sonde_copier_was_limited(const SondeCopier *copier);
