/* fuzz.h: what the fuzz targets share. */
#pragma once

#include <sonde/profile.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Runs every view of the profile, and prints the top of each. */
void fuzz_run_views(SondeProfile *profile);

/* Opens the bytes as a file, and runs the views. A refusal must come with a message. */
void fuzz_open(const void *data, size_t size);

/* Takes a kind's byte, a 24-bit size and that payload from the input, and gives them as a block. So
 * mutations reach the payload, and do not die at a checksum. nullptr at the end. */
SondeBlock *fuzz_take_block(const uint8_t **data, size_t *size);
