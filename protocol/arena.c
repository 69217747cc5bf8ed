#include "arena.h"

#include <stdlib.h>
#include <string.h>

#include <sonde/text.h>

#define PAGE_BYTES 16000

struct SondeArenaPage {
    struct SondeArenaPage *previous;
    char bytes[];
};

char *sonde_arena_alloc(SondeArena *arena, size_t size)
{
    if (size > arena->left) {
        size_t room = size > PAGE_BYTES ? size : PAGE_BYTES;
        struct SondeArenaPage *page = malloc(sizeof *page + room);
        if (!page)
            return nullptr;
        page->previous = arena->page;
        arena->page = page;
        arena->left = room;
    }
    arena->bytes += size;
    arena->left -= size;
    return arena->page->bytes + arena->left;
}

char *sonde_arena_copy(SondeArena *arena, const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = sonde_arena_alloc(arena, size);
    if (copy)
        sonde_text_clean(memcpy(copy, text, size));
    return copy;
}

void sonde_arena_clear(SondeArena *arena)
{
    while (arena->page) {
        struct SondeArenaPage *previous = arena->page->previous;
        free(arena->page);
        arena->page = previous;
    }
    *arena = (SondeArena){};
}
