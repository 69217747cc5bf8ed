/* huge.h: finds the methods that are too large to compile, which the code cache never shows. */
#pragma once

#include <sonde/base.h>

/* Has method.h learn each loaded method that has run and is larger than the limit. JDK 8 does not
 * export its lists of classes. Only for the agent's thread, where the walker works. */
void sonde_huge_methods_find(int64_t limit_bytes);
