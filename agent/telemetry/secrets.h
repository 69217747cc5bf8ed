/* secrets.h: hides passwords, tokens and keys in the JVM's flags and properties. */
#pragma once

#define SONDE_MASK "***"

/* Whether a flag or property of this name holds a secret: "db.password", "apiKey". */
bool sonde_name_is_secret(const char *name);

/* Returns a copy, to be freed, without the secret in NAME=SECRET, "NAME": "SECRET", --NAME SECRET
 * and scheme://user:SECRET@host. In a `single` argument a secret may hold spaces; in a command line
 * it runs to the next option. Returns nullptr without memory. */
char *sonde_mask_secrets(const char *text, bool single);
