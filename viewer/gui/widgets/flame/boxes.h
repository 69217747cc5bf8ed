/* boxes.h: a tree laid out as a flame graph, in a flat array that is quick to draw and search. */
#pragma once

#include <gio/gio.h>

#include <sonde/view.h>

typedef struct {
    const char *text, *signature;
    bool is_method;
} SondeBoxName;

/* A box is followed by its children in alphabetical order, each with all that is beneath it. */
typedef struct {
    uint64_t key; /* the same for the same path in another layout */
    int64_t start, weight;
    int64_t change; /* in a comparison */
    uint32_t name, parent;
    uint32_t end; /* the index after the last box beneath it */
    uint32_t depth : 24, kind : 8;
} SondeBox;

/* Box 0 stands for the whole. */
typedef struct {
    SondeTable *table;
    GArray *boxes, *names;
    SondeColumnType unit;
    int64_t total; /* what 100% is */
    bool is_comparison;
    unsigned kinds;   /* a bit for each SondeFrameKind that occurs */
    uint32_t hottest; /* the box with the most weight of its own, or change */
    char *search;     /* or nullptr */
    int64_t matched;  /* the weight of the stacks that the search finds */
    bool is_pruned;
} SondeBoxes;

/* A SondeFeedShape. It sorts the table, and keeps it for its texts. It leaves out what is under
 * boxes too thin to see. The query may have the "zoom-key" and "zoom-weight" of a box to lay out in
 * more detail, and a "highlight" to search for. */
void *sonde_boxes_new(SondeTable *table, const SondeQuery *query, GCancellable *cancel,
                      GError **error);
void sonde_boxes_free(void *data);

static inline const SondeBox *sonde_box(const SondeBoxes *boxes, uint32_t index)
{
    return &g_array_index(boxes->boxes, SondeBox, index);
}

static inline const SondeBoxName *sonde_box_name(const SondeBoxes *boxes, uint32_t index)
{
    return &g_array_index(boxes->names, SondeBoxName, sonde_box(boxes, index)->name);
}

/* These return 0 if there is none. */
uint32_t sonde_boxes_find(const SondeBoxes *boxes, uint64_t key);
uint32_t sonde_boxes_at(const SondeBoxes *boxes, unsigned depth, double position);
uint32_t sonde_boxes_heaviest_child(const SondeBoxes *boxes, uint32_t parent);
uint32_t sonde_boxes_sibling(const SondeBoxes *boxes, uint32_t index, bool next);

/* One flag for each name, to be freed. */
bool *sonde_boxes_match(const SondeBoxes *boxes, const char *search);
