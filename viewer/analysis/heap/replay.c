#include "replay.h"

#include <fcntl.h>
#include <unistd.h>

#include "engine/cache.h"
#include "hprof-writer.h"

/* Changes with the marks' layout, and with any byte of the expansion. */
#define MARKS_NAME "%s.marks1"

typedef enum {
    PART_EMPTY,
    PART_FILLING,
    PART_FULL
} PartState;

struct SondeReplay {
    SondeExpansion expansion;
    SondeGraphDefinitions *definitions;
    GMappedFile *file;
    const SondeGraphMark *marks; /* a part lies between each two */
    size_t n_parts;
    SondeLock lock;
    PartState *states;
};

typedef struct {
    int fd, err;
    bool is_whole;
} Recorder;

static void keep_mark(void *data, const SondeGraphMark *mark)
{
    Recorder *recorder = data;

    if (!recorder->err)
        recorder->err = sonde_write_all(recorder->fd, mark, sizeof *mark);
    recorder->is_whole = mark->is_end;
}

int sonde_replay_record(const SondeExpansion *expansion, const char *key, const SondeWatch *watch)
{
    g_autofree char *name = g_strdup_printf(MARKS_NAME, key);
    Recorder recorder = {sonde_cache_scratch_file(nullptr)};
    SondeExpansion marked = *expansion;

    marked.on_mark = keep_mark;
    marked.data = &recorder;
    int err = sonde_graph_expand(&marked, watch);
    if (!err && !recorder.err && recorder.is_whole)
        sonde_cache_publish(recorder.fd, name);
    if (recorder.fd >= 0)
        close(recorder.fd);
    return err;
}

static GMappedFile *map_marks(const char *key)
{
    g_autofree char *name = g_strdup_printf(MARKS_NAME, key);
    int fd = sonde_cache_open(name);
    if (fd < 0)
        return nullptr;

    GMappedFile *file = g_mapped_file_new_from_fd(fd, FALSE, nullptr);
    close(fd);
    return file;
}

/* A part that waits for its reader looks like one segment, which the outline steps over. */
static int start_part(SondeReplay *replay, size_t part, const SondeWatch *watch)
{
    const SondeGraphMark *mark = &replay->marks[part];
    const uint64_t bytes = mark[1].offset - mark->offset;

    if (!mark[1].follows_definitions && bytes <= UINT32_MAX)
        return sonde_hprof_write_segment_head(replay->expansion.fd, mark->offset, bytes);
    replay->states[part] = PART_FULL;
    return sonde_graph_expand_part(&replay->expansion, replay->definitions, mark, watch);
}

SondeReplay *sonde_replay_new(const SondeExpansion *expansion, const char *key,
                              const SondeWatch *watch)
{
    g_autoptr(GMappedFile) file = map_marks(key);
    const size_t n_marks = file ? g_mapped_file_get_length(file) / sizeof(SondeGraphMark) : 0;
    const SondeGraphMark *marks = file ? (void *)g_mapped_file_get_contents(file) : nullptr;

    /* The space is taken at once, since a reader has no way to report a full disk. */
    if (n_marks < 2 || !marks[n_marks - 1].is_end ||
        posix_fallocate(expansion->fd, 0, (off_t)marks[n_marks - 1].offset))
        return nullptr;

    SondeReplay *replay = g_new(SondeReplay, 1);
    *replay = (SondeReplay){
        *expansion,  sonde_graph_definitions_new(),       g_steal_pointer(&file), marks,
        n_marks - 1, .states = g_new0(PartState, n_marks)};
    replay->expansion.blocks =
        g_memdup2(expansion->blocks, expansion->n_blocks * sizeof *expansion->blocks);
    for (size_t part = 0; replay && part < replay->n_parts; part++)
        if (start_part(replay, part, watch))
            g_clear_pointer(&replay, sonde_replay_free);
    return replay;
}

void sonde_replay_free(void *data)
{
    SondeReplay *replay = data;

    sonde_graph_definitions_free(replay->definitions);
    g_mapped_file_unref(replay->file);
    g_free((void *)replay->expansion.blocks);
    g_free(replay->states);
    g_free(replay);
}

static size_t find_part(const SondeReplay *replay, uint64_t offset)
{
    size_t low = 0, high = replay->n_parts;

    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(replay->marks[middle].offset <= offset ? &low : &high) = middle;
    }
    return low;
}

void sonde_replay_fill(void *data, uint64_t offset)
{
    SondeReplay *replay = data;
    const size_t part = find_part(replay, offset);
    SONDE_HOLD(&replay->lock);

    while (replay->states[part] == PART_FILLING)
        sonde_lock_wait(&replay->lock);
    if (replay->states[part] == PART_FULL)
        return;

    replay->states[part] = PART_FILLING;
    sonde_unlock(&replay->lock);
    sonde_graph_expand_part(&replay->expansion, replay->definitions, &replay->marks[part],
                            &(SondeWatch){});
    sonde_lock(&replay->lock);
    replay->states[part] = PART_FULL;
    sonde_lock_wake_all(&replay->lock);
}
