/* embed.h: a class file, linked into the agent by sonde_embed_class() of CMakeLists.txt. */
#pragma once

#include <stdint.h>

/* Defines NAME_start and NAME_end, between which its bytes lie. */
#define SONDE_EMBED_CLASS(name)                                                                    \
    __asm__(".pushsection .rodata\n" #name "_start: .incbin \"" SONDE_CLASS_FILE "\"\n" #name      \
            "_end:\n.popsection");                                                                 \
    extern const uint8_t name##_start[] __attribute__((visibility("hidden")));                     \
    extern const uint8_t name##_end[] __attribute__((visibility("hidden")))
