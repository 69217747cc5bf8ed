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

    g_autofree uint8_t *data = nullptr;
    size_t size = 0;
    return sonde_output_check(output, sonde_block_expand(block, &data, &size), error) &&
           sonde_output_write(output, data, size, error);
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
           (foreign ||
            sonde_output_check(output, sonde_file_write_label(fd, kind, request->name), error)) &&
           sonde_output_commit(output, error);
}

const char *sonde_client_session_command(const SondeClient *client)
{
    return sonde_client_agent(client)->attached ? "visit" : "record";
}

char **sonde_client_record(SondeClient *client, const SondeRecordRequest *request,
                           GCancellable *cancel, GError **error)
{
    const SondeSnapshotRequest *file = &request->file;
    g_autoptr(SondeOutput) output = sonde_output_open(file->path, file->overwrite, error);
    if (!output)
        return nullptr;
    int fd = sonde_output_fd(output);
    if (!sonde_output_check(output, sonde_file_write_header(fd), error))
        return nullptr;

    SondeRequest call = {sonde_client_session_command(client),
                         file->arguments,
                         file->progress,
                         on_snapshot_block,
                         output,
                         request->finish,
                         request->duration_ns};
    g_autoptr(GError) problem = nullptr;
    g_auto(GStrv) answers = sonde_client_call(client, &call, cancel, &problem);
    if (!answers) {
        if (g_error_matches(problem, G_IO_ERROR, G_IO_ERROR_CONNECTION_CLOSED) &&
            sonde_output_commit(output, nullptr))
            g_prefix_error(&problem, "“%s” holds what came until now. ", file->path);
        g_propagate_error(error, g_steal_pointer(&problem));
        return nullptr;
    }
    return sonde_output_check(output, sonde_file_write_label(fd, "performance", file->name),
                              error) &&
                   sonde_output_commit(output, error)
               ? g_steal_pointer(&answers)
               : nullptr;
}
