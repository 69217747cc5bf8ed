/* system.h: what heap analysis needs from Linux. */
#pragma once

#include <stdint.h>

/* The pages of mapped files that this process has resident. */
uint64_t sonde_system_mapped_bytes(void);
