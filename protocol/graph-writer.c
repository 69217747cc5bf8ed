#include <sonde/graph.h>

#include <stdlib.h>
#include <sys/random.h>

#include <mbedtls/md.h>

#define ZSTD_STATIC_LINKING_ONLY /* for a context in memory of our own, which never allocates */
#include <zstd.h>

#include <sonde/block.h>
#include <sonde/graph-format.h>

#define COLUMN_BYTES (256u << 10)
#define SLACK 16 /* a number may start at the last byte of a column */
#define PAYLOAD_BYTES (SONDE_GRAPH_HEAD_BYTES + SONDE_GRAPH_N_COLUMNS * (COLUMN_BYTES + SLACK))
#define LEVEL 1

struct SondeGraphWriter {
    uint8_t *at[SONDE_GRAPH_N_COLUMNS];
    uint64_t last_id, anchor; /* references are measured from the anchor */
    bool in_array, redacts;
    uint8_t key[16];
    mbedtls_md_context_t digest; /* of the key and the elements so far */
    uint64_t undigested_bytes;
    int status;
    uint32_t n_classes;
    SondeGraphSink sink;
    void *data;
    ZSTD_CCtx *zstd;
    uint64_t far[SONDE_GRAPH_SLOTS];
    uint8_t columns[SONDE_GRAPH_N_COLUMNS][COLUMN_BYTES + SLACK];
    uint8_t payload[PAYLOAD_BYTES];
    uint8_t block[SONDE_BLOCK_HEADER_BYTES + ZSTD_COMPRESSBOUND(PAYLOAD_BYTES)];
    uint64_t workspace[];
};

SondeGraphWriter *sonde_graph_writer_new(SondeGraphSink sink, void *data)
{
    size_t workspace = 2 * ZSTD_estimateCCtxSize(LEVEL);
    SondeGraphWriter *writer = calloc(1, sizeof *writer + workspace);
    if (!writer)
        return nullptr;

    writer->zstd = ZSTD_initStaticCCtx(writer->workspace, workspace);
    if (!writer->zstd || getrandom(writer->key, sizeof writer->key, 0) != sizeof writer->key ||
        mbedtls_md_setup(&writer->digest, mbedtls_md_info_from_type(MBEDTLS_MD_SHA256), 0)) {
        sonde_graph_writer_free(writer);
        return nullptr;
    }
    ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_compressionLevel, LEVEL);
    ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_contentSizeFlag, 1); /* off in a static context */
    writer->sink = sink;
    writer->data = data;
    for (int i = 0; i < SONDE_GRAPH_N_COLUMNS; i++)
        writer->at[i] = writer->columns[i];
    return writer;
}

void sonde_graph_writer_free(SondeGraphWriter *writer)
{
    if (writer)
        mbedtls_md_free(&writer->digest);
    free(writer);
}

int sonde_graph_status(const SondeGraphWriter *writer)
{
    return writer->status;
}

static size_t gather_columns(SondeGraphWriter *writer)
{
    uint32_t head[1 + SONDE_GRAPH_N_COLUMNS] = {htole32(SONDE_GRAPH_VERSION)};
    size_t total = sizeof head;

    for (int i = 0; i < SONDE_GRAPH_N_COLUMNS; i++) {
        size_t size = writer->at[i] - writer->columns[i];
        head[1 + i] = htole32(size);
        memcpy(writer->payload + total, writer->columns[i], size);
        writer->at[i] = writer->columns[i];
        total += size;
    }
    memcpy(writer->payload, head, sizeof head);
    return total;
}

static void flush(SondeGraphWriter *writer)
{
    size_t size = gather_columns(writer);
    if (writer->status)
        return;

    size = ZSTD_compress2(writer->zstd, writer->block + SONDE_BLOCK_HEADER_BYTES,
                          sizeof writer->block - SONDE_BLOCK_HEADER_BYTES, writer->payload, size);
    if (ZSTD_isError(size)) {
        writer->status = -ENOMEM;
        return;
    }
    sonde_block_write_header(writer->block, SONDE_BLOCK_HEAP, true, size);
    writer->status = writer->sink(writer->data, writer->block, SONDE_BLOCK_HEADER_BYTES + size);
}

