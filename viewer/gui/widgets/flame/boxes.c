#include "widgets/flame/boxes.h"

#include <sonde/stacks.h>

#include "widgets/names.h"

/* Boxes are opened down to this fraction of the width on screen. */
enum {
    DETAIL = 8000
};

typedef struct {
    SondeBoxes *result;
    int name, signature, kind, weight, change; /* columns, or -1 */
    GHashTable *name_ids;                      /* from the addresses of a name's texts */
    uint32_t last;                             /* the box whose subtree is open */
    int64_t position, most_own;
    uint64_t zoom_key;
    int64_t zoom_weight;
} Builder;

static SondeBox *box_at(Builder *builder, uint32_t index)
{
    return &g_array_index(builder->result->boxes, SondeBox, index);
}

static const char *text_at(const SondeRow *row, int column)
{
    return column < 0 ? nullptr : row->cells[column].text;
}

static int64_t number_at(const SondeRow *row, int column)
{
    return column < 0 || row->cells[column].number == SONDE_UNKNOWN ? 0 : row->cells[column].number;
}

static SondeFrameKind parse_kind(const char *text)
{
    for (int kind = 0; text && kind < SONDE_N_FRAME_KINDS; kind++)
        if (*text == *sonde_frame_kinds[kind] && g_str_equal(text, sonde_frame_kinds[kind]))
            return kind;
    return text ? SONDE_FRAME_NOTE : SONDE_FRAME_JAVA;
}

typedef struct {
    SondeBoxName name;
    uint32_t id, hash;
} Known;

static guint hash_known(const void *known)
{
    const SondeBoxName *name = known;

    return ((uintptr_t)name->text + 31 * (uintptr_t)name->signature) >> 1;
}

static gboolean same_known(const void *a, const void *b)
{
    const SondeBoxName *first = a, *second = b;

    return first->text == second->text && first->signature == second->signature;
}

static const Known *intern(Builder *builder, const SondeRow *row, SondeFrameKind kind)
{
    const char *text = text_at(row, builder->name);
    SondeBoxName name = {text ? text : "?", text_at(row, builder->signature),
                         text && kind != SONDE_FRAME_NOTE};
    Known *known = g_hash_table_lookup(builder->name_ids, &name);

    if (!known) {
        known = g_new(Known, 1);
        *known =
            (Known){name, builder->result->names->len,
                    g_str_hash(name.text) * 31 + (name.signature ? g_str_hash(name.signature) : 0)};
        g_array_append_val(builder->result->names, name);
        g_hash_table_add(builder->name_ids, known);
    }
    return known;
}

/* The size of the open box's change that its children do not explain. */
static int64_t own_change(Builder *builder)
{
    int64_t change = box_at(builder, builder->last)->change;

    for (uint32_t i = builder->last + 1; i < builder->result->boxes->len;
         i = box_at(builder, i)->end)
        change = sonde_sum(change, -box_at(builder, i)->change);
    return ABS(change);
}

/* Ends the open subtrees that are deeper than `depth`. */
static void close_to(Builder *builder, unsigned depth)
{
    for (SondeBox *box; (box = box_at(builder, builder->last))->depth > depth;
         builder->last = box->parent) {
        int64_t end = sonde_sum(box->start, box->weight);

        int64_t own = builder->change < 0 ? end - builder->position : own_change(builder);
        if (own > builder->most_own) {
            builder->most_own = own;
            builder->result->hottest = builder->last;
        }
        box->end = builder->result->boxes->len;
        builder->position = end;
    }
}

static void add_box(Builder *builder, const SondeRow *row, unsigned depth)
{
    close_to(builder, depth - 1);

    SondeFrameKind kind = parse_kind(text_at(row, builder->kind));
    const Known *name = intern(builder, row, kind);
    SondeBox box = {
        .key =
            (box_at(builder, builder->last)->key + name->hash + 1) * UINT64_C(0x9e3779b97f4a7c15),
        .start = builder->position,
        .weight = MAX(number_at(row, builder->weight), 0),
        .change = number_at(row, builder->change),
        .name = name->id,
        .parent = builder->last,
        .depth = depth,
        .kind = kind,
    };

    box.key ^= box.key >> 29;
    if (depth == 1)
        box_at(builder, 0)->change = sonde_sum(box_at(builder, 0)->change, box.change);
    builder->result->kinds |= 1u << kind;
    builder->last = builder->result->boxes->len;
    g_array_append_val(builder->result->boxes, box);
}

/* A comparison is drawn by the later side of its weight. */
static void choose_columns(Builder *builder, SondeTable *table)
{
    const SondeColumn *columns = sonde_table_columns(table, nullptr);

    builder->name = sonde_column_of_type(table, SONDE_COLUMN_METHOD);
    builder->signature = sonde_table_find_column(table, "signature");
    builder->kind = sonde_table_find_column(table, "kind");
    builder->change = sonde_column_of_change(table);
    builder->weight = builder->change < 0 ? sonde_table_weight_column(table) : builder->change - 1;
    builder->result->is_comparison = builder->change >= 0;
    builder->result->unit =
        builder->weight < 0 ? SONDE_COLUMN_COUNT : columns[builder->weight].type;
}

static bool is_cancelled(size_t step, GCancellable *cancel, GError **error)
{
    return step % 1024 == 0 && g_cancellable_set_error_if_cancelled(cancel, error);
}

/* This goes through the whole tree, so that the share is exact however thin the matches are. */
static bool measure_matches(Builder *builder, GCancellable *cancel, GError **error)
{
    SondeBoxes *result = builder->result;
    size_t step = 0, match_depth = SIZE_MAX;

    for (SondeWalk walk = {.forget = true}; sonde_table_walk(result->table, &walk);) {
        if (is_cancelled(step++, cancel, error))
            return false;
        if (walk.depth > match_depth)
            continue;
        match_depth = SIZE_MAX;
        if (sonde_name_match(text_at(walk.row, builder->name), result->search)) {
            match_depth = walk.depth;
            result->matched = sonde_sum(result->matched, number_at(walk.row, builder->weight));
        }
    }
    return true;
}

