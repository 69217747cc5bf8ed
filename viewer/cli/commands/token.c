#include <errno.h>
#include <sys/random.h>

#include <sonde/output.h>

#include "command.h"

#define RANDOM_BYTES 32

static gboolean run(SondeInvocation *call, GError **error)
{
    const char *path = sonde_cli_output(call, error);
    g_autoptr(SondeOutput) output =
        path ? sonde_output_open(path, sonde_cli_flag(call, "force"), error) : nullptr;
    uint8_t random[RANDOM_BYTES];
    if (!output ||
        !sonde_output_check(output, getentropy(random, sizeof random) ? -errno : 0, error))
        return FALSE;

    g_autoptr(GString) token = g_string_new(nullptr);
    for (size_t i = 0; i < sizeof random; i++)
        g_string_append_printf(token, "%02x", random[i]);
    g_string_append_c(token, '\n');
    return sonde_output_write(output, token->str, token->len, error) &&
           sonde_output_commit(output, error);
}

const SondeCliCommand sonde_cli_token = {
    .name = "token",
    .usage = "-o FILE",
    .summary = "Make the secret that an agent and its remote clients share",
    .details = "Only you can read the file. Whoever holds it can read the JVM's heap and end it.",
    .examples = "sonde token -o shop.token",
    .takes = SONDE_TAKES_OUTPUT,
    .run = run,
};
