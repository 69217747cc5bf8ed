#include <sonde/stretches.h>

uint8_t *sonde_label_states(const SondeDictionary *dictionary)
{
    uint8_t *states = g_new(uint8_t, dictionary->strings.n);

    states[0] = SONDE_STATE_NONE;
    for (size_t i = 1; i < dictionary->strings.n; i++)
        states[i] = sonde_state_find(dictionary->strings.items[i]);
    return states;
}
