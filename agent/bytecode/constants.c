/* constants.c: the constant pool (JVMS 4.4). */
#include "bytecode/class-file.h"

enum {
    UTF8 = 1,
    INTEGER = 3,
    FLOAT,
    LONG,
    DOUBLE,
    CLASS,
    STRING,
    FIELD,
    METHOD,
    INTERFACE_METHOD,
    NAME_AND_TYPE,
    METHOD_HANDLE = 15,
    METHOD_TYPE,
    DYNAMIC,
    INVOKE_DYNAMIC,
    MODULE,
    PACKAGE,
    N_TAGS
};

static const uint8_t body_sizes[N_TAGS] = {
    [INTEGER] = 4,       [FLOAT] = 4,          [LONG] = 8,
    [DOUBLE] = 8,        [CLASS] = 2,          [STRING] = 2,
    [FIELD] = 4,         [METHOD] = 4,         [INTERFACE_METHOD] = 4,
    [NAME_AND_TYPE] = 4, [METHOD_HANDLE] = 3,  [METHOD_TYPE] = 2,
    [DYNAMIC] = 4,       [INVOKE_DYNAMIC] = 4, [MODULE] = 2,
    [PACKAGE] = 2,
};

struct SondeConstant {
    uint8_t tag;
    SondeCursor body;
    const char *text;
};

SondeRewriteResult sonde_constants_read(SondeClassFile *file, SondeCursor *cursor)
{
    file->n_constants = sonde_take_u2(cursor);
    file->constants = calloc(file->n_constants + 1, sizeof *file->constants);
    char *text = file->texts = malloc(cursor->end - cursor->at + 1);
    if (!file->constants || !file->texts)
        return SONDE_REWRITE_NO_MEMORY;

    unsigned i = 1;
    for (; i < file->n_constants; i++) {
        SondeConstant *constant = &file->constants[i];
        uint8_t tag = constant->tag = sonde_take_u1(cursor);
        if (tag != UTF8 && (tag >= N_TAGS || !body_sizes[tag]))
            return SONDE_REWRITE_MALFORMED;

        size_t size = tag == UTF8 ? sonde_take_u2(cursor) : body_sizes[tag];
        constant->body = sonde_take(cursor, size);
        if (cursor->failed)
            return SONDE_REWRITE_MALFORMED;
        if (tag == UTF8) {
            constant->text = memcpy(text, constant->body.at, size);
            text[size] = '\0';
            text += size + 1;
        }
        i += tag == LONG || tag == DOUBLE;
    }
    return i == file->n_constants ? SONDE_REWRITE_OK : SONDE_REWRITE_MALFORMED;
}

static SondeConstant constant_at(const SondeClassFile *file, unsigned index)
{
    return file->constants[index < file->n_constants ? index : 0];
}

const char *sonde_constant_text(const SondeClassFile *file, unsigned index)
{
    return constant_at(file, index).text;
}

const char *sonde_constant_class(const SondeClassFile *file, unsigned index)
{
    SondeConstant constant = constant_at(file, index);

    return constant.tag == CLASS ? sonde_constant_text(file, sonde_take_u2(&constant.body))
                                 : nullptr;
}

bool sonde_constant_member(const SondeClassFile *file, unsigned index, SondeMember *member)
{
    SondeConstant reference = constant_at(file, index);
    bool dynamic = reference.tag == INVOKE_DYNAMIC;
    if (!dynamic && (reference.tag < FIELD || reference.tag > INTERFACE_METHOD))
        return false;

    unsigned owner = sonde_take_u2(&reference.body);
    SondeConstant pair = constant_at(file, sonde_take_u2(&reference.body));
    if (pair.tag != NAME_AND_TYPE)
        return false;

    member->class_name = dynamic ? nullptr : sonde_constant_class(file, owner);
    member->name = sonde_constant_text(file, sonde_take_u2(&pair.body));
    member->descriptor = sonde_constant_text(file, sonde_take_u2(&pair.body));
    return (dynamic || member->class_name) && member->name && member->descriptor;
}

static uint16_t fail(SondeClassFile *file, size_t start, SondeRewriteResult result)
{
    file->added.n = start;
    file->pool_result = result;
    return 0;
}

/* Keeps the constant that was just put at `start`, unless it was added before. */
static uint16_t keep(SondeClassFile *file, size_t start)
{
    SondeBytes *added = &file->added;
    if (added->failed)
        return fail(file, start, SONDE_REWRITE_NO_MEMORY);

    size_t size = added->n - start;
    uint64_t hash = sonde_hash(added->items + start, size);
    uint32_t known = sonde_index_get(&file->added_index, hash);
    if (known &&
        !memcmp(added->items + file->added_offsets.items[known - 1], added->items + start, size)) {
        added->n = start;
        return file->n_constants + known - 1;
    }

    if (file->n_constants + file->n_added >= UINT16_MAX)
        return fail(file, start, SONDE_REWRITE_POOL_FULL);
    if (!SONDE_PUSH(file->added_offsets, start))
        return fail(file, start, SONDE_REWRITE_NO_MEMORY);
    sonde_index_put(&file->added_index, hash, ++file->n_added);
    return file->n_constants + file->n_added - 1;
}

static uint16_t add(SondeClassFile *file, uint8_t tag, uint32_t body)
{
    size_t start = file->added.n;

    sonde_put_u1(&file->added, tag);
    if (body_sizes[tag] == 2)
        sonde_put_u2(&file->added, body);
    else
        sonde_put_u4(&file->added, body);
    return keep(file, start);
}

uint16_t sonde_constant_add_text(SondeClassFile *file, const char *text, size_t length)
{
    size_t start = file->added.n;

    sonde_put_u1(&file->added, UTF8);
    sonde_put_u2(&file->added, length);
    sonde_put(&file->added, text, length);
    return keep(file, start);
}

uint16_t sonde_constant_add_class(SondeClassFile *file, const char *name, size_t length)
{
    return add(file, CLASS, sonde_constant_add_text(file, name, length));
}

uint16_t sonde_constant_add_integer(SondeClassFile *file, int32_t value)
{
    return add(file, INTEGER, value);
}

uint16_t sonde_constant_add_method(SondeClassFile *file, const SondeMember *method)
{
    uint32_t owner = sonde_constant_add_class(file, method->class_name, strlen(method->class_name));
    uint32_t name = sonde_constant_add_text(file, method->name, strlen(method->name));
    uint32_t type = sonde_constant_add_text(file, method->descriptor, strlen(method->descriptor));

    return add(file, METHOD, owner << 16 | add(file, NAME_AND_TYPE, name << 16 | type));
}

static void put_renamed(SondeBytes *out, const char *text, const char *const *pairs)
{
    size_t start = out->n;

    sonde_put_u2(out, 0);
    while (*text) {
        const char *const *pair = pairs;
        while (*pair && strncmp(text, pair[0], strlen(pair[0])) != 0)
            pair += 2;
        sonde_put(out, *pair ? pair[1] : text, *pair ? strlen(pair[1]) : 1);
        text += *pair ? strlen(pair[0]) : 1;
    }
    sonde_patch(out, start, 2, out->n - start - 2);
}

void sonde_constants_write_renamed(const SondeClassFile *file, const char *const *pairs,
                                   SondeBytes *out)
{
    for (unsigned i = 1; i < file->n_constants; i++) {
        const SondeConstant *constant = &file->constants[i];
        if (!constant->tag)
            continue;

        sonde_put_u1(out, constant->tag);
        if (constant->tag == UTF8)
            put_renamed(out, constant->text, pairs);
        else
            sonde_put(out, constant->body.at, body_sizes[constant->tag]);
    }
}
