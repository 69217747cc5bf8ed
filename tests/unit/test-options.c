#include <glib.h>

#include <sonde/options.h>

static void mistakes_are_named(void)
{
    static const char *const cases[][2] = {
        {"cpu,intervall=1ms", "Unknown option “intervall”. Did you mean “interval”?"},
        {"CPU", "Did you mean “cpu”?"},
        {"interval=10", "“interval” takes a duration with a unit"},
        {"cpu=yes", "“cpu” takes no value"},
        {"file=", "“file” takes a value"},
        {"history=lots", "“history” takes a size"},
    };

    for (size_t i = 0; i < SONDE_COUNT(cases); i++) {
        SondeOptions options = {};
        SondeError error;
        g_assert_cmpint(sonde_options_parse(&options, cases[i][0], &error), ==, -EINVAL);
        g_assert_nonnull(strstr(error.text, cases[i][1]));
        sonde_options_clear(&options);
    }
}

static void the_last_value_counts(void)
{
    SondeOptions options = {};

    g_assert_cmpint(sonde_options_parse(&options, "interval=1ms, cpu,interval=2ms,", nullptr), ==,
                    0);
    g_assert_true(sonde_options_has(&options, "cpu"));
    g_assert_cmpint(sonde_options_number(&options, "interval", 0), ==, 2 * SONDE_MS);
    g_assert_cmpint(sonde_options_number(&options, "history", 7), ==, 7);
    sonde_options_clear(&options);
}

static void any_text_survives_a_list(void)
{
    for (int i = 0; i < 2000; i++) {
        char item[16] = "name=";
        for (int j = g_test_rand_int_range(1, 6); j > 0; j--)
            item[4 + j] = ",= a"[g_test_rand_int_range(0, 4)];

        SondeOptions options = {}, parsed = {};
        g_assert_cmpint(sonde_options_add(&options, item, nullptr), ==, 0);
        g_assert_cmpint(sonde_options_add(&options, "cpu", nullptr), ==, 0);
        g_autofree char *list = sonde_options_format(&options);
        g_assert_cmpint(sonde_options_parse(&parsed, list, nullptr), ==, 0);
        g_assert_cmpstr(sonde_options_text(&parsed, "name"), ==, item + 5);
        g_assert_true(sonde_options_has(&parsed, "cpu"));
        sonde_options_clear(&options);
        sonde_options_clear(&parsed);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_test_add_func("/options/mistakes-are-named", mistakes_are_named);
    g_test_add_func("/options/the-last-value-counts", the_last_value_counts);
    g_test_add_func("/options/any-text-survives-a-list", any_text_survives_a_list);
    return g_test_run();
}
