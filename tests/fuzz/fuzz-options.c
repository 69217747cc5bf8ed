/* The agent's options. What parses must come back the same from its own text. */
#include <sonde/options.h>

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup((const char *)data, size);
    SondeOptions options = {}, again = {};
    SondeError error = {""};

    if (sonde_options_parse(&options, text, &error)) {
        g_assert_cmpstr(error.text, !=, "");
    } else {
        g_autofree char *formatted = sonde_options_format(&options);
        g_assert_cmpint(sonde_options_parse(&again, formatted, nullptr), ==, 0);
        g_assert_cmpuint(again.n, ==, options.n);
        for (size_t i = 0; i < options.n; i++)
            g_assert_cmpstr(again.items[i].text, ==, options.items[i].text);
    }
    sonde_options_clear(&options);
    sonde_options_clear(&again);
    return 0;
}
