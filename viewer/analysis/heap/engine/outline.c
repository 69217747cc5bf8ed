#include "outline.h"

#include <sys/stat.h>
#include <unistd.h>

#include <sonde/view.h>

#define HEADER_BYTES 9

typedef struct {
    SondeOutline *outline;
    SondeHprofCursor cursor;
    unsigned wanted;
    bool in_dump; /* between a first segment and its end record */
} Reader;

static bool is_segment(uint8_t tag)
{
    return tag == SONDE_HPROF_DUMP || tag == SONDE_HPROF_SEGMENT || tag == SONDE_HPROF_LONG_SEGMENT;
}

static bool is_known(uint8_t tag)
{
    return (tag && tag <= SONDE_HPROF_LAST_PLAIN) || is_segment(tag) ||
           tag == SONDE_HPROF_DUMP_END || tag == SONDE_HPROF_LAYOUT;
}

/* Whether the records belong to the wanted dump or come before it. */
static bool is_wanted(const Reader *reader)
{
    return reader->outline->n_dumps < reader->wanted + reader->in_dump;
}

static bool record_starts_at(Reader *reader, uint64_t offset)
{
    sonde_hprof_seek(&reader->cursor, offset);
    const uint8_t *head = sonde_hprof_peek(&reader->cursor, HEADER_BYTES);

    /* JVMs write 0 for the time, where a record within a dump has an id. */
    return offset == reader->outline->file_bytes ||
           (head && is_known(head[0]) && head[0] != SONDE_ROOT_JNI_GLOBAL &&
            (is_segment(head[0]) || head[0] == SONDE_HPROF_DUMP_END || !sonde_hprof_u4(head + 1)));
}

static uint64_t segment_end(Reader *reader, uint8_t tag, uint64_t begin, uint64_t length)
{
    const uint64_t file_bytes = reader->outline->file_bytes;

    /* Before JDK 12, a JVM fills in the length when it has written the segment. */
    if (!length && tag == SONDE_HPROF_SEGMENT && !record_starts_at(reader, begin))
        return UINT64_MAX;
    if (!length && tag == SONDE_HPROF_DUMP)
        return UINT64_MAX;
    /* A dump in one record may have outgrown its 32-bit length. */
    if (tag == SONDE_HPROF_DUMP && begin + length < file_bytes &&
        (uint32_t)(file_bytes - begin) == length)
        return file_bytes;
    return length > file_bytes ? UINT64_MAX : begin + length;
}

/* Returns where the next record starts. */
static uint64_t read_segment(Reader *reader, uint8_t tag, uint64_t begin, uint64_t length)
{
    SondeOutline *outline = reader->outline;

    if (tag == SONDE_HPROF_LONG_SEGMENT) {
        const uint8_t *at = sonde_hprof_peek(&reader->cursor, 8);
        if (!at)
            return UINT64_MAX;
        length = sonde_hprof_number(at, 8);
        begin += 8;
    }
    uint64_t end = segment_end(reader, tag, begin, length);
    outline->n_dumps += !reader->in_dump;
    reader->in_dump = true;
    if (outline->n_dumps == reader->wanted)
        SONDE_APPEND(outline->segments, (SondeExtent){begin, MIN(end, outline->file_bytes)});
    reader->in_dump = tag != SONDE_HPROF_DUMP || end > outline->file_bytes;
    return end;
}

static bool read_layout(SondeLayout *layout, const uint8_t *body, uint64_t length)
{
    if (length < sizeof *layout)
        return false;

    SondeLayout read = {sonde_hprof_u4(body), sonde_hprof_u4(body + 4), sonde_hprof_u4(body + 8),
                        sonde_hprof_u4(body + 12), sonde_hprof_u4(body + 16)};
    if (read.header_bytes > 64 || read.array_base > 64 || read.reference_bytes > 8 ||
        read.alignment < 8 || read.alignment > 256 || read.alignment & (read.alignment - 1))
        return false;
    *layout = read;
    return true;
}

