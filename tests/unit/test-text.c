#include <glib.h>

#include <sonde/index.h>
#include <sonde/text.h>

static void durations_need_a_unit(void)
{
    static const struct {
        const char *text;
        int64_t ns;
    } good[] = {{"0", 0},
                {"7ns", 7},
                {"100us", 100000},
                {"100µs", 100000},
                {"10 MS", 10 * SONDE_MS},
                {"1.5s", 1500 * SONDE_MS},
                {"2m", 120 * SONDE_SECOND},
                {"1h", 3600 * SONDE_SECOND}};
    static const char *const bad[] = {"",     "10",     "ms",    "-1s",
                                      "1e3s", "1.2.3s", "10ms ", "99999999999h"};
    int64_t ns;

    for (size_t i = 0; i < SONDE_COUNT(good); i++) {
        g_assert_true(sonde_parse_duration(good[i].text, &ns));
        g_assert_cmpint(ns, ==, good[i].ns);
    }
    for (size_t i = 0; i < SONDE_COUNT(bad); i++)
        g_assert_false(sonde_parse_duration(bad[i], &ns));
}

static void sizes_are_powers_of_1024(void)
{
    int64_t bytes;

    g_assert_true(sonde_parse_size("1.5GB", &bytes));
    g_assert_cmpint(bytes, ==, INT64_C(3) << 29);
    g_assert_true(sonde_parse_size("512", &bytes));
    g_assert_cmpint(bytes, ==, 512);
    g_assert_false(sonde_parse_size("8q", &bytes));
}

static void fill_randomly(char *text, size_t size, const char *letters)
{
    int length = g_test_rand_int_range(0, (int)size);

    for (int i = 0; i < length; i++)
        text[i] = letters[g_test_rand_int_range(0, (int)strlen(letters))];
    text[length] = '\0';
}

static void patterns_agree_with_glib(void)
{
    for (int i = 0; i < 20000; i++) {
        char pattern[7], text[9];
        fill_randomly(pattern, sizeof pattern, "ab.*");
        fill_randomly(text, sizeof text, "ab.");
        g_assert_cmpint(sonde_pattern_matches(pattern, text), ==,
                        g_pattern_match_simple(pattern, text));
    }
}

static void any_bytes_become_valid_utf8(void)
{
    char pair[] = "a\xed\xa0\xbd\xed\xb8\x80z";
    sonde_text_clean(pair);
    g_assert_cmpstr(pair, ==, "a😀z");

    for (int i = 0; i < 20000; i++) {
        char text[12];
        fill_randomly(text, sizeof text, "a\x80\xa0\xb8\xbf\xc0\xc3\xe0\xed\xef\xf0\xf4\xff");
        g_autofree char *before = g_strdup(text);
        sonde_text_clean(text);
        g_assert_true(g_utf8_validate(text, -1, nullptr));
        if (g_utf8_validate(before, -1, nullptr))
            g_assert_cmpstr(text, ==, before);
    }
}

static void classes_read_as_in_java(void)
{
    static const char *const pairs[][2] = {{"[[I", "int[][]"},
                                           {"I", "I"},
                                           {"[Ljava/util/Map$Entry;", "java.util.Map$Entry[]"},
                                           {"Lock", "Lock"},
                                           {"La/B$$Lambda$1.0x7f;", "a.B$$Lambda$1/0x7f"}};
    char name[64];

    for (size_t i = 0; i < SONDE_COUNT(pairs); i++)
        g_assert_cmpstr(sonde_class_name(pairs[i][0], name, sizeof name), ==, pairs[i][1]);
}

static void an_index_agrees_with_an_array(void)
{
    uint32_t model[500] = {};
    SondeIndex index = {};

    for (uint32_t step = 1; step < 50000; step++) {
        uint64_t key = g_test_rand_int_range(0, SONDE_COUNT(model));
        g_assert_cmpuint(sonde_index_get(&index, key << 40), ==, model[key]);
        model[key] = g_test_rand_bit() ? step : 0;
        if (model[key])
            g_assert_true(sonde_index_put(&index, key << 40, step));
        else
            sonde_index_remove(&index, key << 40);
    }
    sonde_index_clear(&index);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_test_add_func("/text/durations-need-a-unit", durations_need_a_unit);
    g_test_add_func("/text/sizes-are-powers-of-1024", sizes_are_powers_of_1024);
    g_test_add_func("/text/patterns-agree-with-glib", patterns_agree_with_glib);
    g_test_add_func("/text/any-bytes-become-valid-utf8", any_bytes_become_valid_utf8);
    g_test_add_func("/text/classes-read-as-in-java", classes_read_as_in_java);
    g_test_add_func("/index/agrees-with-an-array", an_index_agrees_with_an_array);
    return g_test_run();
}
