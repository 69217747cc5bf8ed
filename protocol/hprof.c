#include <sonde/hprof.h>

#include <stdlib.h>
#include <unistd.h>

/* Reads start small after a jump and double while they are in sequence, up to what stays in the
 * second-level cache. */
#define FIRST_READ 2048
#define LONGEST_READ (256u << 10)

#define MAGIC "JAVA PROFILE 1.0"

const char *sonde_java_type_name(unsigned type)
{
    static const char *const names[] = {"boolean", "char",  "float", "double",
                                        "byte",    "short", "int",   "long"};

    return sonde_java_width(type, 0) ? names[type - SONDE_JAVA_BOOLEAN] : nullptr;
}

unsigned sonde_java_element_type(const char *class_name)
{
    size_t length = strlen(class_name);
    if (length < 3 || strcmp(class_name + length - 2, "[]") != 0)
        return 0;

    for (unsigned type = SONDE_JAVA_BOOLEAN; type <= SONDE_JAVA_LONG; type++) {
        const char *name = sonde_java_type_name(type);
        if (strlen(name) == length - 2 && !strncmp(name, class_name, length - 2))
            return type;
    }
    return SONDE_JAVA_OBJECT;
}

bool sonde_hprof_recognises(const uint8_t *head, size_t size)
{
    return size >= strlen(MAGIC) && !memcmp(head, MAGIC, strlen(MAGIC));
}

int sonde_hprof_header(int fd, unsigned *id_size, uint64_t *first_record, int64_t *epoch_ms,
                       SondeError *error)
{
    uint8_t head[40];
    ssize_t size = pread(fd, head, sizeof head, 0);
    if (size < 0)
        return sonde_fail(error, -EBADMSG, "It cannot be read: %s.", strerror(errno));
    if (!sonde_hprof_recognises(head, size))
        return sonde_fail(error, -EBADMSG, "It is not an HPROF heap dump.");

    const uint8_t *end = memchr(head, 0, size);
    if (!end || end + 13 > head + size)
        return sonde_fail(error, -EBADMSG, "It ends within its header. Take the dump again.");

    uint32_t width = sonde_hprof_u4(end + 1);
    if (width != 4 && width != 8)
        return sonde_fail(error, -EBADMSG,
                          "It is damaged: the id size at offset %d is %u, not 4 or 8.",
                          (int)(end + 1 - head), width);
    *id_size = width;
    *epoch_ms = (int64_t)sonde_hprof_number(end + 5, 8);
    *first_record = end + 13 - head;
    return 0;
}

SondeHprofCursor sonde_hprof_cursor(int fd, unsigned id_size, uint64_t offset)
{
    /* Never nullptr, so that peeking at no bytes succeeds. */
    static const uint8_t nothing[1];

    return (SondeHprofCursor){.at = nothing,
                              .end = nothing,
                              .end_offset = offset,
                              .next_read = FIRST_READ,
                              .fd = fd,
                              .id_size = id_size};
}

void sonde_hprof_cursor_clear(SondeHprofCursor *cursor)
{
    free(cursor->buffer);
    *cursor = sonde_hprof_cursor(cursor->fd, cursor->id_size, sonde_hprof_tell(cursor));
}

void sonde_hprof_seek(SondeHprofCursor *cursor, uint64_t offset)
{
    size_t held = cursor->buffer ? cursor->end - cursor->buffer : 0;

    if (offset <= cursor->end_offset && cursor->end_offset - offset <= held) {
        cursor->at = cursor->end - (cursor->end_offset - offset);
        return;
    }
    if (offset - cursor->end_offset > FIRST_READ)
        cursor->next_read = FIRST_READ;
    if (cursor->buffer)
        cursor->at = cursor->end = cursor->buffer;
    cursor->end_offset = offset;
}