/* The bytes left in a column, at least 1. */
static inline size_t make_room(SondeGraphWriter *writer, int column)
{
    if (writer->at[column] >= writer->columns[column] + COLUMN_BYTES)
        flush(writer);
    return writer->columns[column] + COLUMN_BYTES - writer->at[column];
}

static inline void put(SondeGraphWriter *writer, int column, uint64_t value)
{
    make_room(writer, column);
    writer->at[column] = sonde_varint_put(writer->at[column], value);
}

static void put_bytes(SondeGraphWriter *writer, int column, const uint8_t *bytes, size_t size)
{
    while (size && !writer->status) {
        size_t room = make_room(writer, column);
        size_t n = size < room ? size : room;
        memcpy(writer->at[column], bytes, n);
        writer->at[column] += n;
        bytes += n;
        size -= n;
    }
}

static void put_detail(SondeGraphWriter *writer, uint64_t value)
{
    put(writer, SONDE_GRAPH_DETAILS, value);
}

static void put_text(SondeGraphWriter *writer, SondeGraphText text)
{
    put_detail(writer, text.size);
    put_bytes(writer, SONDE_GRAPH_TEXTS, (const uint8_t *)text.bytes, text.size);
}

static inline void begin_object(SondeGraphWriter *writer, uint64_t record, uint64_t id, bool array)
{
    put(writer, SONDE_GRAPH_RECORDS, record);
    put(writer, SONDE_GRAPH_IDS, sonde_graph_distance(writer->last_id, id));
    writer->last_id = writer->anchor = id;
    writer->in_array = array;
}

static uint64_t object_record(uint32_t class, bool special)
{
    return SONDE_GRAPH_FIRST_OBJECT + 2 * (uint64_t)class + special;
}

int sonde_graph_finish(SondeGraphWriter *writer)
{
    put(writer, SONDE_GRAPH_RECORDS, SONDE_GRAPH_END);
    flush(writer);
    return writer->status;
}

void sonde_graph_layout(SondeGraphWriter *writer, const SondeLayout *layout)
{
    put(writer, SONDE_GRAPH_RECORDS, SONDE_GRAPH_LAYOUT);
    put_detail(writer, layout->header_bytes);
    put_detail(writer, layout->reference_bytes);
    put_detail(writer, layout->alignment);
    put_detail(writer, layout->array_base);
    put_detail(writer, layout->redacted);
    writer->redacts = layout->redacted;
}

uint32_t sonde_graph_class(SondeGraphWriter *writer, const SondeGraphClass *class)
{
    begin_object(writer, SONDE_GRAPH_CLASS, class->id, false);
    put_text(writer, class->name);
    sonde_graph_reference(writer, class->super);
    sonde_graph_reference(writer, class->loader);
    sonde_graph_reference(writer, class->signers);
    sonde_graph_reference(writer, class->protection_domain);
    put_detail(writer, class->instance_bytes);
    put_detail(writer, class->class_bytes);
    put_detail(writer, class->n_statics);
    put_detail(writer, class->n_fields);
    return writer->n_classes++;
}

void sonde_graph_field(SondeGraphWriter *writer, SondeGraphText name, SondeJavaType type)
{
    put_text(writer, name);
    put_detail(writer, type);
}

void sonde_graph_static(SondeGraphWriter *writer, SondeGraphText name, SondeJavaType type,
                        uint64_t bits_or_id)
{
    sonde_graph_field(writer, name, type);
    if (type == SONDE_JAVA_OBJECT)
        sonde_graph_reference(writer, bits_or_id);
    else
        sonde_graph_value(writer, bits_or_id, sonde_java_width(type, 0));
}

void sonde_graph_instance(SondeGraphWriter *writer, uint64_t id, uint32_t class)
{
    begin_object(writer, object_record(class, false), id, false);
}

