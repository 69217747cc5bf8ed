#include "reader.h"

SondeReader sonde_reader(const SondeHeap *heap)
{
    return (SondeReader){.heap = heap,
                         .cursor = sonde_hprof_cursor(heap->outline.fd, heap->outline.id_size, 0),
                         .object = SONDE_NO_OBJECT};
}

void sonde_reader_clear(SondeReader *reader)
{
    sonde_hprof_cursor_clear(&reader->cursor);
}

static const SondePiece *find_piece(const SondeHeap *heap, SondeObject object)
{
    size_t low = 0, high = heap->n_pieces;

    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(heap->pieces[middle].first <= object ? &low : &high) = middle;
    }
    return &heap->pieces[low];
}

static void enter_piece(SondeReader *reader, const SondePiece *piece)
{
    const SondeFiller *filler = &reader->heap->filler;

    reader->piece = piece;
    if (!filler->fill)
        return;
    filler->fill(filler->data, piece->begin);
    /* It may have read ahead, into what was still empty. */
    sonde_hprof_cursor_clear(&reader->cursor);
}

/* Moves to the record of `object` or of one before it, and returns which. */
static SondeObject seek_near(SondeReader *reader, SondeObject object)
{
    const SondeObject checkpoint = object - object % SONDE_CHECKPOINT;

    if (!reader->piece || object - reader->piece->first >= reader->piece->n) {
        enter_piece(reader, find_piece(reader->heap, object));
    } else if (reader->object < object && reader->object + 1 >= checkpoint) {
        sonde_hprof_seek(&reader->cursor, reader->body_offset + reader->record.body_bytes);
        return reader->object + 1;
    }
    if (checkpoint < reader->piece->first) {
        sonde_hprof_seek(&reader->cursor, reader->piece->begin);
        return reader->piece->first;
    }
    sonde_hprof_seek(&reader->cursor, reader->heap->checkpoints[object / SONDE_CHECKPOINT]);
    return checkpoint;
}

const SondeHprofRecord *sonde_reader_record(SondeReader *reader, SondeObject object)
{
    if (object == reader->object)
        return &reader->record;

    SondeObject next = seek_near(reader, object);
    while (!sonde_hprof_next(&reader->cursor, reader->piece->end, &reader->record)) {
        if (reader->record.kind >= SONDE_RECORD_CLASS && next++ == object) {
            reader->object = object;
            reader->body_offset = sonde_hprof_tell(&reader->cursor);
            return &reader->record;
        }
        sonde_hprof_skip(&reader->cursor, reader->record.body_bytes);
    }
    reader->object = SONDE_NO_OBJECT;
    reader->record = (SondeHprofRecord){};
    return &reader->record;
}

const uint8_t *sonde_reader_body(SondeReader *reader, SondeObject object, uint64_t from,
                                 size_t size)
{
    const SondeHprofRecord *record = sonde_reader_record(reader, object);
    if (!record->kind || from + size > record->body_bytes)
        return nullptr;

    sonde_hprof_seek(&reader->cursor, reader->body_offset + from);
    return sonde_hprof_peek(&reader->cursor, size);
}

static uint64_t read_value(SondeReader *reader, SondeObject object, uint64_t from, unsigned width)
{
    const uint8_t *at = width ? sonde_reader_body(reader, object, from, width) : nullptr;

    return at ? sonde_hprof_number(at, width) : 0;
}

uint64_t sonde_reader_field(SondeReader *reader, SondeObject object, const SondeHeapField *field)
{
    const SondeHeapClass *class = sonde_heap_class(reader->heap, object);
    if (!field || field->from_end > class->body_bytes ||
        sonde_reader_record(reader, object)->kind != SONDE_RECORD_INSTANCE)
        return 0;

    return read_value(reader, object, class->body_bytes - field->from_end,
                      sonde_java_width(field->type, reader->cursor.id_size));
}

uint64_t sonde_reader_element(SondeReader *reader, SondeObject array, uint32_t index)
{
    const SondeHprofRecord *record = sonde_reader_record(reader, array);
    const unsigned width = sonde_java_width(record->element_type, reader->cursor.id_size);

    return record->tag == SONDE_HPROF_HASHED_ARRAY
               ? 0
               : read_value(reader, array, (uint64_t)index * width, width);
}

static const SondeHeapField *field_of(SondeReader *reader, SondeObject object, const char *name)
{
    return object == SONDE_NO_OBJECT
               ? nullptr
               : sonde_class_field(sonde_heap_class(reader->heap, object), name);
}

SondeObject sonde_reader_follow(SondeReader *reader, SondeObject object, const char *name)
{
    const SondeHeapField *field = field_of(reader, object, name);

    return field && field->type == SONDE_JAVA_OBJECT
               ? sonde_ids_find(&reader->heap->ids, sonde_reader_field(reader, object, field))
               : SONDE_NO_OBJECT;
}

int64_t sonde_reader_number(SondeReader *reader, SondeObject object, const char *name)
{
    const SondeHeapField *field = field_of(reader, object, name);

    return field && field->type != SONDE_JAVA_OBJECT
               ? sonde_java_signed(field->type, sonde_reader_field(reader, object, field))
               : 0;
}

int64_t sonde_java_signed(unsigned type, uint64_t bits)
{
    const unsigned unused = 64 - 8 * sonde_java_width(type, 8);

    return type >= SONDE_JAVA_BYTE ? (int64_t)(bits << unused) >> unused : (int64_t)bits;
}