const uint8_t *sonde_hprof_refill(SondeHprofCursor *cursor, size_t size)
{
    if (size > SONDE_HPROF_MAX_PEEK)
        return nullptr;

    size_t held = cursor->end - cursor->at;
    size_t wanted = size + cursor->next_read;
    if (wanted > cursor->capacity) {
        uint8_t *buffer = malloc(wanted + wanted / 2);
        if (!buffer)
            return nullptr;
        memcpy(buffer, cursor->at, held);
        free(cursor->buffer);
        cursor->buffer = buffer;
        cursor->capacity = wanted + wanted / 2;
    } else {
        memmove(cursor->buffer, cursor->at, held);
    }
    while (held < size) {
        ssize_t n =
            pread(cursor->fd, cursor->buffer + held, wanted - held, (off_t)cursor->end_offset);
        if (n < 0 && errno == EINTR)
            continue;
        if (n <= 0)
            break;
        held += n;
        cursor->end_offset += n;
    }
    cursor->at = cursor->buffer;
    cursor->end = cursor->buffer + held;
    if (cursor->next_read < LONGEST_READ)
        cursor->next_read *= 2;
    return held >= size ? cursor->at : nullptr;
}

void sonde_hprof_swap(uint8_t *to, const uint8_t *from, size_t size, unsigned width)
{
    if (width == 1) {
        memcpy(to, from, size);
        return;
    }
    for (size_t i = 0; i < size; i += width) {
        uint64_t value = htole64(sonde_hprof_number(from + i, width));
        if (width == 8)
            memcpy(to + i, &value, 8);
        else if (width == 4)
            memcpy(to + i, &value, 4);
        else
            memcpy(to + i, &value, 2);
    }
}

/* Steps over a count and that many entries: `key_bytes`, a type, and a value if they have any. */
static int measure_entries(SondeHprofCursor *cursor, size_t *size, unsigned key_bytes, bool values)
{
    const uint8_t *body = sonde_hprof_peek(cursor, *size + 2);
    if (!body)
        return -ENODATA;

    unsigned n = sonde_hprof_number(body + *size, 2);
    for (*size += 2; n; n--) {
        *size += key_bytes + 1;
        if (!(body = sonde_hprof_peek(cursor, *size)))
            return -ENODATA;
        unsigned width = sonde_java_width(body[*size - 1], cursor->id_size);
        if (!width)
            return -EBADMSG;
        *size += values ? width : 0;
    }
    return 0;
}

static int measure_class(SondeHprofCursor *cursor, SondeHprofRecord *record)
{
    size_t size = 6 * cursor->id_size + 4;
    int err = measure_entries(cursor, &size, 2, true);

    if (!err)
        err = measure_entries(cursor, &size, cursor->id_size, true);
    if (!err)
        err = measure_entries(cursor, &size, cursor->id_size, false);
    record->body_bytes = size;
    return err;
}

/* The bytes after a record's tag that have a fixed size; 0 for an unknown tag. */
static unsigned head_bytes(uint8_t tag, unsigned id)
{
    switch (tag) {
    case SONDE_ROOT_UNKNOWN:
    case SONDE_ROOT_SYSTEM_CLASS:
    case SONDE_ROOT_MONITOR:
    case 0x89 ... 0x8d: /* Android's roots */
    case 0x90:
    case SONDE_HPROF_CLASS_SIZES:
    case SONDE_HPROF_ALLOCATION:
        return id;
    case SONDE_ROOT_NATIVE_STACK:
    case SONDE_ROOT_THREAD_BLOCK:
    case SONDE_HPROF_CLASS:
    case 0xfe: /* Android: which heap follows */
        return id + 4;
    case SONDE_ROOT_JNI_GLOBAL:
        return 2 * id;
    case SONDE_ROOT_JNI_LOCAL:
    case SONDE_ROOT_JAVA_LOCAL:
    case SONDE_ROOT_THREAD:
    case 0x8e:
        return id + 8;
    case SONDE_HPROF_INSTANCE:
    case SONDE_HPROF_SIZED_INSTANCE:
    case SONDE_HPROF_OBJECT_ARRAY:
        return 2 * id + 8;
    case SONDE_HPROF_PRIMITIVE_ARRAY:
    case SONDE_HPROF_HASHED_ARRAY:
    case SONDE_HPROF_EMPTY_ARRAY:
        return id + 9;
    default:
        return 0;
    }
}

static int read_array(SondeHprofRecord *record, const uint8_t *rest, unsigned id)
{
    bool objects = record->tag == SONDE_HPROF_OBJECT_ARRAY;

    record->kind = SONDE_RECORD_ARRAY;
    record->length = sonde_hprof_u4(rest + 4);
    record->element_type = objects ? SONDE_JAVA_OBJECT : rest[8];
    record->class_id = objects ? sonde_hprof_number(rest + 8, id) : 0;

    unsigned width = sonde_java_width(record->element_type, objects ? id : 0);
    record->body_bytes = record->tag == SONDE_HPROF_EMPTY_ARRAY ? 0
                         : record->tag == SONDE_HPROF_HASHED_ARRAY
                             ? 8
                             : (uint64_t)record->length * width;
    return width && record->length <= INT32_MAX ? 0 : -EBADMSG;
}

