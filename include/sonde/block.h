/* block.h: the unit of framing, on a connection and in a snapshot. See docs/format.md. */
#pragma once

#include <stdatomic.h>

#include <protobuf-c/protobuf-c.h>

#include <sonde/base.h>

#define SONDE_PROTOCOL_VERSION 1
#define SONDE_FORMAT_VERSION 1

#define SONDE_BLOCK_HEADER_BYTES 8
#define SONDE_BLOCK_MAX_BYTES (64u << 20) /* of a payload, stored or expanded */

typedef enum {
    SONDE_BLOCK_CONTROL = 1, /* a Control message; only on connections */
    SONDE_BLOCK_FLUSH = 2,   /* a Flush message */
    SONDE_BLOCK_END = 3,     /* the snapshot was finished; empty */
    SONDE_BLOCK_HEAP = 4,    /* part of an object graph */
    SONDE_BLOCK_BYTES = 5,   /* part of another tool's file; only on connections */
} SondeBlockKind;

/* A block in memory that someone else owns. The header comes right before the payload. */
typedef struct {
    SondeBlockKind kind;
    bool compressed; /* one zstd frame, with its size and checksum */
    const uint8_t *payload;
    size_t size;
} SondeBlockView;

/* A whole block, header included. Immutable, so threads and clients share it. */
typedef struct {
    atomic_uint references;
    size_t size;
    uint8_t bytes[];
} SondeBlock;

/* Each returns nullptr without memory, or for more than SONDE_BLOCK_MAX_BYTES. */
SondeBlock *sonde_block_new(SondeBlockKind kind, const void *data, size_t size, bool compress);
SondeBlock *sonde_block_pack(SondeBlockKind kind, const ProtobufCMessage *message, bool compress);
SondeBlock *sonde_block_copy(const SondeBlockView *view);

SondeBlock *sonde_block_ref(SondeBlock *block);
void sonde_block_unref(SondeBlock *block); /* accepts nullptr */
SondeBlockView sonde_block_view(const SondeBlock *block);

/* For writers that cannot allocate. Signal-safe. */
void sonde_block_write_header(uint8_t *header, SondeBlockKind kind, bool compressed, size_t size);

/* Reads the block at the start of `data`. Returns 0, -EBADMSG, or -EAGAIN if it is incomplete;
 * then view->size is the payload's size if the header was whole, and 0 if not. */
int sonde_block_parse(const uint8_t *data, size_t size, SondeBlockView *view);

/* The size that the payload claims to expand to; huge if it is damaged. */
uint64_t sonde_block_expanded_size(const SondeBlockView *view);

/* Gives the payload, expanded and checked, to be freed. Returns 0, -EBADMSG or -ENOMEM. */
int sonde_block_expand(const SondeBlockView *view, uint8_t **data, size_t *size);

/* Returns nullptr if the block is damaged. Free with protobuf_c_message_free_unpacked(). */
void *sonde_block_unpack(const SondeBlockView *view, const ProtobufCMessageDescriptor *type);

/* A snapshot is this header, then blocks. */
#define SONDE_FILE_HEADER_BYTES 12
int sonde_file_write_header(int fd);
/* Returns the format version, or 0 if this is not a snapshot. */
uint32_t sonde_file_version(const uint8_t *data, size_t size);
int sonde_file_write_end(int fd);
