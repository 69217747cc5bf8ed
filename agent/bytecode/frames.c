/* frames.c: moves a StackMapTable (JVMS 4.7.4) to the new code, and adds the new local to it.
 *
 * Frames are patched, never computed, since computing them would need other classes. */
#include "bytecode/code.h"

/* Frames times locals can be far larger than the code. */
#define MAX_TABLE_BYTES (8 << 20)

enum {
    TOP,
    INTEGER,
    FLOAT,
    DOUBLE,
    LONG,
    NULL_TYPE,
    RAW_THIS,
    OBJECT,
    RAW_OBJECT
};

enum {
    SAME = 0,
    ONE_ON_STACK = 64,
    RESERVED = 128,
    ONE_ON_STACK_EXTENDED = 247,
    SAME_EXTENDED = 251, /* below it frames drop locals, and above it they add some */
    FULL = 255
};

typedef struct {
    uint8_t tag;
    uint16_t value;
} Type;

typedef SONDE_ARRAY(Type) Types;

typedef struct {
    SondeCode *code;
    SondeBytes *out;
    Types locals, stack;
    bool locals_changed; /* since the last frame written */
    int64_t last_pc;
    unsigned n_written;
    SondeRewriteResult result;
} Frames;

static void add_type(Frames *frames, Types *types, uint8_t tag, uint16_t value)
{
    if (!SONDE_PUSH(*types, (Type){tag, value}))
        frames->result = SONDE_REWRITE_NO_MEMORY;
}

static void add_argument(Frames *frames, const char *type, const char *end)
{
    SondeClassFile *file = frames->code->file;

    if (*type == 'L')
        add_type(frames, &frames->locals, OBJECT,
                 sonde_constant_add_class(file, type + 1, end - type - 2));
    else if (*type == '[')
        add_type(frames, &frames->locals, OBJECT, sonde_constant_add_class(file, type, end - type));
    else
        add_type(frames, &frames->locals,
                 *type == 'J'   ? LONG
                 : *type == 'D' ? DOUBLE
                 : *type == 'F' ? FLOAT
                                : INTEGER,
                 0);
}

/* The frame that the table starts from, which it does not hold. */
static void start_from_arguments(Frames *frames)
{
    const SondeCode *code = frames->code;
    const char *type = code->method->descriptor;

    if (code->instructions[0].this_is_raw)
        add_type(frames, &frames->locals, RAW_THIS, 0);
    else if (!(code->method->access & SONDE_ACCESS_STATIC))
        add_type(frames, &frames->locals, OBJECT, code->file->this_class);

    for (type += *type == '('; *type != ')';) {
        const char *end = sonde_descriptor_skip(type);
        if (!end) {
            frames->result = SONDE_REWRITE_MALFORMED;
            return;
        }
        add_argument(frames, type, end);
        type = end;
    }
}

static void read_types(Frames *frames, SondeCursor *cursor, Types *types, unsigned n)
{
    for (; n && !cursor->failed; n--) {
        uint8_t tag = sonde_take_u1(cursor);
        uint16_t value = tag >= OBJECT ? sonde_take_u2(cursor) : 0;

        cursor->failed |= tag > RAW_OBJECT;
        if (tag == RAW_OBJECT) {
            /* It names a `new` itself, not what is inserted before it. */
            uint32_t position = sonde_code_position(frames->code, value);
            if (position < frames->code->n_instructions)
                value = frames->code->instructions[position].new_pc;
            else
                cursor->failed = true;
        }
        add_type(frames, types, tag, value);
    }
}

/* Returns the frame's offset from the one before. */
static unsigned read_frame(Frames *frames, SondeCursor *cursor)
{
    unsigned kind = sonde_take_u1(cursor);
    unsigned offset = kind < RESERVED ? kind % ONE_ON_STACK : sonde_take_u2(cursor);

    frames->stack.n = 0;
    frames->locals_changed |= kind > ONE_ON_STACK_EXTENDED && kind != SAME_EXTENDED;
    if ((kind >= ONE_ON_STACK && kind < RESERVED) || kind == ONE_ON_STACK_EXTENDED) {
        read_types(frames, cursor, &frames->stack, 1);
    } else if (kind == FULL) {
        frames->locals.n = 0;
        read_types(frames, cursor, &frames->locals, sonde_take_u2(cursor));
        read_types(frames, cursor, &frames->stack, sonde_take_u2(cursor));
    } else if (kind >= SAME_EXTENDED) {
        read_types(frames, cursor, &frames->locals, kind - SAME_EXTENDED);
    } else if (kind > ONE_ON_STACK_EXTENDED && SAME_EXTENDED - kind <= frames->locals.n) {
        frames->locals.n -= SAME_EXTENDED - kind;
    } else if (kind >= RESERVED) {
        cursor->failed = true;
    }
    return offset;
}

