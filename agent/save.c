#include "save.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <sonde/encoder.h>

#include "call.h"
#include "snapshot-file.h"

typedef struct {
    int fd, err;
    bool foreign;
} File;

static int write_block(void *data, SondeBlock *block)
{
    File *file = data;
    SondeBlockView view = sonde_block_view(block);

    if (file->foreign && view.kind == SONDE_BLOCK_BYTES) {
        uint8_t *bytes = nullptr;
        size_t size;
        if (!(file->err = sonde_block_expand(&view, &bytes, &size)))
            file->err = sonde_write_all(file->fd, bytes, size);
        free(bytes);
    } else if (!file->foreign && view.kind != SONDE_BLOCK_CONTROL) {
        file->err = sonde_write_all(file->fd, block->bytes, block->size);
    }
    return file->err;
}

int sonde_save(JNIEnv *jni, const SondeSave *save, char *path, SondeError *error)
{
    File file = {sonde_snapshot_create(save->pattern, path, error)};
    if (file.fd < 0)
        return file.fd;

    /* Another tool's file has no header of ours. */
    file.foreign = strcmp(save->kind, "hprof") == 0;
    if (file.foreign && (ftruncate(file.fd, 0) || lseek(file.fd, 0, SEEK_SET)))
        file.err = -errno;

    SondeWaitingCall call = {save->kind, (const char *[]){"redact"}, save->redacts, write_block,
                             &file};
    int err = file.err ? 0 : sonde_call_wait(jni, &call, error);
    if (!err && !file.err && !file.foreign)
        file.err = sonde_file_write_label(file.fd, save->kind, save->name);
    if (close(file.fd) && !file.err)
        file.err = -errno;

    if (file.err)
        err = sonde_fail(error, file.err, "Could not write “%s”: %s.", path, strerror(-file.err));
    if (err)
        unlink(path);
    return err;
}
