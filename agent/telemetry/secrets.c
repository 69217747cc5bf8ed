#include "telemetry/secrets.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <sonde/base.h>

static const char *const secret_parts[] = {
    "password",   "passwd",     "passphrase",    "storepass", "keypass",
    "secret",     "token",      "credential",    "apikey",    "accesskey",
    "privatekey", "licensekey", "authorization", "cookie",    "bearer",
};
/* Too short to look for within other words, such as "monkey" and "author". */
static const char *const secret_words[] = {"key",  "pass", "pwd", "pw",  "pin",
                                           "auth", "sig",  "jwt", "dsn", "salt"};

static bool starts_word(const char *name, size_t at)
{
    return at == 0 || !isalpha((unsigned char)name[at - 1]) ||
           (at == 2 && name[0] == '-' && name[1] == 'D') ||
           (isupper((unsigned char)name[at]) && islower((unsigned char)name[at - 1]));
}

static bool is_secret(const char *name, size_t length)
{
    for (size_t at = 0; at < length; at++)
        for (size_t i = 0; i < SONDE_COUNT(secret_parts); i++) {
            size_t n = strlen(secret_parts[i]);
            if (at + n <= length && strncasecmp(name + at, secret_parts[i], n) == 0)
                return true;
        }
    /* The last word says what a thing is: "ssl.key" is a key, and "key.serializer" is not. */
    while (length > 0 && !isalpha((unsigned char)name[length - 1]))
        length--;
    for (size_t i = 0; i < SONDE_COUNT(secret_words); i++) {
        size_t n = strlen(secret_words[i]);
        if (n <= length && strncasecmp(name + length - n, secret_words[i], n) == 0 &&
            starts_word(name, length - n))
            return true;
    }
    return false;
}

bool sonde_name_is_secret(const char *name)
{
    return is_secret(name, strlen(name));
}

static bool is_name_letter(char letter)
{
    return isalnum((unsigned char)letter) || letter == '.' || letter == '_' || letter == '-';
}

/* A secret may hold any sign that could also end it, so it reaches as far as it can. */
static const char *end_of_value(const char *value, bool single)
{
    const char *option = single ? nullptr : strstr(value, " -");
    return option ? option : value + strlen(value);
}

/* `after` follows a secret's name. Returns where its value starts, or nullptr if none does. */
static const char *start_of_value(const char *name, const char *after)
{
    if (*name == '-' && after[0] == ' ')
        return after[1] != '-' ? after + 1 : nullptr;
    after += *after == '"' || *after == '\'';
    return *after == '=' || *after == ':' ? after + 1 : nullptr;
}

/* `after` follows a URL's scheme. Finds the password in ://USER:PASSWORD@, the token in ://TOKEN@,
 * and the password in Oracle's thin:USER/PASSWORD@. */
static const char *url_secret(const char *name, const char *after, const char **end)
{
    bool is_oracle = after - name == 4 && strncmp(name, "thin:", 5) == 0;
    if (!is_oracle && strncmp(after, "://", 3) != 0)
        return nullptr;

    const char *user = after + (is_oracle ? 1 : 3);
    *end = memrchr(user, '@', strcspn(user, " "));
    if (!*end)
        return nullptr;
    const char *mark = user + strcspn(user, ":/@");
    if (*mark == (is_oracle ? '/' : ':'))
        return mark + 1;
    return *mark == '@' && !is_oracle ? user : nullptr;
}

/* In "//host:80/db?password=p@ss", what looks like credentials ends in the middle of a secret. */
static bool names_a_secret(const char *begin, const char *end)
{
    const char *equals = memrchr(begin, '=', end - begin);
    return equals && is_secret(begin, equals - begin);
}

char *sonde_mask_secrets(const char *text, bool single)
{
    char *masked = nullptr;
    size_t size;
    FILE *out = open_memstream(&masked, &size);

    while (out && *text) {
        const char *after = text, *end = nullptr;
        while (is_name_letter(*after))
            after++;

        const char *value = url_secret(text, after, &end);
        if (value && names_a_secret(value, end))
            end = end_of_value(end, single);
        if (!value && is_secret(text, after - text) && (value = start_of_value(text, after)))
            end = end_of_value(value, single);
        if (value && end > value) {
            fprintf(out, "%.*s" SONDE_MASK, (int)(value - text), text);
            text = end;
        } else {
            after += after == text;
            fwrite(text, 1, after - text, out);
            text = after;
        }
    }
    if (out && fclose(out) != 0) {
        free(masked);
        return nullptr;
    }
    return masked;
}
