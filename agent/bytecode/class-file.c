/* class-file.c: the outline of a class file (JVMS 4.1). */
#include "bytecode/class-file.h"

#define MAGIC 0xCAFEBABE
#define OLDEST_VERSION 45
#define NEWEST_VERSION 69 /* Java 25 */
#define POOL_COUNT_AT 8

const char *sonde_rewrite_result_text(SondeRewriteResult result)
{
    static const char *const texts[SONDE_N_REWRITE_RESULTS] = {
        [SONDE_REWRITE_OK] = "rewritten",
        [SONDE_REWRITE_MALFORMED] = "the class file is malformed",
        [SONDE_REWRITE_UNKNOWN_VERSION] = "the class file's version is unknown",
        [SONDE_REWRITE_CODE_TOO_LARGE] = "probes would pass the JVM's limit on a method's size",
        [SONDE_REWRITE_JIT_LIMIT] = "probes would make it too large for the JIT to compile",
        [SONDE_REWRITE_JUMP_TOO_FAR] = "probes would put a jump's target out of reach",
        [SONDE_REWRITE_POOL_FULL] = "the class has no room for more constants",
        [SONDE_REWRITE_SUBROUTINE] = "it uses subroutines (jsr), from before Java 6",
        [SONDE_REWRITE_ODD_CONSTRUCTOR] = "the constructor initialises `this` in an unusual way",
        [SONDE_REWRITE_ODD_LOCKING] = "probes amid its locking would stop the JIT compiling it",
        [SONDE_REWRITE_NO_MEMORY] = "memory ran out",
    };
    return texts[result];
}

static bool is_named(const char *name, const char *wanted)
{
    return name && strcmp(name, wanted) == 0;
}

/* Returns the attribute's name, or nullptr if it has none. */
static const char *take_attribute(const SondeClassFile *file, SondeCursor *cursor,
                                  SondeCursor *body)
{
    const char *name = sonde_constant_text(file, sonde_take_u2(cursor));

    *body = sonde_take(cursor, sonde_take_u4(cursor));
    return name;
}

static void skip_fields(const SondeClassFile *file, SondeCursor *cursor)
{
    SondeCursor body;

    for (unsigned n = sonde_take_u2(cursor); n && !cursor->failed; n--) {
        sonde_take(cursor, 6);
        for (unsigned m = sonde_take_u2(cursor); m && !cursor->failed; m--)
            take_attribute(file, cursor, &body);
    }
}

static void skip_annotation_value(SondeCursor *cursor, int depth);

static void skip_annotation_pairs(SondeCursor *cursor, int depth)
{
    for (unsigned n = sonde_take_u2(cursor); n && !cursor->failed; n--) {
        sonde_take(cursor, 2);
        skip_annotation_value(cursor, depth);
    }
}

static void skip_annotation_value(SondeCursor *cursor, int depth)
{
    uint8_t tag = sonde_take_u1(cursor);

    if (depth > 32) {
        cursor->failed = true;
    } else if (tag == '[') {
        for (unsigned n = sonde_take_u2(cursor); n && !cursor->failed; n--)
            skip_annotation_value(cursor, depth + 1);
    } else {
        sonde_take(cursor, tag == 'e' ? 4 : 2);
        if (tag == '@')
            skip_annotation_pairs(cursor, depth + 1);
    }
}

static bool marks_intrinsic(const SondeClassFile *file, SondeCursor annotations)
{
    for (unsigned n = sonde_take_u2(&annotations); n && !annotations.failed; n--) {
        const char *type = sonde_constant_text(file, sonde_take_u2(&annotations));
        if (is_named(type, "Ljdk/internal/vm/annotation/IntrinsicCandidate;") ||
            is_named(type, "Ljdk/internal/HotSpotIntrinsicCandidate;"))
            return true;
        skip_annotation_pairs(&annotations, 0);
    }
    return false;
}

