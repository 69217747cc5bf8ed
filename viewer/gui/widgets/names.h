/* names.h: how the window writes and finds the names of methods and classes. */
#pragma once

#include <sonde/table.h>

/* Where the name starts after its package: "HashMap.get" in "java.util.HashMap.get". The whole
 * name if it has no package, or is of another type. */
const char *sonde_name_without_package(const char *name, SondeColumnType type);

/* Finds the next package in a text: "java.util." in "table = java.util.HashMap size 3". */
const char *sonde_name_find_package(const char *text, size_t *length);

/* The first match of a search, whatever its case, or nullptr. An empty search matches nothing. */
const char *sonde_name_match(const char *name, const char *search);

/* The index of the first column of that type, or -1. */
int sonde_column_of_type(const SondeTable *table, SondeColumnType type);
/* The column of that name, or else the first figure that matches it as a pattern, or -1. */
int sonde_column_named(const SondeTable *table, const char *name);
/* A text cell by its column's name; nullptr if it is unknown or there is no such column. */
const char *sonde_row_text(const SondeTable *table, const SondeRow *row, const char *name);
/* A comparison's difference. */
bool sonde_column_is_change(const SondeColumn *column);
/* The difference of a comparison's weight, which follows its figures before and after; or -1. */
int sonde_column_of_change(const SondeTable *table);
/* A figure as people read it, to be freed. NAN is unknown. */
char *sonde_value_format(SondeColumnType type, double value);
/* A recording's length: "12.3 s", and from a minute on "4 min 05 s" or "2 h 10 min". */
char *sonde_length_format(double ns);

/* The next 1, 2 or 5 times a power of ten, for a positive value. */
double sonde_round_up(double value);
