/* text.h: reading and cleaning the texts that users and the JVM give us. */
#pragma once

#include <sonde/base.h>

/* "10ms", "1.5s": the units are ns, us, ms, s, m and h, and only 0 may go without. */
bool sonde_parse_duration(const char *text, int64_t *ns);
/* "512", "64k", "8m", "1.5GB": powers of 1024. */
bool sonde_parse_size(const char *text, int64_t *bytes);

/* The number of single-letter edits between two short words, for "did you mean". */
int sonde_edit_distance(const char *a, const char *b);

/* Whether the whole text matches a pattern in which `*` stands for anything. */
bool sonde_pattern_matches(const char *pattern, const char *text);
bool sonde_any_pattern_matches(const char *const *patterns,
                               const char *text); /* ends with nullptr */

/* For sorting an array of texts. */
int sonde_compare_texts(const void *left, const void *right);

/* Makes a text valid UTF-8, in place: joins the surrogate pairs of the JVM's modified UTF-8, and
 * writes `?` for what is not a character. */
void sonde_text_clean(char *text);

/* Writes the class of a JVM signature or internal name as Java does: "[[I" is "int[][]", and
 * "Ljava/util/Map$Entry;" and "java/util/Map$Entry" are "java.util.Map$Entry". Returns `out`. */
char *sonde_class_name(const char *signature, char *out, size_t size);
