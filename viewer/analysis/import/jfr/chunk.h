/* chunk.h: one chunk of a JFR file: its types, its constant pools and its events.
 *
 * A chunk describes its own types, so fields are found by name. Every read is bounded: damage sets
 * the cursor's `failed`, after which reads give zeros. */
#pragma once

#include <glib.h>

#include <sonde/index.h>

#define JFR_HEADER_BYTES 68
#define JFR_METADATA_EVENT 0
#define JFR_CHECKPOINT_EVENT 1

typedef struct {
    const uint8_t *at, *end;
    bool failed;
} JfrCursor;

typedef enum {
    JFR_UNREAD,
#define FIELD(id, name) JFR_##id,
#include "fields.def"
#undef FIELD
    JFR_N_SLOTS
} JfrSlot;

typedef enum {
    JFR_KIND_STRUCT,
    JFR_KIND_INTEGER,
    JFR_KIND_INT32,
    JFR_KIND_BYTE,
    JFR_KIND_FLOAT,
    JFR_KIND_DOUBLE,
    JFR_KIND_TEXT
} JfrKind;

typedef struct JfrType JfrType;

typedef struct {
    JfrType *type;
    uint64_t type_id;
    JfrSlot slot;
    bool pooled, array; /* a pooled value is a key in its type's constant pool */
} JfrField;

typedef struct {
    uint64_t key;
    uint64_t hash; /* of its bytes */
    uint32_t offset;
    uint32_t imported; /* the importer's */
} JfrConstant;

struct JfrType {
    const char *name;
    JfrKind kind;
    GArray *fields;
    const JfrField *slots[JFR_N_SLOTS];
    size_t n_varints;  /* if all its fields are that; or else 0 */
    GArray *constants; /* of JfrConstant; nullptr without any */
    SondeIndex pool;   /* a key to its place in `constants`, plus 1 */
    /* The importer's. */
    const struct JfrHandler *handler;
    size_t n_events;
};

typedef struct {
    const uint8_t *start, *end;
    unsigned major, minor;
    bool whole; /* the file has all of it */
    int64_t metadata_offset, start_ns, duration_ns, start_ticks, ticks_per_second;
    GPtrArray *types;
    SondeIndex type_places; /* id to its index in `types`, plus 1 */
    GStringChunk *names;
} JfrChunk;

/* A value is a number, a key, a double's bits, or the offset of a text, a struct or an array. */
typedef struct {
    const JfrType *type;
    int64_t values[JFR_N_SLOTS];
} JfrRecord;

/* Reads the header alone. False if there is none. */
bool jfr_chunk_open(JfrChunk *chunk, const uint8_t *start, const uint8_t *file_end);
/* Reads the types. False if they are missing or damaged. */
bool jfr_chunk_describe(JfrChunk *chunk);
void jfr_chunk_close(JfrChunk *chunk);

JfrType *jfr_type(const JfrChunk *chunk, uint64_t id);                  /* or nullptr */
const JfrType *jfr_type_named(const JfrChunk *chunk, const char *name); /* or nullptr */

static inline JfrConstant *jfr_constant(const JfrType *type, uint64_t key) /* or nullptr */
{
    uint32_t place = sonde_index_get(&type->pool, key);
    return place ? &g_array_index(type->constants, JfrConstant, place - 1) : nullptr;
}

/* Notes where a checkpoint event's constants are. */
void jfr_read_checkpoint(JfrChunk *chunk, JfrCursor *event);

static inline JfrCursor jfr_cursor_at(const JfrChunk *chunk, int64_t offset)
{
    return (JfrCursor){chunk->start + offset, chunk->end};
}

/* Seven bits a byte, and all eight of the ninth. */
static inline uint64_t jfr_varint(JfrCursor *cursor)
{
    uint64_t value = 0;

    for (int shift = 0; cursor->at < cursor->end; shift += 7) {
        uint64_t byte = *cursor->at++;
        if (byte < 0x80 || shift == 56)
            return value | byte << shift;
        value |= (byte & 0x7f) << shift;
    }
    cursor->failed = true;
    return 0;
}

/* Most of a recording is stack frames, so this passes them eight bytes at a time. */
static inline void jfr_skip_varints(JfrCursor *cursor, size_t n)
{
    while (n > 0 && cursor->end - cursor->at >= 9) {
        uint64_t word;
        memcpy(&word, cursor->at, sizeof word);

        uint64_t ends = ~GUINT64_FROM_LE(word) & UINT64_C(0x8080808080808080);
        size_t whole = (ends >> 7) * UINT64_C(0x0101010101010101) >> 56;
        for (; whole > n; whole--)
            ends ^= UINT64_C(1) << (63 - __builtin_clzll(ends));
        cursor->at += ends ? 8 - __builtin_clzll(ends) / 8 : 9;
        n -= ends ? whole : 1;
    }
    for (; n > 0 && !cursor->failed; n--)
        jfr_varint(cursor);
}

/* A number of items that take a byte or more each. */
size_t jfr_count(JfrCursor *cursor);

/* Steps `events` over one event. `event` gets its fields. */
static inline bool jfr_next_event(JfrCursor *events, uint64_t *type_id, JfrCursor *event)
{
    if (events->at == events->end)
        return false;

    *event = *events;
    uint64_t size = jfr_varint(event);
    *type_id = jfr_varint(event);
    events->failed =
        event->failed || size > (size_t)(events->end - events->at) || events->at + size < event->at;
    if (!events->failed)
        events->at = event->end = events->at + size;
    return !events->failed;
}

/* Appends a text that is written in place; `out` may be nullptr. Returns the key of one that is
 * pooled instead, or else SONDE_UNKNOWN. */
int64_t jfr_read_text(JfrCursor *cursor, GString *out);
bool jfr_read_record(const JfrChunk *chunk, const JfrType *type, JfrCursor *cursor,
                     JfrRecord *record);

/* SONDE_UNKNOWN if the type lacks the field. */
static inline int64_t jfr_number(const JfrRecord *record, JfrSlot slot)
{
    return record->type->slots[slot] ? record->values[slot] : SONDE_UNKNOWN;
}

double jfr_real(const JfrRecord *record, JfrSlot slot); /* NAN if there is none */
/* Reads a field that is a struct, in place or pooled. */
bool jfr_follow(const JfrChunk *chunk, const JfrRecord *record, JfrSlot slot, JfrRecord *out);
/* A text, or the name of what the field refers to; "" if there is none. To be freed. */
char *jfr_text(const JfrChunk *chunk, const JfrRecord *record, JfrSlot slot);
void jfr_append_text(const JfrChunk *chunk, const JfrRecord *record, JfrSlot slot, GString *text);
