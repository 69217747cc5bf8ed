/* Chunks lie end to end. Each starts with the size of the one before, if that is free, and with its
 * own size, whose lowest bit says that the one before is in use. The last one is free.
 *
 * The application goes on splitting and merging them, so a step may land on what is no header any
 * more. The walk then goes back to an earlier header, or to the start. */
#include "ledger/chunks.h"

#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "ledger/glibc.h"
#include "vm/peek.h"

enum {
    PREVIOUS_IS_USED = 1,
    IS_MAPPED = 2,
    FLAGS = 7,
    MIN_CHUNK = 32,
    MAX_PREAMBLE = 4096, /* the heap's own header and the arena's state */
    WINDOW = 32 << 10,
    SMALL_WINDOW = 256,
    LARGE_CHUNK = 4 << 10,
    MARK_GAP = 256 << 10,
    MAX_RESTARTS = 3,
};

typedef struct {
    uint64_t previous_size, size;
} Header;

typedef struct {
    uintptr_t at; /* a header */
    int64_t free_bytes;
} Place;

typedef struct {
    int pages;
    int page_shift;
    uintptr_t begin, end; /* of the chunks; the end moves */
    uintptr_t states_page, window_begin, window_end;
    uint8_t states[SONDE_PAGE_BATCH];
    char window[WINDOW];
} Walk;

static SondePageState state_at(Walk *walk, uintptr_t address)
{
    uintptr_t page = address >> walk->page_shift;

    if (page - walk->states_page >= SONDE_PAGE_BATCH) {
        walk->states_page = page;
        sonde_pages_read(walk->pages, page << walk->page_shift, SONDE_PAGE_BATCH, walk->states);
    }
    return walk->states[page - walk->states_page];
}

static uintptr_t page_after(const Walk *walk, uintptr_t address)
{
    return ((address >> walk->page_shift) + 1) << walk->page_shift;
}

static int64_t resident_bytes(Walk *walk, uintptr_t at, uintptr_t end)
{
    int64_t bytes = 0;

    for (uintptr_t next; at < end; at = next) {
        next = MIN(page_after(walk, at), end);
        bytes += sonde_page_is_resident(state_at(walk, at)) ? (int64_t)(next - at) : 0;
    }
    return bytes;
}

/* Copies resident pages only, since reading any other would bring it in. */
static bool move_window(Walk *walk, uintptr_t at, size_t size)
{
    uintptr_t end = at, most = MIN(at + size, walk->end);

    while (end < most && sonde_page_is_resident(state_at(walk, end)))
        end = MIN(page_after(walk, end), most);
    walk->window_begin = at;
    walk->window_end = end > at && sonde_peek(walk->window, at, end - at) ? end : at;
    return walk->window_end > at;
}

/* False unless there is a header. Small chunks come in crowds. */
static bool read_header(Walk *walk, uintptr_t at, size_t last_size, Header *header)
{
    if ((at < walk->window_begin || at >= walk->window_end) &&
        !move_window(walk, at, last_size < LARGE_CHUNK ? WINDOW : SMALL_WINDOW))
        return false;
    memcpy(header, walk->window + (at - walk->window_begin), sizeof *header);

    uint64_t size = header->size & ~FLAGS;
    return !(header->size & IS_MAPPED) && size && size % sizeof *header == 0 && at < walk->end &&
           size <= walk->end - at;
}

/* Moves on by about `distance`, but not into the last chunk, which `has_ended` reports. False if
 * the headers do not fit together. A full heap ends with a fence of two headers in place of that
 * chunk. */
static bool advance(Walk *walk, Place *place, size_t distance, bool *has_ended)
{
    uintptr_t goal = place->at + distance;
    Header header;

    walk->end = sonde_malloc_chunks_end(walk->begin);
    if (!read_header(walk, place->at, 0, &header))
        return false;
    for (*has_ended = false; place->at < goal;) {
        size_t size = header.size & ~FLAGS;
        uintptr_t next = place->at + size;
        *has_ended = next + sizeof header >= walk->end;
        if (*has_ended)
            break;
        if (size < MIN_CHUNK || !read_header(walk, next, size, &header))
            return false;
        if (!(header.size & PREVIOUS_IS_USED)) {
            if (header.previous_size != size)
                return false;
            place->free_bytes += resident_bytes(walk, place->at, next);
        }
        place->at = next;
    }
    return true;
}

/* What comes before the first chunk differs between versions. Returns 0 if there seems to be none.
 */
static uintptr_t find_first_chunk(Walk *walk)
{
    bool has_ended;
    Header header;

    for (uintptr_t at = walk->begin; at < walk->begin + MAX_PREAMBLE; at += sizeof header)
        if (read_header(walk, at, 0, &header) && header.size & PREVIOUS_IS_USED &&
            advance(walk, &(Place){at}, MAX_PREAMBLE, &has_ended))
            return at;
    return 0;
}

static void forget_copies(Walk *walk)
{
    walk->states_page = walk->window_begin = walk->window_end = 0;
    walk->end = sonde_malloc_chunks_end(walk->begin);
}

/* Returns whether it reached the last chunk. Either way, `place` is as far as it came for sure. */
static bool walk_once(Walk *walk, Place *place)
{
    bool has_ended = false;

    forget_copies(walk);
    *place = (Place){find_first_chunk(walk)};
    for (int n_failures = 0; place->at && !has_ended && n_failures <= MAX_RESTARTS;) {
        Place next = *place;
        if (advance(walk, &next, MARK_GAP, &has_ended)) {
            *place = next;
            n_failures = 0;
        } else {
            forget_copies(walk);
            n_failures++;
        }
    }
    return has_ended;
}

void sonde_chunks_add(int pages, uintptr_t begin, uintptr_t end, SondeChunkSums *sums)
{
    static Walk walk;
    Place place;
    bool has_ended = false;

    walk = (Walk){pages, __builtin_ctz(getpagesize()), begin};
    for (int attempt = 0; !has_ended && attempt < MAX_RESTARTS; attempt++)
        has_ended = walk_once(&walk, &place);
    sums->free_bytes += place.free_bytes;
    *(has_ended ? &sums->free_bytes : &sums->unread_bytes) +=
        resident_bytes(&walk, MAX(place.at, begin), end);
}
