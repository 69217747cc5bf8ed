#include "alloc/chance.h"

#include <sonde/index.h>

double sonde_chance(void)
{
    static thread_local uint64_t state;

    if (!state) {
        int64_t seed = sonde_now_ns();
        state = sonde_hash(&seed, sizeof seed) | 1;
    }
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return (double)(state >> 11) * 0x1p-53;
}
