/* rows.h: tables whose rows are objects. */
#pragma once

#include "common.h"
#include "links.h"

enum {
    SONDE_OBJECT_LABEL,
    SONDE_OBJECT_CLASS,
    SONDE_OBJECT_FIELD,
    SONDE_OBJECT_VALUE,
    SONDE_OBJECT_SHALLOW,
    SONDE_OBJECT_RETAINED,
    SONDE_OBJECT_ID,
    SONDE_OBJECT_ROOT,
    SONDE_OBJECT_SCOPE,
    /* Only if the snapshot followed allocations. */
    SONDE_OBJECT_SITE,
    SONDE_OBJECT_AGE,
    SONDE_OBJECT_COLLECTIONS,
    SONDE_OBJECT_STACK,
    SONDE_OBJECT_N_COLUMNS
};

/* It lives as long as its table, and is its expander's data. */
typedef struct {
    SondeTable *table;
    const SondeHeap *heap;
    SondeReader reader;
    SondePlaces scope;
    /* No more siblings are made at once. With `pages`, the rest go under a row of their own. */
    uint32_t breadth;
    bool pages;
    size_t depth;        /* for trees that have no end; 0 for no limit */
    bool names_holders;  /* a row's field is its own, and leads to its parent */
    uint64_t *selection; /* freed with the table; may be nullptr */
} SondeObjectTable;

/* The window sets the option "page" to a number of rows. `expander` may be nullptr for a list. */
SondeObjectTable *sonde_object_table_new(const char *name, const SondeHeapView *view,
                                         SondeExpander expander);

/* `field` is taken, and may be nullptr. */
SondeRow *sonde_object_table_add(SondeObjectTable *objects, SondeRow *parent, uint32_t place,
                                 char *field);

/* Writes a row's other texts as one line for people. */
void sonde_object_table_label(SondeObjectTable *objects, SondeRow *row);

/* A row's tag tells its expander what to list, and how much of that to skip. */
static inline uint64_t sonde_object_tag(uint32_t subject, uint32_t skipped)
{
    return (uint64_t)skipped << 32 | subject;
}

/* Adds the row that stands for the rest of a list, if the table has pages. */
void sonde_object_table_add_rest(SondeObjectTable *objects, SondeRow *parent, uint64_t tag,
                                 int64_t n_left);

typedef struct {
    uint64_t bytes;
    uint32_t place;
} SondeRanked;

/* Keeps the heaviest of the places that it is offered. */
typedef struct {
    const SondeHeap *heap;
    GArray *kept;
    uint64_t most;
    SondeRanked lightest_kept;
    uint64_t n; /* that were offered */
} SondeRanking;

SondeRanking sonde_ranking(const SondeObjectTable *objects, uint64_t tag);
void sonde_ranking_offer(SondeRanking *ranking, uint32_t place);

/* Calls `add` for the rows that the tag asks for, heaviest first, and frees the ranking. */
void sonde_ranking_list(SondeRanking *ranking, SondeObjectTable *objects, SondeRow *parent,
                        uint64_t tag,
                        void (*add)(SondeObjectTable *, SondeRow *parent, uint32_t place,
                                    uint32_t subject));