static bool read_body(Reader *reader, uint8_t tag, uint64_t length)
{
    if (!is_wanted(reader) || !(sonde_hprof_is_name(tag) || tag == SONDE_HPROF_LAYOUT))
        return true;

    const uint8_t *body = sonde_hprof_peek(&reader->cursor, length);
    if (body && tag == SONDE_HPROF_LAYOUT)
        return read_layout(&reader->outline->layout, body, length);
    return body && sonde_hprof_names_add(reader->outline->names, tag, body, length) == 0;
}

/* A JVM starts with all its symbols, which in a small dump are much of the work. */
static void measure_texts(Reader *reader)
{
    size_t n = 0, bytes = 0;

    for (const uint8_t *head;
         (head = sonde_hprof_peek(&reader->cursor, HEADER_BYTES)) && head[0] == SONDE_HPROF_TEXT;
         n++) {
        const uint32_t length = sonde_hprof_u4(head + 5);
        if (length < reader->cursor.id_size || length > UINT16_MAX)
            break;
        bytes += length;
        sonde_hprof_skip(&reader->cursor, HEADER_BYTES + length);
    }
    sonde_hprof_names_expect(reader->outline->names, n, bytes);
}

static void read_records(Reader *reader, uint64_t at, GCancellable *cancel)
{
    SondeOutline *outline = reader->outline;

    while (at < outline->file_bytes && !g_cancellable_is_cancelled(cancel)) {
        sonde_hprof_seek(&reader->cursor, at);
        const uint8_t *head = sonde_hprof_peek(&reader->cursor, HEADER_BYTES);
        if (!head)
            break;

        const uint8_t tag = head[0];
        const uint64_t begin = at + HEADER_BYTES, length = sonde_hprof_u4(head + 5);
        sonde_hprof_skip(&reader->cursor, HEADER_BYTES);
        if (is_segment(tag)) {
            at = read_segment(reader, tag, begin, length);
        } else if (is_known(tag) && begin + length <= outline->file_bytes &&
                   read_body(reader, tag, length)) {
            reader->in_dump &= tag != SONDE_HPROF_DUMP_END;
            at = begin + length;
        } else {
            outline->damaged_at = is_wanted(reader) ? at : 0;
            return;
        }
    }
    if (is_wanted(reader) && (reader->in_dump || at != outline->file_bytes))
        outline->cut_at = outline->file_bytes;
}

static bool explain_absence(const SondeOutline *outline, unsigned dump, GError **error)
{
    if (outline->n_dumps)
        return sonde_usage_error(error, "There is no dump %u: the file holds %u.", dump,
                                 outline->n_dumps);
    if (outline->damaged_at)
        return sonde_refuse(error,
                            "The dump is cut short or damaged at offset %" G_GUINT64_FORMAT
                            ", before its first object. Take or copy it again.",
                            outline->damaged_at);
    return sonde_refuse(error,
                        "The dump ends at offset %" G_GUINT64_FORMAT
                        ", before its first object. Take or copy it again.",
                        outline->file_bytes);
}

bool sonde_outline_read(SondeOutline *outline, int fd, unsigned dump, const SondeWatch *watch,
                        GError **error)
{
    struct stat info = {};
    SondeError cause;
    uint64_t first_record;

    fstat(fd, &info);
    *outline = (SondeOutline){.fd = fd, .file_bytes = info.st_size};
    if (sonde_hprof_header(fd, &outline->id_size, &first_record, &outline->epoch_ms, &cause))
        return sonde_refuse(error, "The dump cannot be opened. %s", cause.text);
    if (!(outline->names = sonde_hprof_names_new(outline->id_size)))
        abort();

    Reader reader = {outline, sonde_hprof_cursor(fd, outline->id_size, first_record), dump};
    measure_texts(&reader);
    read_records(&reader, first_record, watch->cancel);
    sonde_hprof_cursor_clear(&reader.cursor);
    if (g_cancellable_set_error_if_cancelled(watch->cancel, error))
        return false;
    return outline->segments.n || explain_absence(outline, dump, error);
}

void sonde_outline_clear(SondeOutline *outline)
{
    if (outline->fd >= 0)
        close(outline->fd);
    sonde_hprof_names_free(outline->names);
    free(outline->segments.items);
    *outline = (SondeOutline){.fd = -1};
}
