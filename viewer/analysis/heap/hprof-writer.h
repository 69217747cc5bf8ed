/* hprof-writer.h: writes HPROF with 8-byte ids, front to back. */
#pragma once

#include <glib.h>

#include <sonde/hprof.h>

/* The most that may be put after one call of sonde_hprof_writer_room(). */
#define SONDE_HPROF_WRITER_STEP 65536

typedef struct {
    uint8_t *at;
    uint8_t *buffer, *full;
    uint8_t *segment; /* the header of one that is open, and wholly in the buffer */
    uint8_t *record;  /* the start of the last one, if it is wholly in the buffer */
    int fd;           /* -1 writes nothing */
    bool seeks;       /* if not, it writes at the file's position, so a pipe will do */
    uint64_t offset;  /* of the buffer in the file */
    int status;       /* the first failure */
} SondeHprofWriter;

/* At offset 0, it starts with the file's header. */
void sonde_hprof_writer_init(SondeHprofWriter *writer, int fd, uint64_t offset, int64_t epoch_ms);
/* Ends the segment, and writes all that it holds. */
void sonde_hprof_writer_flush(SondeHprofWriter *writer);
/* Returns 0 or a negative errno. */
int sonde_hprof_writer_end(SondeHprofWriter *writer);

/* Starts a top-level record with a body of that size. */
void sonde_hprof_writer_top(SondeHprofWriter *writer, uint8_t tag, uint32_t size);
/* Starts a record within the dump. `size` excludes the tag. */
void sonde_hprof_writer_start_slowly(SondeHprofWriter *writer, uint8_t tag, uint64_t size);
/* In a record that is longer than a step, call it before each step. */
void sonde_hprof_writer_room(SondeHprofWriter *writer);
/* Takes back the last record, as far as it is not yet in the file. */
void sonde_hprof_writer_retract(SondeHprofWriter *writer);

/* Only the head, of a segment that takes `bytes` with it. Returns 0 or a negative errno. */
int sonde_hprof_write_segment_head(int fd, uint64_t offset, uint32_t bytes);

static inline uint64_t sonde_hprof_writer_tell(const SondeHprofWriter *writer)
{
    return writer->offset + (writer->at - writer->buffer);
}

static inline void sonde_hprof_put(SondeHprofWriter *writer, uint64_t value, unsigned width)
{
    value = htobe64(value << (64 - 8 * width));
    memcpy(writer->at, &value, sizeof value);
    writer->at += width;
}

static inline void sonde_hprof_writer_start(SondeHprofWriter *writer, uint8_t tag, uint64_t size)
{
    if (G_UNLIKELY(!writer->segment || writer->at >= writer->full ||
                   size >= SONDE_HPROF_WRITER_STEP)) {
        sonde_hprof_writer_start_slowly(writer, tag, size);
        return;
    }
    writer->record = writer->at;
    *writer->at++ = tag;
}
