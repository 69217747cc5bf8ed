#include <sonde/index.h>

#include <stdlib.h>
#include <string.h>

struct __attribute__((packed, aligned(4))) SondeIndexSlot {
    uint64_t key;
    uint32_t value; /* 0 in a free slot */
};

static uint64_t mix(uint64_t value)
{
    unsigned __int128 product = (unsigned __int128)value * UINT64_C(0x9e3779b97f4a7c15);
    return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

uint64_t sonde_hash(const void *data, size_t size)
{
    const uint8_t *at = data;
    uint64_t hash = mix(size + 1), word;

    for (; size >= sizeof word; at += sizeof word, size -= sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = mix(hash ^ word) + 1;
    }
    for (word = 0; size > 0; size--)
        word = word << 8 | at[size - 1];
    return mix(hash ^ word);
}

/* The key's slot, or the free one where it belongs. */
static SondeIndexSlot *find(const SondeIndex *index, uint64_t key)
{
    size_t mask = index->capacity - 1;

    for (size_t i = mix(key) & mask;; i = (i + 1) & mask) {
        SondeIndexSlot *slot = &index->slots[i];
        if (!slot->value || slot->key == key)
            return slot;
    }
}

static bool grow(SondeIndex *index, size_t n)
{
    SondeIndex larger = {.n = index->n, .capacity = 64};
    while (n > larger.capacity / 4 * 3)
        larger.capacity *= 2;
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;

    for (size_t i = 0; i < index->capacity; i++)
        if (index->slots[i].value)
            *find(&larger, index->slots[i].key) = index->slots[i];
    free(index->slots);
    *index = larger;
    return true;
}

bool sonde_index_reserve(SondeIndex *index, size_t n)
{
    return n <= index->capacity / 4 * 3 || grow(index, n);
}

uint32_t sonde_index_get(const SondeIndex *index, uint64_t key)
{
    return index->n ? find(index, key)->value : 0;
}

void sonde_index_prefetch(const SondeIndex *index, uint64_t key)
{
    if (index->n)
        __builtin_prefetch(&index->slots[mix(key) & (index->capacity - 1)]);
}

bool sonde_index_put(SondeIndex *index, uint64_t key, uint32_t value)
{
    if (!sonde_index_reserve(index, index->n + 1))
        return false;

    SondeIndexSlot *slot = find(index, key);
    index->n += !slot->value;
    *slot = (SondeIndexSlot){key, value};
    return true;
}

void sonde_index_remove(SondeIndex *index, uint64_t key)
{
    if (!sonde_index_get(index, key))
        return;

    /* Later entries of the run move back, unless that would put them before their home. */
    size_t mask = index->capacity - 1, gap = find(index, key) - index->slots;
    for (size_t i = (gap + 1) & mask; index->slots[i].value; i = (i + 1) & mask) {
        size_t home = mix(index->slots[i].key) & mask;
        if (((i - home) & mask) >= ((i - gap) & mask)) {
            index->slots[gap] = index->slots[i];
            gap = i;
        }
    }
    index->slots[gap].value = 0;
    index->n--;
}

void sonde_index_clear(SondeIndex *index)
{
    free(index->slots);
    *index = (SondeIndex){};
}
