/* The payloads of a snapshot: flushes and object graphs. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GByteArray) file = g_byte_array_new();

    g_byte_array_append(file, (const uint8_t *)"\x89SONDE\r\n\1\0\0\0", SONDE_FILE_HEADER_BYTES);
    for (SondeBlock *block; (block = fuzz_take_block(&data, &size)); sonde_block_unref(block))
        g_byte_array_append(file, block->bytes, block->size);
    fuzz_open(file->data, file->len);
    return 0;
}
