/* hprof.h: reads the records of the JVM's heap dump format, for the agent and the viewer alike.
 *
 * A cursor reads with pread(), so the dump never counts as resident memory, a file that shrinks is
 * an error and not a SIGBUS, and any number of cursors share one descriptor. */
#pragma once

#include <endian.h>
#include <errno.h>
#include <string.h>

#include <sonde/base.h>

/* The types of fields and array elements, by HPROF's numbers. */
typedef enum {
    SONDE_JAVA_OBJECT = 2,
    SONDE_JAVA_BOOLEAN = 4,
    SONDE_JAVA_CHAR,
    SONDE_JAVA_FLOAT,
    SONDE_JAVA_DOUBLE,
    SONDE_JAVA_BYTE,
    SONDE_JAVA_SHORT,
    SONDE_JAVA_INT,
    SONDE_JAVA_LONG,
    SONDE_N_JAVA_TYPES
} SondeJavaType;

/* Returns 0 for a number that is not a type. */
static inline unsigned sonde_java_width(unsigned type, unsigned reference_bytes)
{
    if (type == SONDE_JAVA_OBJECT)
        return reference_bytes;
    return type >= SONDE_JAVA_BOOLEAN && type <= SONDE_JAVA_LONG ? 1u << (type & 3) : 0;
}

/* "int"; nullptr for what is not primitive. */
const char *sonde_java_type_name(unsigned type);

/* The element type of a class named as in Java, "int[]"; 0 if it is not an array. */
unsigned sonde_java_element_type(const char *class_name);

/* Top-level records. Those from 0x70 are ours, and occur only in an expanded memory snapshot. */
enum {
    SONDE_HPROF_TEXT = 0x01,
    SONDE_HPROF_LOAD_CLASS = 0x02,
    SONDE_HPROF_FRAME = 0x04,
    SONDE_HPROF_TRACE = 0x05,
    SONDE_HPROF_LAST_PLAIN = 0x0e,
    SONDE_HPROF_DUMP = 0x0c,
    SONDE_HPROF_SEGMENT = 0x1c,
    SONDE_HPROF_DUMP_END = 0x2c,
    SONDE_HPROF_LAYOUT = 0x70,       /* the members of SondeLayout, a u4 each */
    SONDE_HPROF_LONG_SEGMENT = 0x71, /* a u8 length follows the header */
};

/* Records within a dump. A root's tag is also its kind. */
enum {
    SONDE_ROOT_JNI_GLOBAL = 0x01,
    SONDE_ROOT_JNI_LOCAL = 0x02,
    SONDE_ROOT_JAVA_LOCAL = 0x03,
    SONDE_ROOT_NATIVE_STACK = 0x04,
    SONDE_ROOT_SYSTEM_CLASS = 0x05,
    SONDE_ROOT_THREAD_BLOCK = 0x06,
    SONDE_ROOT_MONITOR = 0x07,
    SONDE_ROOT_THREAD = 0x08,
    SONDE_ROOT_UNKNOWN = 0xff,
    SONDE_HPROF_CLASS = 0x20,
    SONDE_HPROF_INSTANCE = 0x21,
    SONDE_HPROF_OBJECT_ARRAY = 0x22,
    SONDE_HPROF_PRIMITIVE_ARRAY = 0x23,
    /* An instance with its size in words for a trace, and unnamed references after its fields. */
    SONDE_HPROF_SIZED_INSTANCE = 0x70,
    SONDE_HPROF_HASHED_ARRAY = 0x71, /* a primitive array with a u8 hash for its elements */
    SONDE_HPROF_CLASS_SIZES = 0x72,  /* id, u4 bytes of an instance, u4 bytes of the class object */
    SONDE_HPROF_ALLOCATION = 0x73,   /* id, u4 trace, u4 collections survived, u8 age_ns */
    SONDE_HPROF_EMPTY_ARRAY = 0xc3,  /* Android: a primitive array without its elements */
};

/* How the JVM laid objects out. */
typedef struct {
    uint32_t header_bytes, reference_bytes, alignment;
    uint32_t array_base; /* the offset of a byte[]'s elements; wider ones are aligned from it */
    uint32_t redacted;   /* 1 if primitive values were replaced by zeros */
} SondeLayout;