static bool read_method(const SondeClassFile *file, SondeCursor *cursor, SondeClassMethod *method)
{
    method->access = sonde_take_u2(cursor);
    method->name = sonde_constant_text(file, sonde_take_u2(cursor));
    method->descriptor = sonde_constant_text(file, sonde_take_u2(cursor));

    for (unsigned n = sonde_take_u2(cursor); n && !cursor->failed; n--) {
        SondeCursor body;
        const char *name = take_attribute(file, cursor, &body);
        if (is_named(name, "Code"))
            method->code = body;
        else if (is_named(name, "RuntimeVisibleAnnotations"))
            method->intrinsic = marks_intrinsic(file, body);
    }
    return !cursor->failed && method->name && method->descriptor;
}

static SondeRewriteResult read_members(SondeClassFile *file, SondeCursor *cursor)
{
    skip_fields(file, cursor);

    unsigned n_methods = sonde_take_u2(cursor);
    file->methods = calloc(n_methods + 1, sizeof *file->methods);
    if (!file->methods)
        return SONDE_REWRITE_NO_MEMORY;
    while (file->n_methods < n_methods)
        if (!read_method(file, cursor, &file->methods[file->n_methods++]))
            return SONDE_REWRITE_MALFORMED;

    for (unsigned n = sonde_take_u2(cursor); n && !cursor->failed; n--) {
        SondeCursor body;
        if (is_named(take_attribute(file, cursor, &body), "SourceFile"))
            file->source_file = sonde_constant_text(file, sonde_take_u2(&body));
    }
    return sonde_cursor_is_spent(cursor) ? SONDE_REWRITE_OK : SONDE_REWRITE_MALFORMED;
}

SondeRewriteResult sonde_class_file_open(SondeClassFile *file, const uint8_t *data, size_t size)
{
    SondeCursor cursor = sonde_cursor(data, size);

    *file = (SondeClassFile){.start = data, .end = data + size};
    uint32_t magic = sonde_take_u4(&cursor);
    file->version = sonde_take_u4(&cursor) & 0xFFFF;
    if (magic != MAGIC || cursor.failed)
        return SONDE_REWRITE_MALFORMED;
    if (file->version < OLDEST_VERSION || file->version > NEWEST_VERSION)
        return SONDE_REWRITE_UNKNOWN_VERSION;

    SondeRewriteResult result = sonde_constants_read(file, &cursor);
    if (result)
        return result;
    file->pool_end = cursor.at;

    sonde_take(&cursor, 2); /* access */
    file->this_class = sonde_take_u2(&cursor);
    file->name = sonde_constant_class(file, file->this_class);
    sonde_take(&cursor, 2);                          /* superclass */
    sonde_take(&cursor, 2 * sonde_take_u2(&cursor)); /* interfaces */
    return file->name ? read_members(file, &cursor) : SONDE_REWRITE_MALFORMED;
}

void sonde_class_file_close(SondeClassFile *file)
{
    for (unsigned i = 0; i < file->n_methods; i++)
        free(file->methods[i].new_code.items);
    free(file->methods);
    free(file->constants);
    free(file->texts);
    free(file->added.items);
    free(file->added_offsets.items);
    sonde_index_clear(&file->added_index);
}

SondeRewriteResult sonde_class_file_write_renamed(const SondeClassFile *file,
                                                  const char *const *pairs, SondeBytes *out)
{
    const uint8_t *pool = file->start + POOL_COUNT_AT + 2;

    sonde_put(out, file->start, POOL_COUNT_AT);
    sonde_put_u2(out, file->n_constants + file->n_added);
    if (pairs)
        sonde_constants_write_renamed(file, pairs, out);
    else
        sonde_put(out, pool, file->pool_end - pool);
    sonde_put(out, file->added.items, file->added.n);

    const uint8_t *copied = file->pool_end;
    for (unsigned i = 0; i < file->n_methods; i++) {
        const SondeClassMethod *method = &file->methods[i];
        if (!method->new_code.n)
            continue;

        sonde_put(out, copied, method->code.at - 4 - copied); /* up to the attribute's length */
        sonde_put_u4(out, method->new_code.n);
        sonde_put(out, method->new_code.items, method->new_code.n);
        copied = method->code.end;
    }
    sonde_put(out, copied, file->end - copied);
    return out->failed ? SONDE_REWRITE_NO_MEMORY : SONDE_REWRITE_OK;
}

SondeRewriteResult sonde_class_file_write(const SondeClassFile *file, SondeBytes *out)
{
    return sonde_class_file_write_renamed(file, nullptr, out);
}
