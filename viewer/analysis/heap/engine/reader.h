/* reader.h: reads objects' ids, fields and elements from the dump. One thread uses a reader. */
#pragma once

#include "heap.h"

typedef struct {
    const SondeHeap *heap;
    SondeHprofCursor cursor;
    const SondePiece *piece;
    /* The object that was read last. */
    SondeObject object;
    SondeHprofRecord record;
    uint64_t body_offset;
} SondeReader;

SondeReader sonde_reader(const SondeHeap *heap);
void sonde_reader_clear(SondeReader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SondeReader, sonde_reader_clear)

/* The record lasts until the reader's next use. It is zeroed if the file no longer has it. Objects
 * are read fastest in the order of their numbers. */
const SondeHprofRecord *sonde_reader_record(SondeReader *reader, SondeObject object);

/* Part of the record's body, which lasts until the reader's next use; nullptr past its end. */
const uint8_t *sonde_reader_body(SondeReader *reader, SondeObject object, uint64_t from,
                                 size_t size);

/* The bits of an instance's field, or an id. 0 if `field` is nullptr or the record lacks it. */
uint64_t sonde_reader_field(SondeReader *reader, SondeObject object, const SondeHeapField *field);
uint64_t sonde_reader_element(SondeReader *reader, SondeObject array, uint32_t index);

/* By a field's name. Both accept SONDE_NO_OBJECT, and give that or 0 where there is no value. */
SondeObject sonde_reader_follow(SondeReader *reader, SondeObject object, const char *name);
int64_t sonde_reader_number(SondeReader *reader, SondeObject object, const char *name);

/* Extends the sign of a byte, short or int. */
int64_t sonde_java_signed(unsigned type, uint64_t bits);
