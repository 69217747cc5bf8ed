#include "bitmap.h"

#include <sys/mman.h>

#include "child.h"

static uint64_t *map_words(size_t n)
{
    void *words = mmap(nullptr, n * 8, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    sonde_child_need(words != MAP_FAILED);
    return words;
}

SondeBitmap sonde_bitmap_new(void)
{
    size_t n = sonde_bitmap_place(sonde_shape.heap_end) / 64 / 64 + 1;

    return (SondeBitmap){map_words(n * 64), map_words(n), n};
}
