/* The texts that name addresses, triggers, files and YourKit's options. */
#include <limits.h>

#include <glib.h>

#include <sonde/options.h>
#include <sonde/path.h>
#include <sonde/trigger.h>
#include <sonde/tunnel.h>

static void yourkits_options_become_ours(void)
{
    static const char *const cases[][2] = {
        {"sampling,sessionname=a,,b", "cpu,name=a,,b"},
        {"call_counting,delay=10000", "counting,delay=10000ms"},
        {"delay=10s,exceptions", "delay=10s,exceptions"},
        {"port=10001-10010,onexit=memory", "port=10001,trigger=exit:memory"},
        {"disablestacktelemetry,exceptions=disable", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        SondeOptions options = {};
        g_assert_cmpint(sonde_options_parse(&options, cases[i][0], nullptr), ==, 0);
        g_autofree char *list = sonde_options_format(&options);
        g_assert_cmpstr(list, ==, cases[i][1]);
        sonde_options_clear(&options);
    }
}

static void addresses_are_told_from_names(void)
{
    static const char *const names[] = {"4242", "host:", ":80", "host:65536", "::1:80", "a/b:80"};
    SondeAddress address;

    g_assert_true(sonde_address_parse("[::1]:10001", &address));
    g_assert_cmpstr(address.host, ==, "::1");
    g_assert_cmpstr(address.port, ==, "10001");
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        g_assert_false(sonde_address_parse(names[i], &address));
}

static void triggers_have_a_level_and_a_kind(void)
{
    SondeTrigger trigger;

    g_assert_true(sonde_trigger_parse("every:2m:hprof", &trigger));
    g_assert_cmpint(trigger.level, ==, 120 * SONDE_SECOND);
    g_assert_cmpstr(trigger.kind, ==, "hprof");
    g_assert_false(sonde_trigger_parse("heap:0", &trigger));
    g_assert_false(sonde_trigger_parse("exit:90", &trigger));
}

static void no_name_leads_out_of_the_folder(void)
{
    char path[PATH_MAX];

    sonde_path_expand("%n-%p%%p", 7, "/srv/shop-1.2.jar", path);
    g_assert_cmpstr(path, ==, "shop-1.2-7%p");
    for (int round = 0; round < 10000; round++) {
        char name[100] = "";
        for (int i = g_test_rand_int_range(0, sizeof name - 1); i-- > 0;)
            name[i] = "./%-Aa \n\xc3"[g_test_rand_int_range(0, 9)];
        g_assert_cmpint(sonde_path_expand("%n", 1, name, path), ==, 0);
        g_assert_true(g_regex_match_simple("^\\w[\\w.-]*$", path, G_REGEX_DOLLAR_ENDONLY, 0));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_test_add_func("/yourkit", yourkits_options_become_ours);
    g_test_add_func("/addresses", addresses_are_told_from_names);
    g_test_add_func("/triggers", triggers_have_a_level_and_a_kind);
    g_test_add_func("/names", no_name_leads_out_of_the_folder);
    return g_test_run();
}