static bool add_boxes(Builder *builder, GCancellable *cancel, GError **error)
{
    SondeBoxes *result = builder->result;
    int64_t whole = 0;
    unsigned depth = 1, zoom_depth = UINT_MAX;

    for (unsigned i = 0; i < sonde_table_count(result->table, nullptr); i++)
        whole = sonde_sum(whole,
                          number_at(sonde_table_row(result->table, nullptr, i), builder->weight));

    /* The way to the zoomed box is no thinner than that box. */
    int64_t least = MIN(whole / DETAIL, builder->zoom_key ? builder->zoom_weight / 2 : INT64_MAX);
    for (SondeRow *row = sonde_table_row(result->table, nullptr, 0); row;) {
        if (is_cancelled(result->boxes->len, cancel, error))
            return false;
        add_box(builder, row, depth);

        const SondeBox *box = box_at(builder, builder->last);
        if (depth <= zoom_depth)
            zoom_depth = box->key == builder->zoom_key ? depth : UINT_MAX;
        bool opens = box->weight > (zoom_depth <= depth ? builder->zoom_weight / DETAIL : least);
        SondeRow *next = opens ? sonde_table_row(result->table, row, 0) : nullptr;

        result->is_pruned |= !opens && box->weight && sonde_table_has_children(result->table, row);
        depth += next != nullptr;
        for (; !next && row; row = row->parent) {
            next = sonde_table_row(result->table, row->parent, row->index + 1);
            depth -= next == nullptr;
        }
        row = next;
    }
    close_to(builder, 0);
    return true;
}

static uint64_t number_in(const SondeQuery *query, const char *name)
{
    const char *text = sonde_query_get(query, name);

    return text ? g_ascii_strtoull(text, nullptr, 10) : 0;
}

void *sonde_boxes_new(SondeTable *table, const SondeQuery *query, GCancellable *cancel,
                      GError **error)
{
    SondeBoxes *result = g_new0(SondeBoxes, 1);
    g_autoptr(GHashTable) name_ids = g_hash_table_new_full(hash_known, same_known, g_free, nullptr);
    Builder builder = {result, .name_ids = name_ids, .zoom_key = number_in(query, "zoom-key"),
                       .zoom_weight = number_in(query, "zoom-weight")};

    result->table = sonde_table_ref(table);
    result->boxes = g_array_new(FALSE, TRUE, sizeof(SondeBox));
    result->names = g_array_new(FALSE, FALSE, sizeof(SondeBoxName));
    g_array_append_vals(result->boxes, &(SondeBox){.kind = SONDE_FRAME_NOTE}, 1);
    g_array_append_vals(result->names, &(SondeBoxName){"All"}, 1);
    choose_columns(&builder, table);
    result->search = g_strdup(sonde_query_get(query, "highlight"));

    bool is_measured = !result->search || measure_matches(&builder, cancel, error);
    if (builder.name >= 0)
        sonde_table_sort(table, builder.name, false);
    if (!is_measured || !add_boxes(&builder, cancel, error)) {
        sonde_boxes_free(result);
        return nullptr;
    }
    box_at(&builder, 0)->weight = builder.position;
    box_at(&builder, 0)->end = result->boxes->len;
    result->total =
        MAX(builder.weight < 0 ? 0 : sonde_table_total(table, builder.weight), builder.position);
    return result;
}

void sonde_boxes_free(void *data)
{
    SondeBoxes *boxes = data;

    sonde_table_unref(boxes->table);
    g_array_unref(boxes->boxes);
    g_array_unref(boxes->names);
    g_free(boxes->search);
    g_free(boxes);
}

uint32_t sonde_boxes_find(const SondeBoxes *boxes, uint64_t key)
{
    for (uint32_t i = 1; key && i < boxes->boxes->len; i++)
        if (sonde_box(boxes, i)->key == key)
            return i;
    return 0;
}

uint32_t sonde_boxes_at(const SondeBoxes *boxes, unsigned depth, double position)
{
    for (uint32_t i = 1; i < boxes->boxes->len;) {
        const SondeBox *box = sonde_box(boxes, i);

        if (position < box->start)
            break;
        if (position - box->start >= box->weight)
            i = box->end;
        else if (box->depth == depth)
            return i;
        else
            i++;
    }
    return 0;
}

uint32_t sonde_boxes_heaviest_child(const SondeBoxes *boxes, uint32_t parent)
{
    uint32_t best = 0;

    for (uint32_t i = parent + 1; i < sonde_box(boxes, parent)->end; i = sonde_box(boxes, i)->end)
        if (!best || sonde_box(boxes, i)->weight > sonde_box(boxes, best)->weight)
            best = i;
    return best;
}

uint32_t sonde_boxes_sibling(const SondeBoxes *boxes, uint32_t index, bool next)
{
    uint32_t parent = sonde_box(boxes, index)->parent, before = 0;

    for (uint32_t i = parent + 1; i < sonde_box(boxes, parent)->end; i = sonde_box(boxes, i)->end) {
        if (next ? before == index : i == index)
            return next ? i : before;
        before = i;
    }
    return 0;
}

bool *sonde_boxes_match(const SondeBoxes *boxes, const char *search)
{
    bool *matches = g_new0(bool, boxes->names->len);

    for (unsigned i = 1; i < boxes->names->len; i++)
        matches[i] = sonde_name_match(g_array_index(boxes->names, SondeBoxName, i).text, search);
    return matches;
}
