#include <glib.h>

#include "telemetry/secrets.h"

static void check(const char *text, bool single, const char *expected)
{
    g_autofree char *masked = sonde_mask_secrets(text, single);
    g_assert_cmpstr(masked, ==, expected ? expected : text);
}

static void values_of_secret_names_are_masked(void)
{
    check("-Ddb.password=two words, & more", true, "-Ddb.password=***");
    check("-Djavax.net.ssl.keyStorePassword=x", true, "-Djavax.net.ssl.keyStorePassword=***");
    check("-DAWS_SECRET_ACCESS_KEY=x", true, "-DAWS_SECRET_ACCESS_KEY=***");
    check("-Dkey=x", true, "-Dkey=***");
    check("-DsigningKey2=x", true, "-DsigningKey2=***");
    check("-javaagent:a.jar=port=1,api-key=x", true, "-javaagent:a.jar=port=1,api-key=***");
    check("-Dconfig={\"user\":\"u\",\"pass\":\"x\"}", true,
          "-Dconfig={\"user\":\"u\",\"pass\":***");
    check("-Durl=jdbc:mysql://h/d?user=u&pwd=x", true, "-Durl=jdbc:mysql://h/d?user=u&pwd=***");
}

static void command_lines_keep_their_other_options(void)
{
    check("Main --token abc --port 80", false, "Main --token *** --port 80");
    check("Main --db.password=a b --verbose", false, "Main --db.password=*** --verbose");
    check("Main --ask-password --verbose", false, nullptr);
}

static void credentials_in_urls_are_masked(void)
{
    check("-Du=postgres://me:p@ss/w@host/db", true, "-Du=postgres://me:***@host/db");
    check("-Du=https://abc123@host/repo", true, "-Du=https://***@host/repo");
    check("-Du=mysql://host:80/db?password=p@ss", true, "-Du=mysql://host:***");
    check("-Du=jdbc:oracle:thin:me/x@host:1521", true, "-Du=jdbc:oracle:thin:me/***@host:1521");
}

static void other_texts_stay(void)
{
    static const char *const texts[] = {
        "",
        "-Xmx2g",
        "-Dmonkey=1",
        "-Dauthor=me",
        "-Dkey.serializer=A",
        "-Du=http://host:80/a",
        "-Du=https://host/@me",
        "-Du=jdbc:oracle:thin:@host:1521",
        "-Dpassword=",
    };

    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        check(texts[i], true, nullptr);
}

static void no_random_secret_survives(void)
{
    static const char letters[] = "Z -=:,;&\"'/@";

    for (int round = 0; round < 2000; round++) {
        char noise[2][12] = {};
        for (int i = 0; i < 2; i++)
            for (int n = g_test_rand_int_range(0, 11); n-- > 0;)
                noise[i][n] = letters[g_test_rand_int_range(0, sizeof letters - 1)];
        g_autofree char *text = g_strdup_printf("-Da=%s.secret=Q%sQ", noise[0], noise[1]);
        g_autofree char *masked = sonde_mask_secrets(text, true);
        g_assert_null(strchr(masked, 'Q'));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_test_add_func("/secrets/names", values_of_secret_names_are_masked);
    g_test_add_func("/secrets/command-lines", command_lines_keep_their_other_options);
    g_test_add_func("/secrets/urls", credentials_in_urls_are_masked);
    g_test_add_func("/secrets/other-texts", other_texts_stay);
    g_test_add_func("/secrets/random", no_random_secret_survives);
    return g_test_run();
}
