#include <sonde/tunnel.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <mbedtls/md.h>

#define MAX_TOKEN_BYTES 4096
#define SPACE " \t\r\n"
#define REMEDY "Make one with “sonde token -o FILE”."

static int derive(const char *path, const char *text, size_t size, SondeKey *key, SondeError *error)
{
    if (strlen(text) != size || size > MAX_TOKEN_BYTES)
        return sonde_fail(error, -EINVAL,
                          "“%s” is not a token: one short line in ASCII or UTF-8. " REMEDY, path);

    if (strncmp(text, "\xef\xbb\xbf", 3) == 0)
        text += 3;
    text += strspn(text, SPACE);
    size = strlen(text);
    while (size && strchr(SPACE, text[size - 1]))
        size--;

    if (size < SONDE_TOKEN_MIN_LENGTH || strcspn(text, "\r\n") < size)
        return sonde_fail(error, -EINVAL,
                          "The token in “%s” must be one line of %d or more characters. " REMEDY,
                          path, SONDE_TOKEN_MIN_LENGTH);
    if (mbedtls_md(mbedtls_md_info_from_type(MBEDTLS_MD_SHA256), (const uint8_t *)text, size,
                   key->bytes))
        return sonde_fail(error, -ENOTSUP, "This build of mbedTLS has no SHA-256.");
    return 0;
}

int sonde_key_read(const char *path, SondeKey *key, SondeError *error)
{
    FILE *file = fopen(path, "re");
    if (!file) {
        int code = errno;
        /* Someone may have given the token in place of its file. */
        const char *slash = strrchr(path, '/');
        bool secret = strlen(slash ? slash + 1 : path) >= SONDE_TOKEN_MIN_LENGTH;
        return sonde_fail(error, -code, "Could not read the token file “%s”: %s. " REMEDY,
                          secret ? "…" : path, strerror(code));
    }

    /* Unbuffered, so that no copy stays in freed memory. */
    char text[MAX_TOKEN_BYTES + 2];
    setvbuf(file, nullptr, _IONBF, 0);
    size_t size = fread(text, 1, sizeof text - 1, file);
    fclose(file);
    text[size] = '\0';

    int err = derive(path, text, size, key, error);
    explicit_bzero(text, sizeof text);
    return err;
}

bool sonde_address_parse(const char *text, SondeAddress *address)
{
    const char *colon = strrchr(text, ':');
    if (!colon)
        return false;

    const char *port = colon + 1;
    size_t digits = strlen(port), length = colon - text;
    if (!digits || digits >= sizeof address->port || strspn(port, "0123456789") != digits ||
        strtol(port, nullptr, 10) > UINT16_MAX)
        return false;

    if (length >= 2 && text[0] == '[' && colon[-1] == ']') {
        text++;
        length -= 2;
    } else if (strcspn(text, ":/ []") < length) {
        return false;
    }
    if (!length || length >= sizeof address->host)
        return false;

    snprintf(address->host, sizeof address->host, "%.*s", (int)length, text);
    memcpy(address->port, port, digits + 1);
    return true;
}