void sonde_graph_sized_instance(SondeGraphWriter *writer, uint64_t id, uint32_t class,
                                uint64_t bytes, uint32_t n_more)
{
    begin_object(writer, object_record(class, true), id, false);
    put(writer, SONDE_GRAPH_LENGTHS, bytes);
    put(writer, SONDE_GRAPH_LENGTHS, n_more);
}

void sonde_graph_array(SondeGraphWriter *writer, uint64_t id, uint32_t class, uint32_t length)
{
    begin_object(writer, object_record(class, false), id, true);
    put(writer, SONDE_GRAPH_LENGTHS, length);
}

static void digest(SondeGraphWriter *writer, const void *elements, size_t size)
{
    uint8_t hash[32];

    mbedtls_md_update(&writer->digest, elements, size);
    writer->undigested_bytes -= size;
    if (writer->undigested_bytes)
        return;
    mbedtls_md_finish(&writer->digest, hash);
    put_bytes(writer, SONDE_GRAPH_ELEMENTS, hash, sizeof(uint64_t));
}

void sonde_graph_primitive_array(SondeGraphWriter *writer, uint64_t id, uint32_t class,
                                 uint32_t length, uint64_t bytes)
{
    begin_object(writer, object_record(class, writer->redacts), id, true);
    put(writer, SONDE_GRAPH_LENGTHS, length);
    if (!writer->redacts)
        return;
    writer->undigested_bytes = sizeof writer->key + bytes;
    mbedtls_md_starts(&writer->digest);
    digest(writer, writer->key, sizeof writer->key);
}

void sonde_graph_reference(SondeGraphWriter *writer, uint64_t id)
{
    if (!id) {
        put(writer, SONDE_GRAPH_REFERENCES, 0);
        return;
    }
    uint64_t distance = sonde_graph_distance(writer->anchor, id);
    uint64_t code = distance << 1 | 1;
    if (distance >= SONDE_GRAPH_FAR) {
        unsigned slot = sonde_graph_slot(id);
        if (writer->far[slot] == id)
            code = (slot + 1) << 1;
        writer->far[slot] = id;
    }
    put(writer, SONDE_GRAPH_REFERENCES, code);
    if (writer->in_array)
        writer->anchor = id;
}

void sonde_graph_value(SondeGraphWriter *writer, uint64_t bits, unsigned width)
{
    make_room(writer, SONDE_GRAPH_VALUES);
    bits = writer->redacts ? 0 : htole64(bits);
    memcpy(writer->at[SONDE_GRAPH_VALUES], &bits, sizeof bits);
    writer->at[SONDE_GRAPH_VALUES] += width;
}

void sonde_graph_elements(SondeGraphWriter *writer, const void *little_endian, size_t size)
{
    if (!writer->redacts)
        put_bytes(writer, SONDE_GRAPH_ELEMENTS, little_endian, size);
    else if (size)
        digest(writer, little_endian, size);
}

void sonde_graph_root(SondeGraphWriter *writer, uint8_t kind, uint64_t id, uint32_t thread,
                      uint32_t frame)
{
    begin_object(writer, SONDE_GRAPH_ROOT, id, false);
    put_detail(writer, kind);
    put_detail(writer, thread);
    put_detail(writer, frame);
}

void sonde_graph_trace(SondeGraphWriter *writer, uint32_t number, uint32_t n_frames)
{
    put(writer, SONDE_GRAPH_RECORDS, SONDE_GRAPH_TRACE);
    put_detail(writer, number);
    put_detail(writer, n_frames);
}

void sonde_graph_frame(SondeGraphWriter *writer, const SondeGraphFrame *frame)
{
    put_text(writer, frame->class_name);
    put_text(writer, frame->method);
    put_text(writer, frame->signature);
    put_text(writer, frame->file);
    put_detail(writer, frame->line);
}

void sonde_graph_allocation(SondeGraphWriter *writer, uint64_t id, uint32_t trace,
                            uint32_t collections_survived, uint64_t age_ns)
{
    begin_object(writer, SONDE_GRAPH_ALLOCATION, id, false);
    put_detail(writer, trace);
    put_detail(writer, collections_survived);
    put_detail(writer, age_ns);
}
