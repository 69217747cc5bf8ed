/* label.c: the last flush of a saved snapshot, which says what it is. */
#include <errno.h>

#include <sonde/encoder.h>

int sonde_file_write_label(int fd, const char *kind, const char *name)
{
    SondeDictionary *dictionary = sonde_dictionary_new(nullptr);
    SondeEncoder *encoder = dictionary ? sonde_encoder_new(dictionary, true) : nullptr;
    SondeBlock *block = nullptr;

    if (encoder) {
        sonde_encoder_property(encoder, "snapshot_kind", kind);
        if (name)
            sonde_encoder_property(encoder, "snapshot_name", name);
        block = sonde_encoder_flush(encoder, &(SondeFlushInfo){});
    }
    int err = block ? sonde_write_all(fd, block->bytes, block->size) : -ENOMEM;
    sonde_block_unref(block);
    sonde_encoder_free(encoder);
    sonde_dictionary_free(dictionary);
    return err ? err : sonde_file_write_end(fd);
}
