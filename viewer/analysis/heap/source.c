#include "source.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <zlib.h>

#include <sonde/text.h>

#include "format.h"
#include "replay.h"

#define ATTACHMENT "heap"
#define STEP_BYTES (1 << 20)
#define LEAST_MEMORY_LIMIT (16 << 20)

typedef struct {
    SondeLock lock;
    int fd; /* of the file as it was given; -1 for a snapshot */
    bool gzip;
    GHashTable *heaps; /* by the dump's number */
} Source;

static void free_source(void *data)
{
    Source *source = data;

    g_hash_table_unref(source->heaps);
    if (source->fd >= 0)
        close(source->fd);
    g_free(source);
}

static Source *attach_source(SondeProfile *profile, int fd, bool gzip)
{
    Source *source = g_new0(Source, 1);

    source->fd = fd;
    source->gzip = gzip;
    source->heaps =
        g_hash_table_new_full(nullptr, nullptr, nullptr, (GDestroyNotify)sonde_heap_free);
    return sonde_profile_attach(profile, ATTACHMENT, source, free_source);
}

bool sonde_profile_has_heap(SondeProfile *profile)
{
    size_t n;
    const SondeBlockView *blocks = sonde_profile_blocks(profile, &n);

    for (size_t i = 0; i < n; i++)
        if (blocks[i].kind == SONDE_BLOCK_HEAP)
            return true;
    return sonde_profile_attachment(profile, ATTACHMENT) != nullptr;
}

/* A block ends with the checksum of its content. */
static char *graph_key(SondeProfile *profile)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    size_t n;
    const SondeBlockView *blocks = sonde_profile_blocks(profile, &n);

    g_checksum_update(sum, (const uint8_t *)SONDE_VERSION, -1);
    for (size_t i = 0; i < n; i++) {
        const size_t tail =
            blocks[i].compressed && i && i + 1 < n ? MIN(blocks[i].size, 64) : blocks[i].size;
        g_checksum_update(sum, (const uint8_t *)&blocks[i].size, sizeof blocks[i].size);
        g_checksum_update(sum, blocks[i].payload + blocks[i].size - tail, tail);
    }
    return g_strndup(g_checksum_get_string(sum), 32);
}

static SondeExpansion plan_expansion(SondeProfile *profile, int fd, bool plain)
{
    const char *time = sonde_profile_property(profile, "capture_time");
    g_autoptr(GDateTime) taken = time ? g_date_time_new_from_iso8601(time, nullptr) : nullptr;
    SondeExpansion expansion = {
        .fd = fd, .epoch_ms = taken ? g_date_time_to_unix(taken) * 1000 : 0, .plain = plain};

    expansion.blocks = sonde_profile_blocks(profile, &expansion.n_blocks);
    return expansion;
}

/* Copies a file that may be gzip, of any number of members. What is cut short gives what it has.
 * Returns 0 or a negative errno, which is -EBADMSG if it does not match its checksum. */
static int copy_plain(int from, int to, const SondeWatch *watch)
{
    const off_t size = lseek(from, 0, SEEK_END);
    gzFile file =
        lseek(from, 0, SEEK_SET) == 0 ? gzdopen(fcntl(from, F_DUPFD_CLOEXEC, 0), "r") : nullptr;
    if (!file)
        return -errno;

    g_autofree uint8_t *buffer = g_malloc(STEP_BYTES);
    int n = 0, err = 0;
    gzbuffer(file, STEP_BYTES / 4);
    while (!err && (n = gzread(file, buffer, STEP_BYTES)) > 0) {
        sonde_progress_report(watch->progress, "Decompressing", gzoffset(file), size);
        err =
            g_cancellable_is_cancelled(watch->cancel) ? -ECANCELED : sonde_write_all(to, buffer, n);
        if ((size_t)gztell(file) > sonde_most_expanded(size))
            err = -E2BIG;
    }
    gzclose(file);
    return n < 0 ? -EBADMSG : err;
}

/* Returns false unless the failure is one of reading. */
static bool explain_reading(int err, const SondeWatch *watch, GError **error)
{
    if (err == -EBADMSG)
        sonde_refuse(error, "The dump's gzip data is damaged. Copy the file again, or open "
                            "what `gzip -dc` can save of it.");
    if (err == -ENOTSUP)
        sonde_refuse(error, "The heap's format is newer than this release reads. Upgrade Sonde.");
    if (err == -E2BIG)
        sonde_refuse(
            error,
            "The dump expands to over " G_STRINGIFY(
                SONDE_MAX_EXPANSION) " times its size. If that is right, decompress it first.");
    return err == -EBADMSG || err == -ENOTSUP || err == -E2BIG ||
           g_cancellable_set_error_if_cancelled(watch->cancel, error);
}

/* A plain copy has the application's secrets, and must not outlive the file that the user knows
 * of. So it never gets a name, and the cache keeps only what was worked out from it. */
static int open_plain(SondeProfile *profile, const Source *source, const char *key,
                      const SondeWatch *watch, GError **error)
{
    if (source->fd >= 0 && !source->gzip)
        return fcntl(source->fd, F_DUPFD_CLOEXEC, 0);

    int fd = sonde_cache_scratch_file(error);
    if (fd < 0)
        return fd;

    const SondeExpansion expansion = plan_expansion(profile, fd, false);
    int err = source->fd >= 0 ? copy_plain(source->fd, fd, watch)
                              : sonde_replay_record(&expansion, key, watch);
    if (!err)
        return fd;
    if (!explain_reading(err, watch, error))
        sonde_cache_set_write_error(error, -err);
    close(fd);
    return -1;
}

