/* nameless.h: private files that leave nothing behind unless they are given a name. */
#pragma once

/* Returns a descriptor, or -1 with errno set. The file has no name, so it vanishes even after
 * kill -9. NFS has no such files: there it gets a hidden name, which goes into *path for the caller
 * to remove and free, or is removed at once if `path` is nullptr. */
int sonde_nameless_open(const char *folder, char **path);

/* Names a file that never had a name, in place of what is at `path`. Sets errno on failure. */
bool sonde_nameless_link(int fd, const char *path);
