/* places.h: the folders and jars in which the user has said that source files are. */
#pragma once

/* Those of the command line, the current folder if it is a project's, and then the remembered ones,
 * the latest first. To be freed. */
char **sonde_source_places(void);

/* From --source: for this run only. */
void sonde_source_places_set_given(const char *const *places);
void sonde_source_places_remember(const char *place);
