/* A library's .eh_frame_hdr and .eh_frame, looked up at each address that the index names. */
#include "fuzz.h"
#include "native/eh-frame.h"

#define INDEX_HEAD 12
#define MAX_LOOKUPS 32

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uintptr_t begin = (uintptr_t)data;
    SondeLibrary library = {
        .is_permanent = true,
        .code = {0, UINTPTR_MAX},
        .unwind_segment = {begin, begin + size},
        .unwind_index = begin,
    };

    for (size_t i = 0, at = INDEX_HEAD; i < MAX_LOOKUPS && at + 8 <= size; i++, at += 8) {
        int32_t offset;
        memcpy(&offset, data + at, sizeof offset);
        for (uintptr_t pc = begin + offset, n = 0; n < 3; n++, pc += 17) {
            sonde_eh_frame_rule(&library, pc);
            g_assert_cmpuint(sonde_eh_frame_function(&library, pc), <=, pc);
        }
    }
    return 0;
}
