/* snapshot.c: reads Sonde's own files. */
#include <errno.h>

#include "format.h"

static bool recognises(const uint8_t *head, size_t size)
{
    return sonde_file_version(head, size) != 0;
}

static gboolean read_blocks(SondeProfile *profile, const SondeInput *input, const uint8_t *data,
                            size_t size, GError **error)
{
    size_t at = SONDE_FILE_HEADER_BYTES, first_damage = 0;
    SondeBlockView block;
    int err;

    while (!(err = sonde_block_parse(data + at, size - at, &block)) &&
           block.kind != SONDE_BLOCK_END) {
        if (g_cancellable_set_error_if_cancelled(input->cancel, error))
            return FALSE;
        sonde_progress_report(input->progress, "Reading", at, size);
        if (!sonde_profile_feed_in_place(profile, &block, NULL) && !first_damage)
            first_damage = at;
        at += SONDE_BLOCK_HEADER_BYTES + block.size;
    }

    if (err && at == SONDE_FILE_HEADER_BYTES) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                            "it is cut short or damaged before its first second of data");
        return FALSE;
    }
    if (first_damage)
        sonde_profile_add_note(profile,
                               "The snapshot is damaged at byte %zu. What depends on that part is "
                               "missing; the rest is shown.",
                               first_damage);
    if (err)
        sonde_profile_add_note(profile,
                               "The snapshot is partial: it is %s at byte %zu. What came before is "
                               "shown.",
                               err == -EAGAIN ? "cut short, or still being written," : "damaged",
                               at);
    return TRUE;
}

static gboolean load(SondeProfile *profile, const SondeInput *input, GError **error)
{
    uint32_t version = sonde_file_version(input->head, input->head_size);
    if (version > SONDE_FORMAT_VERSION) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                    "its format, version %u, is newer than this release reads (%d). Upgrade Sonde",
                    version, SONDE_FORMAT_VERSION);
        return FALSE;
    }

    GBytes *bytes = sonde_input_contents(input, profile, error);
    if (!bytes)
        return FALSE;
    sonde_profile_attach(profile, "snapshot-bytes", bytes, (GDestroyNotify)g_bytes_unref);
    return read_blocks(profile, input, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
                       error);
}

const SondeFormat sonde_snapshot_format = {"Sonde snapshot", recognises, load};
