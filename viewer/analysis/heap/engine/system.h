/* system.h: what heap analysis needs from Linux. */
#pragma once

#include <gio/gio.h>
#include <stdbool.h>
#include <stdint.h>

/* The pages of mapped files that this process has resident. */
uint64_t sonde_system_mapped_bytes(void);

/* A private file with no name, which vanishes with its last descriptor. Returns -1 on failure. */
int sonde_system_nameless_file(const char *folder);
/* Names such a file. Fails where the file system cannot do that. */
bool sonde_system_name_file(int fd, const char *path);
