/* replay.c: runs a fuzz target on the files that are named, in a build without libFuzzer. */
#include "fuzz.h"

int main(int argc, char **argv)
{
    g_assert_cmpint(argc, >, 1);
    for (int i = 1; i < argc; i++) {
        g_autofree char *data = nullptr;
        size_t size;
        g_printerr("%s\n", argv[i]);
        g_assert_true(g_file_get_contents(argv[i], &data, &size, nullptr));
        LLVMFuzzerTestOneInput((const uint8_t *)data, size);
    }
    return 0;
}
