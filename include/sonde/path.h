/* path.h: the names of files that are made from a pattern. */
#pragma once

#include <sonde/base.h>

#define SONDE_SHORT_NAME_BYTES 64

/* A name that is safe within a file's: "Bootstrap" for "org.apache.catalina.startup.Bootstrap",
 * "shop" for "/srv/shop.jar", and "java" for nullptr. */
void sonde_path_short_name(const char *application, char name[SONDE_SHORT_NAME_BYTES]);

/* In `pattern`, %p is the pid, %n the application's short name, %t the time and %% a percent sign.
 * `path` has room for PATH_MAX bytes. Returns 0 or -ENAMETOOLONG. */
int sonde_path_expand(const char *pattern, int pid, const char *application, char *path);
