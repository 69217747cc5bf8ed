#include "source/text.h"

SondeSource *sonde_source_new(const char *origin, GBytes *bytes, GError **error)
{
    size_t size;
    const char *data = g_bytes_get_data(bytes, &size);

    if (size && memchr(data, '\0', size)) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                    "“%s” is not text in UTF-8; it may be UTF-16.", origin);
        return nullptr;
    }

    g_autoptr(GString) text = g_string_new_len(data, size);
    g_string_replace(text, "\r\n", "\n", 0);
    g_strdelimit(text->str, "\r", '\n');
    g_autofree char *valid = g_utf8_make_valid(text->str, text->len);

    SondeSource *source = g_new0(SondeSource, 1);
    source->origin = g_filename_display_name(origin);
    source->lines = g_strsplit(valid + (g_str_has_prefix(valid, "\uFEFF") ? 3 : 0), "\n", -1);
    source->n_lines = g_strv_length(source->lines);
    if (source->n_lines && !*source->lines[source->n_lines - 1])
        g_clear_pointer(&source->lines[--source->n_lines], g_free);
    return source;
}

void sonde_source_free(SondeSource *source)
{
    if (!source)
        return;
    g_free(source->origin);
    g_strfreev(source->lines);
    g_free(source);
}

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t\f");
}

bool sonde_source_is_in_package(const SondeSource *source, const char *package)
{
    g_autoptr(GString) declared = g_string_new(nullptr);

    /* Scala may spread the name over several clauses. */
    for (char **line = source->lines; *line && !g_str_has_prefix(*line, "import "); line++) {
        const char *name = skip_blanks(*line);
        if (!g_str_has_prefix(name, "package "))
            continue;
        name = skip_blanks(name + strlen("package "));
        if (g_str_has_prefix(name, "object "))
            name += strlen("object ");
        if (declared->len)
            g_string_append_c(declared, '.');
        g_string_append_len(declared, name, strcspn(name, "; \t{/"));
    }
    g_string_replace(declared, "`", "", 0);
    return strcmp(declared->str, package) == 0;
}

bool sonde_source_has_code(const char *line)
{
    line = skip_blanks(line);
    return *line && !g_str_has_prefix(line, "//") &&
           !(g_str_has_prefix(line, "/*") && !strstr(line, "*/")) &&
           !g_str_has_prefix(line, "* @") && strcmp(line, "*/") != 0 && strcmp(line, "*") != 0;
}

static bool is_word_part(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '$';
}

/* "NAME(" after a type or a keyword, which a call seldom is. */
static bool declares(const char *line, const char *name)
{
    size_t length = strlen(name);

    for (const char *at = line; length && (at = strstr(at, name)); at++) {
        const char *before = at;
        while (before > line && g_ascii_isspace(before[-1]))
            before--;
        if (*skip_blanks(at + length) == '(' && before < at && before > line &&
            (is_word_part(before[-1]) || strchr(">]", before[-1])) && !strstr(line, "return ") &&
            !g_str_has_suffix(line, ";"))
            return sonde_source_has_code(line);
    }
    return false;
}

unsigned sonde_source_declaration(const SondeSource *source, const char *class_name,
                                  const char *method, unsigned line)
{
    if (strcmp(method, "<init>") == 0)
        for (method = class_name; strpbrk(method, ".$");)
            method = strpbrk(method, ".$") + 1;

    for (unsigned at = line ? MIN(line, source->n_lines) : source->n_lines; at; at--)
        if (declares(source->lines[at - 1], method))
            return sonde_source_block_end(source, at) >= line ? at : 0;
    return 0;
}

static size_t indentation_of(const char *text)
{
    size_t width = 0;

    for (; *text == ' ' || *text == '\t'; text++)
        width += *text == ' ' ? 1 : SONDE_TAB_WIDTH - width % SONDE_TAB_WIDTH;
    return width;
}

unsigned sonde_source_block_end(const SondeSource *source, unsigned line)
{
    size_t outer = indentation_of(source->lines[line - 1]);
    unsigned end = line;

    for (unsigned at = line + 1; at <= source->n_lines; at++) {
        const char *text = source->lines[at - 1], *start = skip_blanks(text);
        if (!sonde_source_has_code(text))
            continue;
        if (indentation_of(text) <= outer && !strchr("{)", *start))
            return *start == '}' && indentation_of(text) == outer ? at : end;
        end = at;
    }
    return end;
}

static bool is_named_by(const SondeSource *source, const char *method, unsigned line)
{
    /* Compilers make up names with these, and records and enums get methods unasked. */
    static const char *const implicit[] = {"values",   "valueOf", "toString",
                                           "hashCode", "equals",  nullptr};
    if (strpbrk(method, "$<") || g_strv_contains(implicit, method))
        return true;

    for (unsigned at = 0; at < source->n_lines; at++)
        if (strstr(source->lines[at], method))
            return at < line || g_strrstr(source->lines[line - 1], "record ");
    /* Lombok and its like add methods on the line of their annotation. */
    return *skip_blanks(source->lines[line - 1]) == '@';
}

bool sonde_source_fits(const SondeSource *source, const SondeSourceRequest *request)
{
    /* Kotlin numbers inlined code past the file's end, and names accessors itself. */
    bool is_java = !*request->file || g_str_has_suffix(request->file, ".java");

    for (size_t i = 0; i < request->n_lines; i++) {
        uint32_t line = request->lines[i];
        if (line > source->n_lines ? is_java : !sonde_source_has_code(source->lines[line - 1]))
            return false;
    }
    return !is_java || !request->n_lines || is_named_by(source, request->method, request->lines[0]);
}
