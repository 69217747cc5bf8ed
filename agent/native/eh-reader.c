#include "native/eh-reader.h"

#include <sys/param.h>

/* DW_EH_PE: the form of a pointer in the low four bits, and what it is relative to above. */
enum {
    FORM_MASK = 0x0f,
    UDATA4 = 0x03,
    SDATA4 = 0x0b,
    PC_RELATIVE = 0x10,
    DATA_RELATIVE = 0x30,
    BASE_MASK = 0x70,
    MAX_RECORD = 1 << 16
};

void sonde_eh_open(SondeEhReader *reader, const SondeLibrary *library, SondeSpan span)
{
    reader->library = library;
    reader->at = span.begin;
    reader->end = MIN(span.end, library->unwind_segment.end);
    reader->has_failed = false;
    reader->buffered = (SondeSpan){};
}

static uint8_t next_byte(SondeEhReader *reader)
{
    reader->has_failed |= reader->at >= reader->end;
    if (!reader->has_failed && !sonde_span_has(reader->buffered, reader->at)) {
        size_t size = MIN(sizeof reader->buffer, reader->end - reader->at);
        reader->buffered = (SondeSpan){reader->at, reader->at + size};
        reader->has_failed =
            !sonde_library_read_tables(reader->library, reader->buffer, reader->at, size);
    }
    return reader->has_failed ? 0 : reader->buffer[reader->at++ - reader->buffered.begin];
}

uint64_t sonde_eh_fixed(SondeEhReader *reader, int size)
{
    uint64_t value = 0;
    for (int i = 0; i < size; i++)
        value |= (uint64_t)next_byte(reader) << 8 * i;
    return value;
}

static uint64_t read_leb128(SondeEhReader *reader, bool is_signed)
{
    uint64_t value = 0;
    for (int shift = 0; shift < 63; shift += 7) {
        uint64_t byte = next_byte(reader);
        value |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            return is_signed && byte & 0x40 ? value | UINT64_MAX << (shift + 7) : value;
    }
    reader->has_failed = true;
    return 0;
}

uint64_t sonde_eh_unsigned(SondeEhReader *reader)
{
    return read_leb128(reader, false);
}

int64_t sonde_eh_signed(SondeEhReader *reader)
{
    return (int64_t)read_leb128(reader, true);
}

static uintptr_t read_pointer(SondeEhReader *reader, unsigned encoding)
{
    uintptr_t base = (encoding & BASE_MASK) == PC_RELATIVE ? reader->at : 0;

    switch (encoding & FORM_MASK) {
    case 0x00:
    case 0x04:
    case 0x0c:
        return base + sonde_eh_fixed(reader, 8);
    case UDATA4:
        return base + sonde_eh_fixed(reader, 4);
    case SDATA4:
        return base + (int32_t)sonde_eh_fixed(reader, 4);
    default:
        reader->has_failed = true;
        return 0;
    }
}

/* Searches the table in .eh_frame_hdr, in the one form that linkers write. */
static uintptr_t find_record(const SondeLibrary *library, uintptr_t pc)
{
    struct {
        uint8_t version, frame_encoding, count_encoding, table_encoding;
        uint32_t frames, count;
    } header;
    struct {
        int32_t code, record;
    } row;
    uintptr_t index = library->unwind_index, found = 0;

    if (!sonde_library_read_tables(library, &header, index, sizeof header) || header.version != 1 ||
        header.count_encoding != UDATA4 || header.table_encoding != (DATA_RELATIVE | SDATA4))
        return 0;
    for (size_t low = 0, high = header.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (!sonde_library_read_tables(library, &row, index + sizeof header + middle * sizeof row,
                                       sizeof row))
            return 0;
        if (index + row.code <= pc) {
            found = index + row.record;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return found;
}

/* Returns the word after the length: 0 for a common entry, or the distance back to one. */
static uint32_t open_record(SondeEhReader *reader, const SondeLibrary *library, uintptr_t record)
{
    sonde_eh_open(reader, library, (SondeSpan){record, record + MAX_RECORD});
    uintptr_t end = record + 4 + sonde_eh_fixed(reader, 4);
    reader->has_failed |= end > reader->end;
    reader->end = end;
    return sonde_eh_fixed(reader, 4);
}

/* Returns the encoding of the entries' addresses, or -1. */
static int read_common(const SondeLibrary *library, uintptr_t record, SondeEhEntry *entry)
{
    SondeEhReader reader;
    char letters[8];
    size_t n = 0;
    int encoding = 0;

    if (open_record(&reader, library, record) != 0)
        return -1;
    int version = next_byte(&reader);
    while (n < sizeof letters && (letters[n] = (char)next_byte(&reader)))
        n++;
    if (n == 0 || n == sizeof letters || letters[0] != 'z')
        return -1;

    entry->code_unit = sonde_eh_unsigned(&reader);
    entry->data_unit = sonde_eh_signed(&reader);
    entry->return_register = version == 1 ? next_byte(&reader) : sonde_eh_unsigned(&reader);
    entry->is_signal_frame = false;
    uint64_t size = sonde_eh_unsigned(&reader);
    entry->common_program = (SondeSpan){reader.at + size, reader.end};
    for (size_t i = 1; i < n; i++) {
        if (letters[i] == 'R')
            encoding = next_byte(&reader);
        else if (letters[i] == 'P')
            read_pointer(&reader, next_byte(&reader));
        else if (letters[i] == 'L')
            next_byte(&reader);
        entry->is_signal_frame |= letters[i] == 'S';
    }
    return reader.has_failed || size > MAX_RECORD ? -1 : encoding;
}

bool sonde_eh_find(const SondeLibrary *library, uintptr_t pc, SondeEhEntry *entry)
{
    SondeEhReader reader;
    uintptr_t record = find_record(library, pc);
    uint32_t distance = record ? open_record(&reader, library, record) : 0;
    int encoding = distance ? read_common(library, record + 4 - distance, entry) : -1;
    if (encoding < 0)
        return false;

    entry->code.begin = read_pointer(&reader, encoding);
    entry->code.end = entry->code.begin + read_pointer(&reader, encoding & FORM_MASK);
    uint64_t size = sonde_eh_unsigned(&reader);
    entry->program = (SondeSpan){reader.at + size, reader.end};
    return !reader.has_failed && size <= MAX_RECORD && entry->code.begin <= pc &&
           pc < entry->code.end;
}
