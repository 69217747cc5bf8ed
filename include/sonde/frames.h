/* frames.h: single stacks, for the views that show where a thread stood. Hold the profile's read
 * lock. */
#pragma once

#include <sonde/dictionary.h>
#include <sonde/table.h>

/* These give a frame's id, or 0 for an empty stack. */

/* The top one that is Java code, or else the top one. */
uint32_t sonde_java_frame(const SondeDictionary *dictionary, uint32_t stack);
/* The top one that is not the JDK's or a well-known framework's; or else the top one of a
 * framework; or else as above. */
uint32_t sonde_application_frame(const SondeDictionary *dictionary, uint32_t stack);

/* Fills three cells of a row: the method, its signature and the line. */
void sonde_frame_cells(const SondeDictionary *dictionary, uint32_t frame, SondeCell *cells);
// clang-format off
#define SONDE_FRAME_COLUMNS(title, flags)                                                          \
    {"method", title, SONDE_COLUMN_METHOD, flags},                                                 \
    {"signature", "Signature", SONDE_COLUMN_TEXT, (flags) | SONDE_COLUMN_DETAIL},                  \
    {"line", "Line", SONDE_COLUMN_INTEGER, flags}
// clang-format on

/* Adds a row for each frame, the top one first, with those cells from `column` on. */
void sonde_frames_add(SondeTable *table, SondeRow *parent, unsigned column,
                      const SondeDictionary *dictionary, uint32_t stack);
SondeTable *sonde_frames_table(const SondeDictionary *dictionary, uint32_t stack);

/* A line for each frame, as in a Java stack trace. It lasts as long as the table. */
const char *sonde_frames_text(SondeTable *table, const SondeDictionary *dictionary, uint32_t stack);

/* Numbers the stacks so that those get the same number which differ only in how their methods were
 * compiled. Indexed by stack id; each number is the id of one such stack. To be freed. */
uint32_t *sonde_stacks_alike(const SondeDictionary *dictionary);

/* The tag of a row that stands for a stack is its id. A second one, such as a lock's owner's, goes
 * in the upper half. */
static inline uint64_t sonde_tag_of_stacks(uint32_t stack, uint32_t second)
{
    return (uint64_t)second << 32 | stack;
}
