/* Builds a file into the program, so that it is one binary. The Makefile must name the file as a prerequisite of the
 * object that embeds it. */
#pragma once

#include <stdint.h>

/* Defines `name` as the bytes at `path`, which is from the repository's root. */
#define SINEW_EMBED(name, path)                      \
    __asm__(".pushsection .rodata\n"                 \
            ".balign 16\n" #name ":\n"               \
            ".incbin \"" path "\"\n" #name "_end:\n" \
            ".popsection\n");                        \
    extern __attribute__((visibility("hidden"))) const char name##_end[], (name)[]
