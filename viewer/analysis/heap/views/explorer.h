/* explorer.h: rows that open into what an object refers to, or what refers to it. */
#pragma once

#include "rows.h"

/* Adds an object that opens into its fields or contents. `field` is taken, and may be nullptr. */
void sonde_explorer_add(SondeObjectTable *objects, SondeRow *parent, SondeObject object,
                        char *field);

/* The expander of such rows. */
void sonde_explorer_expand(SondeTable *table, SondeRow *row, void *data);

/* References form cycles. Unless a user opens the rows one by one, or has chosen a depth, this
 * ends the tree. */
void sonde_explorer_limit_depth(SondeObjectTable *objects, size_t depth);
