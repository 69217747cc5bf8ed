/* options.h: the agent's options, checked against options.def. */
#pragma once

#include <sonde/base.h>

typedef enum {
    SONDE_OPTION_MODE, /* starts the collector of that name */
    SONDE_OPTION_FLAG,
    SONDE_OPTION_DURATION,
    SONDE_OPTION_SIZE,
    SONDE_OPTION_NUMBER,
    SONDE_OPTION_TEXT, /* may be repeated */
} SondeOptionType;

typedef enum {
    SONDE_OPTION_ANYWHERE,
    SONDE_OPTION_LOCAL
} SondeOptionPlace;

typedef struct {
    const char *name;
    SondeOptionType type;
    SondeOptionPlace place;
    const char *help;
} SondeOptionInfo;

/* Ends with a nullptr name. */
extern const SondeOptionInfo sonde_option_table[];

typedef struct {
    const SondeOptionInfo *info;
    char *text;     /* the value as it was typed; "" for modes and flags */
    int64_t number; /* nanoseconds, bytes or a plain number */
} SondeOption;

/* A zeroed one is empty. */
typedef SONDE_ARRAY(SondeOption) SondeOptions;

/* Adds "KEY" or "KEY=VALUE", ours or YourKit's. The error names the nearest valid option. */
int sonde_options_add(SondeOptions *options, const char *item, SondeError *error);
/* Adds a list with commas between the items; ",," is a comma within a value. Accepts nullptr. */
int sonde_options_parse(SondeOptions *options, const char *list, SondeError *error);
/* Returns the list that parses to these options, to be freed. */
char *sonde_options_format(const SondeOptions *options);
int sonde_options_copy(SondeOptions *to, const SondeOptions *from);
void sonde_options_remove(SondeOptions *options, const char *name);
void sonde_options_clear(SondeOptions *options);

/* Where an option is repeated, these give the last one. */
bool sonde_options_has(const SondeOptions *options, const char *name);
const char *sonde_options_text(const SondeOptions *options, const char *name); /* or nullptr */
int64_t sonde_options_number(const SondeOptions *options, const char *name, int64_t otherwise);
