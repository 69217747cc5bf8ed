#include "hprof-writer.h"

#define SEGMENT_BYTES (1u << 20)
#define HEADER_BYTES 9

static void close_segment(SondeHprofWriter *writer)
{
    if (!writer->segment)
        return;

    uint32_t length = htobe32(writer->at - writer->segment - HEADER_BYTES);
    memcpy(writer->segment + 5, &length, sizeof length);
    if (!length)
        writer->at = writer->segment;
    writer->segment = nullptr;
}

static void flush(SondeHprofWriter *writer)
{
    if (!writer->status && writer->fd >= 0)
        writer->status = sonde_write_all_at(writer->fd, writer->buffer, writer->at - writer->buffer,
                                            writer->seeks ? (int64_t)writer->offset : -1);
    writer->offset = sonde_hprof_writer_tell(writer);
    writer->at = writer->buffer;
    writer->record = nullptr;
}

void sonde_hprof_writer_init(SondeHprofWriter *writer, int fd, uint64_t offset, int64_t epoch_ms)
{
    static const char magic[] = "JAVA PROFILE 1.0.2";
    uint8_t *buffer = g_malloc(SEGMENT_BYTES + 2 * SONDE_HPROF_WRITER_STEP);

    *writer =
        (SondeHprofWriter){buffer, buffer, buffer + SEGMENT_BYTES, .fd = fd, .offset = offset};
    if (offset)
        return;
    writer->at = mempcpy(buffer, magic, sizeof magic);
    sonde_hprof_put(writer, 8, 4);
    sonde_hprof_put(writer, epoch_ms, 8);
}

void sonde_hprof_writer_flush(SondeHprofWriter *writer)
{
    close_segment(writer);
    flush(writer);
}

int sonde_hprof_write_segment_head(int fd, uint64_t offset, uint32_t bytes)
{
    const uint32_t length = htobe32(bytes - HEADER_BYTES);
    uint8_t head[HEADER_BYTES] = {SONDE_HPROF_SEGMENT};

    memcpy(head + 5, &length, sizeof length);
    return sonde_write_all_at(fd, head, sizeof head, (int64_t)offset);
}

int sonde_hprof_writer_end(SondeHprofWriter *writer)
{
    sonde_hprof_writer_flush(writer);
    g_free(writer->buffer);
    return writer->status;
}

void sonde_hprof_writer_room(SondeHprofWriter *writer)
{
    if (!writer->segment && writer->at >= writer->full)
        flush(writer);
}

void sonde_hprof_writer_top(SondeHprofWriter *writer, uint8_t tag, uint32_t size)
{
    close_segment(writer);
    sonde_hprof_writer_room(writer);
    writer->record = writer->at;
    sonde_hprof_put(writer, tag, 1);
    sonde_hprof_put(writer, 0, 4);
    sonde_hprof_put(writer, size, 4);
}

/* A long record gets a segment of its own, whose length is known at once. */
void sonde_hprof_writer_start_slowly(SondeHprofWriter *writer, uint8_t tag, uint64_t size)
{
    const bool is_huge = size >= UINT32_MAX;

    sonde_hprof_writer_top(writer, is_huge ? SONDE_HPROF_LONG_SEGMENT : SONDE_HPROF_SEGMENT,
                           is_huge ? 0 : size + 1);
    if (is_huge)
        sonde_hprof_put(writer, size + 1, 8);
    if (size < SONDE_HPROF_WRITER_STEP) {
        writer->segment = writer->record;
        writer->record = writer->at;
    }
    sonde_hprof_put(writer, tag, 1);
}

void sonde_hprof_writer_retract(SondeHprofWriter *writer)
{
    if (writer->record)
        writer->at = writer->record;
}