/* Returns the slots that they take. */
static size_t write_types(SondeBytes *out, const Types *types)
{
    size_t slots = 0;

    for (const Type *type = types->items; type != types->items + types->n; type++) {
        sonde_put_u1(out, type->tag);
        if (type->tag >= OBJECT)
            sonde_put_u2(out, type->value);
        slots += type->tag == LONG || type->tag == DOUBLE ? 2 : 1;
    }
    return slots;
}

static void write_locals(Frames *frames)
{
    SondeBytes *out = frames->out;
    size_t count_at = out->n, n = frames->locals.n;

    sonde_put_u2(out, 0);
    size_t slots = n ? write_types(out, &frames->locals) : 0;
    if (slots > frames->code->max_locals)
        frames->result = SONDE_REWRITE_MALFORMED;
    if (frames->code->has_local) {
        for (; slots < frames->code->max_locals; slots++, n++)
            sonde_put_u1(out, TOP);
        sonde_put_u1(out, LONG);
        n++;
    }
    sonde_patch(out, count_at, 2, n);
}

static void write_frame(Frames *frames, uint32_t pc)
{
    SondeBytes *out = frames->out;
    bool is_full = frames->locals_changed || frames->stack.n > 1;

    sonde_put_u1(out, is_full ? FULL : frames->stack.n ? ONE_ON_STACK_EXTENDED : SAME_EXTENDED);
    sonde_put_u2(out, pc - frames->last_pc - 1);
    if (is_full) {
        write_locals(frames);
        sonde_put_u2(out, frames->stack.n);
    }
    if (frames->stack.n)
        write_types(out, &frames->stack);

    frames->locals_changed = false;
    frames->last_pc = pc;
    frames->n_written++;
    if (out->n > MAX_TABLE_BYTES)
        frames->result = SONDE_REWRITE_CODE_TOO_LARGE;
}

static void move_frames(Frames *frames)
{
    const SondeCode *code = frames->code;
    SondeCursor cursor = code->frames;
    int64_t pc = -1;

    start_from_arguments(frames);
    for (unsigned n = sonde_take_u2(&cursor); n && !frames->result; n--) {
        pc += read_frame(frames, &cursor) + 1;
        uint32_t position = sonde_code_position(code, pc);
        if (cursor.failed || position >= code->n_instructions)
            frames->result = SONDE_REWRITE_MALFORMED;
        else
            write_frame(frames, code->instructions[position].label);
    }
    if (!frames->result && !sonde_cursor_is_spent(&cursor))
        frames->result = SONDE_REWRITE_MALFORMED;
}

static void write_handler_frame(Frames *frames, uint32_t pc, bool this_is_raw)
{
    static const char throwable[] = "java/lang/Throwable";

    frames->locals.n = frames->stack.n = 0;
    frames->locals_changed = true;
    if (this_is_raw)
        add_type(frames, &frames->locals, RAW_THIS, 0);
    add_type(frames, &frames->stack, OBJECT,
             sonde_constant_add_class(frames->code->file, throwable, sizeof throwable - 1));
    write_frame(frames, pc);
}

SondeRewriteResult sonde_code_write_frames(SondeCode *code, const uint32_t handler_pcs[2],
                                           SondeBytes *out)
{
    Frames frames = {.code = code, .out = out, .locals_changed = true, .last_pc = -1};
    size_t count_at = out->n;

    sonde_put_u2(out, 0);
    if (code->frames.at)
        move_frames(&frames);
    for (int raw = 0; raw < 2; raw++)
        if (handler_pcs[raw])
            write_handler_frame(&frames, handler_pcs[raw], raw);
    sonde_patch(out, count_at, 2, frames.n_written);

    free(frames.locals.items);
    free(frames.stack.items);
    return frames.result;
}
