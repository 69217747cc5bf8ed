/* fd.h: file descriptors. */
#pragma once

#include <stddef.h>

/* For `SONDE_AUTO_FD int fd`: closes it at the end of the block, unless it is negative. */
#define SONDE_AUTO_FD __attribute__((cleanup(sonde_close_fd)))
void sonde_close_fd(const int *fd);

/* Reads until the end or `limit`, and adds a NUL. `size` may be nullptr. To be freed. */
char *sonde_read_all(int fd, size_t limit, size_t *size);