static inline uint64_t sonde_align_up(uint64_t bytes, uint64_t power_of_two)
{
    return (bytes + power_of_two - 1) & -power_of_two;
}

static inline uint64_t sonde_array_bytes(const SondeLayout *layout, unsigned type, uint64_t length)
{
    /* Wide elements start at a multiple of 8, which the rounding covers. */
    return sonde_align_up(layout->array_base +
                              length * sonde_java_width(type, layout->reference_bytes),
                          layout->alignment);
}

/* A parked virtual thread's frames follow the fields of its StackChunk, and then a bitmap. */
static inline uint64_t sonde_stack_chunk_bytes(const SondeLayout *layout, uint64_t fields_bytes,
                                               uint64_t stack_words)
{
    uint64_t bits = stack_words * 8 / (layout->reference_bytes == 8 ? 8 : 4);

    return sonde_align_up(fields_bytes + stack_words * 8 + sonde_align_up(bits, 64) / 8,
                          layout->alignment);
}

typedef struct {
    const uint8_t *at, *end;
    uint64_t end_offset;
    uint8_t *buffer;
    size_t capacity, next_read;
    int fd;
    unsigned id_size;
} SondeHprofCursor;

/* Reads the file's header. Returns 0, or -EBADMSG and a message. */
int sonde_hprof_header(int fd, unsigned *id_size, uint64_t *first_record, int64_t *epoch_ms,
                       SondeError *error);
bool sonde_hprof_recognises(const uint8_t *head, size_t size);

SondeHprofCursor sonde_hprof_cursor(int fd, unsigned id_size, uint64_t offset);
void sonde_hprof_cursor_clear(SondeHprofCursor *cursor);
void sonde_hprof_seek(SondeHprofCursor *cursor, uint64_t offset);
const uint8_t *sonde_hprof_refill(SondeHprofCursor *cursor, size_t size);

/* No instance, class or name is longer than this. */
#define SONDE_HPROF_MAX_PEEK (16u << 20)

static inline uint64_t sonde_hprof_tell(const SondeHprofCursor *cursor)
{
    return cursor->end_offset - (cursor->end - cursor->at);
}

/* The next bytes, which last until the next peek; nullptr if the file does not have them. */
static inline const uint8_t *sonde_hprof_peek(SondeHprofCursor *cursor, size_t size)
{
    return (size_t)(cursor->end - cursor->at) >= size ? cursor->at
                                                      : sonde_hprof_refill(cursor, size);
}

static inline void sonde_hprof_skip(SondeHprofCursor *cursor, uint64_t size)
{
    if ((uint64_t)(cursor->end - cursor->at) >= size)
        cursor->at += size;
    else
        sonde_hprof_seek(cursor, sonde_hprof_tell(cursor) + size);
}

static inline uint32_t sonde_hprof_u4(const uint8_t *at)
{
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return be32toh(value);
}

/* An id or a value, of 1, 2, 4 or 8 bytes. */
static inline uint64_t sonde_hprof_number(const uint8_t *at, unsigned width)
{
    if (width == 8) {
        uint64_t value;
        memcpy(&value, at, sizeof value);
        return be64toh(value);
    }
    return width == 4 ? sonde_hprof_u4(at) : width == 2 ? (unsigned)at[0] << 8 | at[1] : at[0];
}

/* Turns elements from big-endian to little-endian, or back. */
void sonde_hprof_swap(uint8_t *to, const uint8_t *from, size_t size, unsigned width);

typedef enum {
    SONDE_RECORD_OTHER,
    SONDE_RECORD_ROOT,
    /* The rest are objects. */
    SONDE_RECORD_CLASS,
    SONDE_RECORD_INSTANCE,
    SONDE_RECORD_ARRAY,
} SondeRecordKind;

typedef struct {
    SondeRecordKind kind;
    uint8_t tag;
    uint8_t element_type;
    uint32_t length;        /* of an array */
    uint32_t size_words;    /* of a sized instance; otherwise 0 */
    uint32_t thread, frame; /* of a root; a thread's own root has its trace for a frame */
    uint64_t id, class_id;
    uint64_t body_bytes;
} SondeHprofRecord;

