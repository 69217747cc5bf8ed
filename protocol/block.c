#include <sonde/block.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <zstd.h>

#define COMPRESSION_LEVEL 1

/* As in PNG, the first and the last bytes catch a transfer as text. */
static const uint8_t magic[8] = {0x89, 'S', 'O', 'N', 'D', 'E', '\r', '\n'};

static uint32_t read_u32(const uint8_t *at)
{
    return at[0] | at[1] << 8 | at[2] << 16 | (uint32_t)at[3] << 24;
}

static void write_u32(uint8_t *at, uint32_t value)
{
    for (int i = 0; i < 4; i++)
        at[i] = value >> 8 * i;
}

static uint16_t header_check(const uint8_t *header)
{
    uint16_t check = 0x50de;
    for (int i = 0; i < 6; i++)
        check = check * 251 + header[i];
    return check;
}

void sonde_block_write_header(uint8_t *header, SondeBlockKind kind, bool compressed, size_t size)
{
    write_u32(header, size);
    header[4] = kind;
    header[5] = compressed;
    header[6] = header_check(header);
    header[7] = header_check(header) >> 8;
}

int sonde_block_parse(const uint8_t *data, size_t size, SondeBlockView *view)
{
    *view = (SondeBlockView){};
    if (size < SONDE_BLOCK_HEADER_BYTES)
        return -EAGAIN;
    if ((data[6] | data[7] << 8) != header_check(data) || data[5] > 1 ||
        read_u32(data) > SONDE_BLOCK_MAX_BYTES)
        return -EBADMSG;

    *view = (SondeBlockView){data[4], data[5], data + SONDE_BLOCK_HEADER_BYTES, read_u32(data)};
    return view->size <= size - SONDE_BLOCK_HEADER_BYTES ? 0 : -EAGAIN;
}

SondeBlock *sonde_block_copy(const SondeBlockView *view)
{
    if (view->size > SONDE_BLOCK_MAX_BYTES)
        return nullptr;
    SondeBlock *block = malloc(sizeof *block + SONDE_BLOCK_HEADER_BYTES + view->size);
    if (!block)
        return nullptr;

    atomic_init(&block->references, 1);
    block->size = SONDE_BLOCK_HEADER_BYTES + view->size;
    sonde_block_write_header(block->bytes, view->kind, view->compressed, view->size);
    if (view->size)
        memcpy(block->bytes + SONDE_BLOCK_HEADER_BYTES, view->payload, view->size);
    return block;
}

SondeBlock *sonde_block_new(SondeBlockKind kind, const void *data, size_t size, bool compress)
{
    if (!compress || size > SONDE_BLOCK_MAX_BYTES)
        return sonde_block_copy(&(SondeBlockView){kind, false, data, size});

    SondeBlock *block = nullptr;
    size_t room = ZSTD_compressBound(size);
    uint8_t *packed = malloc(room);
    ZSTD_CCtx *context = ZSTD_createCCtx();
    if (packed && context) {
        ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
        ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
        size = ZSTD_compress2(context, packed, room, data, size);
        if (!ZSTD_isError(size))
            block = sonde_block_copy(&(SondeBlockView){kind, true, packed, size});
    }
    ZSTD_freeCCtx(context);
    free(packed);
    return block;
}

SondeBlock *sonde_block_pack(SondeBlockKind kind, const ProtobufCMessage *message, bool compress)
{
    uint8_t *data = malloc(protobuf_c_message_get_packed_size(message) + 1);
    if (!data)
        return nullptr;

    SondeBlock *block =
        sonde_block_new(kind, data, protobuf_c_message_pack(message, data), compress);
    free(data);
    return block;
}

SondeBlock *sonde_block_ref(SondeBlock *block)
{
    atomic_fetch_add(&block->references, 1);
    return block;
}

void sonde_block_unref(SondeBlock *block)
{
    if (block && atomic_fetch_sub(&block->references, 1) == 1)
        free(block);
}

SondeBlockView sonde_block_view(const SondeBlock *block)
{
    SondeBlockView view;
    sonde_block_parse(block->bytes, block->size, &view);
    return view;
}

uint64_t sonde_block_expanded_size(const SondeBlockView *view)
{
    return view->compressed ? ZSTD_getFrameContentSize(view->payload, view->size) : view->size;
}

int sonde_block_expand(const SondeBlockView *view, uint8_t **data, size_t *size)
{
    /* zstd's "unknown" and "error" sizes are huge, so the limit refuses them too. */
    const uint64_t expanded = sonde_block_expanded_size(view);
    if (expanded > SONDE_BLOCK_MAX_BYTES)
        return -EBADMSG;

    uint8_t *bytes = malloc(expanded + 1);
    if (!bytes)
        return -ENOMEM;
    if (!view->compressed) {
        memcpy(bytes, view->payload, expanded);
    } else if (ZSTD_decompress(bytes, expanded, view->payload, view->size) != expanded) {
        free(bytes);
        return -EBADMSG;
    }
    *data = bytes;
    *size = expanded;
    return 0;
}

void *sonde_block_unpack(const SondeBlockView *view, const ProtobufCMessageDescriptor *type)
{
    uint8_t *data;
    size_t size;
    if (sonde_block_expand(view, &data, &size))
        return nullptr;

    ProtobufCMessage *message = protobuf_c_message_unpack(type, nullptr, size, data);
    free(data);
    return message;
}

int sonde_file_write_header(int fd)
{
    uint8_t header[SONDE_FILE_HEADER_BYTES];

    memcpy(header, magic, sizeof magic);
    write_u32(header + sizeof magic, SONDE_FORMAT_VERSION);
    return sonde_write_all(fd, header, sizeof header);
}

uint32_t sonde_file_version(const uint8_t *data, size_t size)
{
    if (size < SONDE_FILE_HEADER_BYTES || memcmp(data, magic, sizeof magic) != 0)
        return 0;
    return read_u32(data + sizeof magic);
}

int sonde_file_write_end(int fd)
{
    uint8_t header[SONDE_BLOCK_HEADER_BYTES];

    sonde_block_write_header(header, SONDE_BLOCK_END, false, 0);
    return sonde_write_all(fd, header, sizeof header);
}