int sonde_hprof_next_rare(SondeHprofCursor *cursor, SondeHprofRecord *record)
{
    const unsigned id = cursor->id_size;
    const uint8_t *at = sonde_hprof_peek(cursor, 1);
    if (!at)
        return -ENODATA;

    *record = (SondeHprofRecord){.tag = at[0]};
    unsigned size = head_bytes(record->tag, id);
    if (!size)
        return -EBADMSG;
    if (!(at = sonde_hprof_peek(cursor, 1 + size)))
        return -ENODATA;
    cursor->at += 1 + size;
    record->id = sonde_hprof_number(at + 1, id);

    const uint8_t *rest = at + 1 + id;
    switch (record->tag) {
    case SONDE_HPROF_CLASS:
        record->kind = SONDE_RECORD_CLASS;
        return measure_class(cursor, record);
    case SONDE_HPROF_SIZED_INSTANCE:
        record->size_words = sonde_hprof_u4(rest);
        [[fallthrough]];
    case SONDE_HPROF_INSTANCE:
        record->kind = SONDE_RECORD_INSTANCE;
        record->class_id = sonde_hprof_number(rest + 4, id);
        record->body_bytes = sonde_hprof_u4(rest + 4 + id);
        return 0;
    case SONDE_HPROF_OBJECT_ARRAY:
    case SONDE_HPROF_PRIMITIVE_ARRAY:
    case SONDE_HPROF_HASHED_ARRAY:
    case SONDE_HPROF_EMPTY_ARRAY:
        return read_array(record, rest, id);
    case SONDE_HPROF_CLASS_SIZES:
        record->body_bytes = 8;
        return 0;
    case SONDE_HPROF_ALLOCATION:
        record->body_bytes = 16;
        return 0;
    case 0x90: /* Android: an object that is not reachable */
    case 0xfe:
        return 0;
    case SONDE_ROOT_JNI_LOCAL:
    case SONDE_ROOT_JAVA_LOCAL:
    case SONDE_ROOT_THREAD:
        record->thread = sonde_hprof_u4(rest);
        record->frame = sonde_hprof_u4(rest + 4);
        [[fallthrough]];
    default:
        record->kind = SONDE_RECORD_ROOT;
        return 0;
    }
}

static const uint8_t *skip_values(const uint8_t *at, unsigned key_bytes, unsigned id_size)
{
    unsigned n = sonde_hprof_number(at, 2);

    for (at += 2; n; n--)
        at += key_bytes + 1 + sonde_java_width(at[key_bytes], id_size);
    return at;
}

SondeHprofClass sonde_hprof_class(const uint8_t *body, unsigned id_size)
{
    const uint8_t *statics = skip_values(body + 6 * id_size + 4, 2, id_size);
    const uint8_t *fields = skip_values(statics, id_size, id_size);

    return (SondeHprofClass){.super = sonde_hprof_number(body, id_size),
                             .loader = sonde_hprof_number(body + id_size, id_size),
                             .signers = sonde_hprof_number(body + 2 * id_size, id_size),
                             .protection_domain = sonde_hprof_number(body + 3 * id_size, id_size),
                             .n_statics = sonde_hprof_number(statics, 2),
                             .n_fields = sonde_hprof_number(fields, 2),
                             .statics = statics + 2,
                             .fields = fields + 2,
                             .id_size = id_size};
}

static SondeHprofField take_field(const uint8_t **at, unsigned id_size)
{
    SondeHprofField field = {.name = sonde_hprof_number(*at, id_size), .type = (*at)[id_size]};

    *at += id_size + 1;
    return field;
}

SondeHprofField sonde_hprof_class_static(SondeHprofClass *class)
{
    SondeHprofField field = take_field(&class->statics, class->id_size);
    unsigned width = sonde_java_width(field.type, class->id_size);

    field.value = sonde_hprof_number(class->statics, width);
    class->statics += width;
    return field;
}

SondeHprofField sonde_hprof_class_field(SondeHprofClass *class)
{
    return take_field(&class->fields, class->id_size);
}