/* The part of sonde_hprof_next() that is rare. */
int sonde_hprof_next_rare(SondeHprofCursor *cursor, SondeHprofRecord *record);

/* Reads the head of the dump's next record, which must end by `limit`, and stops at its body.
 * Returns 0, -ENODATA if it runs past the limit, or -EBADMSG. */
static inline int sonde_hprof_next(SondeHprofCursor *cursor, uint64_t limit,
                                   SondeHprofRecord *record)
{
    const unsigned id = cursor->id_size;
    const uint8_t *at = cursor->at;
    uint8_t tag = cursor->end - at >= 25 ? at[0] : 0;

    if (tag == SONDE_HPROF_INSTANCE) {
        *record = (SondeHprofRecord){.kind = SONDE_RECORD_INSTANCE,
                                     .tag = tag,
                                     .id = sonde_hprof_number(at + 1, id),
                                     .class_id = sonde_hprof_number(at + 5 + id, id),
                                     .body_bytes = sonde_hprof_u4(at + 5 + 2 * id)};
        cursor->at += 9 + 2 * id;
    } else if (tag == SONDE_HPROF_PRIMITIVE_ARRAY && sonde_java_width(at[9 + id], 0)) {
        uint32_t length = sonde_hprof_u4(at + 5 + id);
        *record = (SondeHprofRecord){.kind = SONDE_RECORD_ARRAY,
                                     .tag = tag,
                                     .element_type = at[9 + id],
                                     .length = length,
                                     .id = sonde_hprof_number(at + 1, id),
                                     .body_bytes = (uint64_t)length << (at[9 + id] & 3)};
        cursor->at += 10 + id;
    } else {
        int err = sonde_hprof_next_rare(cursor, record);
        if (err)
            return err;
    }
    return sonde_hprof_tell(cursor) + record->body_bytes <= limit ? 0 : -ENODATA;
}

/* The body of a class record, which sonde_hprof_next() has checked. */
typedef struct {
    uint64_t super, loader, signers, protection_domain;
    unsigned n_statics, n_fields;
    const uint8_t *statics, *fields;
    unsigned id_size;
} SondeHprofClass;

typedef struct {
    uint64_t name; /* the id of a text */
    uint8_t type;
    uint64_t value;
} SondeHprofField;

SondeHprofClass sonde_hprof_class(const uint8_t *body, unsigned id_size);
/* Each gives the next one; call them n_statics and n_fields times. */
SondeHprofField sonde_hprof_class_static(SondeHprofClass *class);
SondeHprofField sonde_hprof_class_field(SondeHprofClass *class);

/* The top-level records that name things: texts, classes, frames and traces. */
typedef struct SondeHprofNames SondeHprofNames;

typedef struct {
    const char *class_name; /* as the dump has it: "java/lang/Thread" */
    const char *method, *signature, *file;
    int32_t line; /* 0 or less if unknown */
} SondeHprofFrame;

SondeHprofNames *sonde_hprof_names_new(unsigned id_size);
void sonde_hprof_names_free(SondeHprofNames *names); /* accepts nullptr */
bool sonde_hprof_is_name(uint8_t tag);
/* Makes room for that many texts, with bodies of that size in all, so that adding them is fast. */
void sonde_hprof_names_expect(SondeHprofNames *names, size_t n_texts, size_t bytes);
/* Returns 0, -EBADMSG if the record is too short for its kind, or -ENOMEM. */
int sonde_hprof_names_add(SondeHprofNames *names, uint8_t tag, const uint8_t *body, size_t size);

/* Texts are valid UTF-8, last until the next add, and are "" if the dump lacks them. */
const char *sonde_hprof_text(const SondeHprofNames *names, uint64_t id);
const char *sonde_hprof_class_name(const SondeHprofNames *names, uint64_t class_id);
/* Frame 0 is the top of the stack. */
size_t sonde_hprof_trace_depth(const SondeHprofNames *names, uint32_t trace);
SondeHprofFrame sonde_hprof_trace_frame(const SondeHprofNames *names, uint32_t trace, size_t depth);