static gboolean read_options(const SondeQuery *query, SondeHeapRequest *request, GError **error)
{
    const char *limit = sonde_query_get(query, "memory-limit");
    int64_t dump = 1, bytes = 0;

    if (!sonde_query_number(query, "dump", &dump, error))
        return FALSE;
    if (dump < 1 || dump > INT32_MAX)
        return sonde_usage_error(error, "--dump counts from 1.");
    if (limit && (!sonde_parse_size(limit, &bytes) || bytes < LEAST_MEMORY_LIMIT))
        return sonde_usage_error(
            error, "--memory-limit takes a size of 16m or more, such as 2g, not “%s”.", limit);
    *request = (SondeHeapRequest){.dump = dump, .memory_limit_bytes = bytes};
    return TRUE;
}

static Source *require_source(SondeProfile *profile, GError **error)
{
    if (sonde_profile_has_heap(profile))
        return attach_source(profile, -1, false);
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                        "There is no heap in this recording. Take one with `sonde snapshot TARGET "
                        "--kind memory`, or open an HPROF file.");
    return nullptr;
}

/* Returns nullptr unless the cache has all that this takes. */
static SondeHeap *reopen_graph(SondeProfile *profile, SondeHeapRequest request,
                               const SondeWatch *watch)
{
    if ((request.fd = sonde_cache_scratch_file(nullptr)) < 0)
        return nullptr;

    const SondeExpansion expansion = plan_expansion(profile, request.fd, false);
    SondeReplay *replay = sonde_replay_new(&expansion, request.key, watch);
    if (!replay) {
        close(request.fd);
        return nullptr;
    }
    request.filler = (SondeFiller){sonde_replay_fill, replay, sonde_replay_free};
    return sonde_heap_open(&request, watch, nullptr);
}

static SondeHeap *open_heap(SondeProfile *profile, const SondeQuery *query, const SondeWatch *watch,
                            GError **error)
{
    SondeHeapRequest request = {};
    Source *source =
        read_options(query, &request, error) ? require_source(profile, error) : nullptr;
    if (!source)
        return nullptr;

    SONDE_HOLD(&source->lock);
    SondeHeap *heap = g_hash_table_lookup(source->heaps, GUINT_TO_POINTER(request.dump));
    if (heap)
        return heap;

    g_autofree char *key = source->fd >= 0 ? sonde_cache_key(source->fd) : graph_key(profile);
    request.key = key;
    heap = source->fd < 0 ? reopen_graph(profile, request, watch) : nullptr;
    if (!heap && (request.fd = open_plain(profile, source, key, watch, error)) >= 0)
        heap = sonde_heap_open(&request, watch, error);
    if (heap)
        g_hash_table_insert(source->heaps, GUINT_TO_POINTER(request.dump), heap);
    return heap;
}

SondeHeap *sonde_profile_heap(SondeProfile *profile, const SondeQuery *query, SondeHeapNeed need,
                              GCancellable *cancel, GError **error)
{
    static bool (*const builders[])(SondeHeap *, const SondeWatch *, GError **) = {
        nullptr, sonde_heap_need_tree, sonde_heap_need_places, sonde_heap_need_paths};
    const SondeWatch watch = {sonde_query_progress(query), cancel};
    SondeHeap *heap = open_heap(profile, query, &watch, error);

    return heap && (!builders[need] || builders[need](heap, &watch, error)) ? heap : nullptr;
}

gboolean sonde_heap_write_hprof(SondeProfile *profile, const SondeQuery *query, int fd,
                                GCancellable *cancel, GError **error)
{
    const SondeWatch watch = {sonde_query_progress(query), cancel};
    Source *source = require_source(profile, error);
    if (!source)
        return FALSE;

    SONDE_HOLD(&source->lock);
    const SondeExpansion expansion = plan_expansion(profile, fd, true);
    int err = source->fd >= 0 ? copy_plain(source->fd, fd, &watch)
                              : sonde_graph_expand(&expansion, &watch);
    if (err && !explain_reading(err, &watch, error))
        g_set_error(error, G_IO_ERROR, g_io_error_from_errno(-err),
                    "The dump cannot be written: %s.", g_strerror(-err));
    return !err;
}

/* What came through a pipe is in memory, and the engine reads files. */
static int open_input(const SondeInput *input, GError **error)
{
    const bool is_file = g_file_test(input->path, G_FILE_TEST_IS_REGULAR);
    int fd = is_file ? open(input->path, O_RDONLY | O_CLOEXEC) : sonde_cache_scratch_file(error);

    if (is_file && fd < 0)
        g_set_error_literal(error, G_IO_ERROR, g_io_error_from_errno(errno), g_strerror(errno));
    if (is_file || fd < 0)
        return fd;

    int err = sonde_write_all(fd, g_bytes_get_data(input->bytes, nullptr),
                              g_bytes_get_size(input->bytes));
    if (err) {
        sonde_cache_set_write_error(error, -err);
        close(fd);
    }
    return err ? -1 : fd;
}

static gboolean load(SondeProfile *profile, const SondeInput *input, GError **error)
{
    int fd = open_input(input, error);
    if (fd < 0)
        return FALSE;

    attach_source(profile, fd, input->gzip);
    sonde_profile_set_property(profile, "snapshot_kind", "hprof");
    return TRUE;
}

const SondeFormat sonde_hprof_format = {"HPROF", sonde_hprof_recognises, load};
