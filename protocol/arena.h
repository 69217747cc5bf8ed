/* arena.h: texts that never move and are freed together. A zeroed arena is empty. */
#pragma once

#include <stddef.h>

typedef struct {
    struct SondeArenaPage *page;
    size_t left;
    size_t bytes; /* handed out so far */
} SondeArena;

/* Both return nullptr without memory. The copy is valid UTF-8. */
char *sonde_arena_alloc(SondeArena *arena, size_t size);
char *sonde_arena_copy(SondeArena *arena, const char *text);

void sonde_arena_clear(SondeArena *arena);
