/* save.c: writes what an agent sends into a file on this machine. */
#include <sonde/client.h>

#include <errno.h>
#include <stdlib.h>

#include <sonde/encoder.h>
#include <sonde/output.h>

static gboolean on_snapshot_block(void *output, const SondeBlockView *block, GError **error)
{
    return sonde_output_write(output, block->payload - SONDE_BLOCK_HEADER_BYTES,
                              SONDE_BLOCK_HEADER_BYTES + block->size, error);
}

static gboolean on_foreign_block(void *output, const SondeBlockView *block, GError **error)
{
    if (block->kind != SONDE_BLOCK_BYTES)
        return TRUE;

    g_autofree uint8_t *data = NULL;
    size_t size = 0;
    return sonde_output_check(output, sonde_block_expand(block, &data, &size), error) &&
           sonde_output_write(output, data, size, error);
}

static int write_label(int fd, const char *kind, const char *name)
{
    SondeDictionary *dictionary = sonde_dictionary_new(NULL);
    SondeEncoder *encoder = dictionary ? sonde_encoder_new(dictionary, true) : NULL;
    SondeBlock *block = NULL;

    if (encoder) {
        sonde_encoder_property(encoder, "snapshot_kind", kind);
        if (name)
            sonde_encoder_property(encoder, "snapshot_name", name);
        block = sonde_encoder_flush(encoder, &(SondeFlushInfo){0});
    }
    int err = block ? sonde_write_all(fd, block->bytes, block->size) : -ENOMEM;
    sonde_block_unref(block);
    sonde_encoder_free(encoder);
    sonde_dictionary_free(dictionary);
    return err ? err : sonde_file_write_end(fd);
}

gboolean sonde_client_save(SondeClient *client, const SondeSnapshotRequest *request,
                           GCancellable *cancel, GError **error)
{
    const char *kind = request->kind ? request->kind : "performance";
    bool foreign = g_str_equal(kind, "hprof");

    g_autoptr(SondeOutput) output = sonde_output_open(request->path, request->overwrite, error);
    if (!output)
        return FALSE;
    int fd = sonde_output_fd(output);
    if (!foreign && !sonde_output_check(output, sonde_file_write_header(fd), error))
        return FALSE;

    SondeRequest call = {kind, request->arguments, request->progress,
                         foreign ? on_foreign_block : on_snapshot_block, output};
    g_auto(GStrv) answers = sonde_client_call(client, &call, cancel, error);
    return answers &&
           (foreign || sonde_output_check(output, write_label(fd, kind, request->name), error)) &&
           sonde_output_commit(output, error);
}
