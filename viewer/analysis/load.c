/* load.c: opens a file, whatever its format, plain or gzip. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <gio/gunixinputstream.h>
#include <zlib.h>

#include "format.h"

#define STEP_BYTES (1 << 20)

#define FORMAT(name) extern const SondeFormat sonde_##name##_format;
#include "formats.def"
#undef FORMAT

/* It has no magic number, so it is tried last. */
extern const SondeFormat sonde_collapsed_format;

static const SondeFormat *const formats[] = {
#define FORMAT(name) &sonde_##name##_format,
#include "formats.def"
#undef FORMAT
    &sonde_collapsed_format,
};

/* Appends up to `most` bytes, through all members. Returns whether the input ended properly. */
static bool gunzip(const SondeInput *input, GString *out, size_t most)
{
    size_t size;
    const uint8_t *start = g_bytes_get_data(input->bytes, &size), *end = start + size;
    z_stream stream = {.next_in = (Bytef *)start};
    int status = inflateInit2(&stream, 16 + MAX_WBITS);

    while (status == Z_OK && out->len < most && !g_cancellable_is_cancelled(input->cancel)) {
        size_t used = out->len, step = MIN(most - used, STEP_BYTES);
        g_string_set_size(out, used + step);
        stream.next_out = (Bytef *)out->str + used;
        stream.avail_out = step;
        stream.avail_in = MIN(end - stream.next_in, STEP_BYTES);
        status = inflate(&stream, Z_NO_FLUSH);
        g_string_set_size(out, used + step - stream.avail_out);
        if (status == Z_STREAM_END && stream.next_in < end && *stream.next_in == 0x1f)
            status = inflateReset(&stream);
        sonde_progress_report(input->progress, "Decompressing", stream.next_in - start, size);
    }
    inflateEnd(&stream);
    return status == Z_STREAM_END;
}

GBytes *sonde_input_contents(const SondeInput *input, SondeProfile *profile, GError **error)
{
    if (!input->gzip)
        return g_bytes_ref(input->bytes);

    size_t most = sonde_most_expanded(g_bytes_get_size(input->bytes));
    g_autoptr(GString) contents = g_string_new(nullptr);
    bool whole = gunzip(input, contents, most);
    if (g_cancellable_set_error_if_cancelled(input->cancel, error))
        return nullptr;
    if (contents->len == most) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                    "it expands to over %d times its size. If that is right, decompress it first",
                    SONDE_MAX_EXPANSION);
        return nullptr;
    }
    if (!whole)
        sonde_profile_add_note(profile,
                               "The gzip file is cut short or damaged, so this is partial.");
    return g_string_free_to_bytes(g_steal_pointer(&contents));
}

static GBytes *read_pipe(GInputStream *in, GCancellable *cancel, GError **error)
{
    g_autoptr(GOutputStream) out = g_memory_output_stream_new_resizable();
    if (g_output_stream_splice(out, in, G_OUTPUT_STREAM_SPLICE_CLOSE_TARGET, cancel, error) < 0)
        return nullptr;
    return g_memory_output_stream_steal_as_bytes(G_MEMORY_OUTPUT_STREAM(out));
}

static GBytes *read_file(const char *path, GCancellable *cancel, GError **error)
{
    struct stat status;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    g_autoptr(GInputStream) in = fd >= 0 ? g_unix_input_stream_new(fd, TRUE) : nullptr;

    int err = fd < 0 || fstat(fd, &status) ? errno : S_ISDIR(status.st_mode) ? EISDIR : 0;
    if (err) {
        g_set_error_literal(error, G_IO_ERROR, g_io_error_from_errno(err), g_strerror(err));
        return nullptr;
    }
    if (S_ISFIFO(status.st_mode))
        return read_pipe(in, cancel, error);

    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(fd, FALSE, error);
    return file ? g_mapped_file_get_bytes(file) : nullptr;
}

static gboolean check_depth(SondeProfile *profile, GError **error)
{
    const SondeDictionary *dictionary = sonde_profile_dictionary(profile);
    g_autofree uint32_t *depths = g_new0(uint32_t, dictionary->stacks.n);

    for (size_t id = 1; id < dictionary->stacks.n; id++) {
        depths[id] = depths[dictionary->stacks.items[id].caller] + 1;
        if (depths[id] > SONDE_MAX_STACK_FRAMES) {
            g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                        "it has a stack of more than %d frames", SONDE_MAX_STACK_FRAMES);
            return FALSE;
        }
    }
    return TRUE;
}

static gboolean load(SondeProfile *profile, SondeInput input, GError **error)
{
    g_autoptr(GString) head = g_string_new(nullptr);
    input.head = g_bytes_get_data(input.bytes, &input.head_size);
    input.head_size = MIN(input.head_size, SONDE_INPUT_HEAD_BYTES);
    input.gzip = input.head_size >= 2 && input.head[0] == 0x1f && input.head[1] == 0x8b;
    if (input.gzip) {
        gunzip(&input, head, SONDE_INPUT_HEAD_BYTES);
        input.head = (const uint8_t *)head->str;
        input.head_size = head->len;
    }

    g_autoptr(GString) known = g_string_new(nullptr);
    for (size_t i = 0; input.head_size && i < G_N_ELEMENTS(formats); i++) {
        if (formats[i]->recognises(input.head, input.head_size))
            return formats[i]->load(profile, &input, error) && check_depth(profile, error);
        g_string_append_printf(known, "%s%s", i ? ", " : "", formats[i]->name);
    }
    if (input.head_size)
        g_set_error(error, G_IO_ERROR, SONDE_ERROR_FOREIGN_FILE,
                    "it is not in a format that Sonde reads (%s)", known->str);
    else
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, "it is empty");
    return FALSE;
}

static SondeProfile *load_path(SondeInput input, GError **error)
{
    g_autoptr(GError) cause = nullptr;
    g_autoptr(SondeProfile) profile = sonde_profile_new();
    g_autoptr(GBytes) bytes = input.bytes = read_file(input.path, input.cancel, &cause);

    if (bytes && load(profile, input, &cause))
        return g_steal_pointer(&profile);

    g_autofree char *name = g_filename_display_name(input.path);
    g_set_error(error, cause->domain, cause->code, "Could not read “%s”: %s%s", name,
                cause->message, g_str_has_suffix(cause->message, ".") ? "" : ".");
    return nullptr;
}

SondeProfile *sonde_profile_load(const char *path, const SondeProgress *progress,
                                 GCancellable *cancel, GError **error)
{
    return load_path((SondeInput){path, .progress = progress, .cancel = cancel}, error);
}

SondeProfile *sonde_profile_load_samples(const char *path, const char *measure,
                                         const SondeProgress *progress, GCancellable *cancel,
                                         GError **error)
{
    return load_path((SondeInput){path, .only_samples = true, .measure = measure,
                                  .progress = progress, .cancel = cancel},
                     error);
}
