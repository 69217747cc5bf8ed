/* Class files, with each kind of probe. What is written must open again. */
#include "fuzz.h"
#include "trace/coverage.h"
#include "trace/instrument.h"

static void rewrite(const uint8_t *data, size_t size, SondeProbeKind kind)
{
    SondeClassFile file, again;
    SondeBytes out = {};

    if (sonde_class_file_open(&file, data, size) == SONDE_REWRITE_OK) {
        for (unsigned i = 0; i < file.n_methods; i++)
            if (file.methods[i].code.at)
                sonde_instrument(&file, &file.methods[i], kind);
        if (sonde_class_file_write(&file, &out) == SONDE_REWRITE_OK) {
            g_assert_cmpint(sonde_class_file_open(&again, out.items, out.n), ==, SONDE_REWRITE_OK);
            sonde_class_file_close(&again);
        }
    }
    sonde_class_file_close(&file);
    free(out.items);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_assert_cmpint(sonde_sites_open(), ==, 0);
    for (int kind = 0; kind < SONDE_N_PROBE_KINDS; kind++)
        rewrite(data, size, kind);
    sonde_coverage_clear();
    return 0;
}
