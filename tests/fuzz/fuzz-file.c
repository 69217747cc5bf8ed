/* Any file that opens as a profile. Its seeds steer it to HPROF, JFR or collapsed stacks. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_open(data, size);
    return 0;
}
