#include "vm/method.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include <sonde/index.h>
#include <sonde/text.h>

#include "recorder.h"
#include "vm/compressed.h"
#include "vm/peek.h"
#include "vm/vmstructs.h"

#define NO_EPOCH UINT64_MAX
/* What is unloaded still looks whole for a while, but its code is freed within this time. */
#define SETTLING_NS (2 * SONDE_SECOND)

enum {
    MAX_METHODS = 262144,
    MAX_HEADER = 128,
    MAX_NAME = 2048,
    MAX_LINE_BYTES = 256 * 1024,
    ACC_NATIVE = 0x100,
    HAS_LINE_TABLE = 1
};

/* What tells a Method from the next one in its place, short of the texts. */
typedef struct {
    uintptr_t const_method, pool;
    uint16_t name_index, signature_index, code_size, flags;
    uint64_t words;
} Shape;

typedef struct {
    SondeVmMethod method;
    Shape shape;
    uint64_t first_epoch;
    uint64_t live_epochs[2]; /* the last two at which it is known to have been alive */
    bool is_permanent;
    uint32_t round;
    uint32_t n_line_bytes;
    uint8_t *lines;
} Entry;

static SONDE_ARRAY(Entry) entries;
static SondeIndex by_address;
static SONDE_ARRAY(uint16_t) bytecode_sizes; /* by id */
static uint32_t current_round = 1;
static uint64_t seen_epoch, settled_epoch;
static int64_t seen_ns;

void sonde_methods_refresh(void)
{
    uint64_t epoch = sonde_methods_epoch();
    if (epoch != seen_epoch)
        seen_ns = sonde_now_ns();
    else if (sonde_now_ns() - seen_ns > SETTLING_NS)
        settled_epoch = epoch;
    seen_epoch = epoch;

    current_round++;
    if (entries.n < MAX_METHODS)
        return;
    while (entries.n > 0)
        free(entries.items[--entries.n].lines);
    sonde_index_clear(&by_address);
}

uint32_t sonde_method_intern(const char *class_name, const char *name, const char *signature,
                             const char *file)
{
    char dotted[MAX_NAME];
    sonde_class_name(class_name, dotted, sizeof dotted);

    /* A hidden class's name ends in its address, which would set every run apart. */
    for (char *at = dotted; *at; at++) {
        const char *digits = at + (strncmp(at + 1, "0x", 2) == 0 ? 3 : 1);
        if (strchr("./+", *at) && at[1] >= '0' && at[1] <= '9' &&
            !digits[strspn(digits, "0123456789abcdef")]) {
            *at = 0;
            break;
        }
    }
    return sonde_dictionary_method(sonde_recorder_dictionary(), dotted, name, signature, file);
}

static uint16_t short_at(uintptr_t base, int offset)
{
    uint16_t value;
    return sonde_peek(&value, base + offset, sizeof value) ? value : 0;
}

static bool read_shape(uintptr_t method, Shape *shape)
{
    const SondeVmLayout *layout = &sonde_layout;
    uint64_t header[MAX_HEADER / 8];

    memset(shape, 0, sizeof *shape);
    shape->const_method = sonde_peek_word(method, layout->method.const_method);
    if (layout->const_method.size > MAX_HEADER ||
        !sonde_peek(header, shape->const_method, layout->const_method.size))
        return false;

    const char *bytes = (const char *)header;
    memcpy(&shape->pool, bytes + layout->const_method.constants, sizeof shape->pool);
    memcpy(&shape->name_index, bytes + layout->const_method.name_index, 2);
    memcpy(&shape->signature_index, bytes + layout->const_method.signature_index, 2);
    memcpy(&shape->code_size, bytes + layout->const_method.code_size, 2);
    memcpy(&shape->flags, bytes + layout->const_method.flags, 2);
    memcpy(&shape->words, bytes + layout->const_method.words, 4);
    shape->flags &= HAS_LINE_TABLE;
    return shape->name_index && shape->signature_index &&
           shape->words * UINT64_C(8) >= (uint64_t)layout->const_method.size + shape->code_size;
}

static bool read_symbol(uintptr_t symbol, char text[MAX_NAME])
{
    size_t length = symbol ? short_at(symbol, sonde_layout.symbol.length) : 0;
    length = MIN(length, (size_t)MAX_NAME - 1);
    bool ok = length > 0 && sonde_peek(text, symbol + sonde_layout.symbol.body, length) &&
              !memchr(text, 0, length);
    text[ok ? length : 0] = 0;
    return ok;
}

static uintptr_t constant(const Shape *shape, unsigned index)
{
    /* On JDK 8 the lowest bit may be a tag. */
    intptr_t offset = sonde_layout.pool.size + index * sizeof(void *);
    return index ? sonde_peek_word(shape->pool, offset) & ~(uintptr_t)1 : 0;
}

static uint32_t read_names(const Shape *shape)
{
    const SondeVmLayout *layout = &sonde_layout;
    char class_name[MAX_NAME], name[MAX_NAME], signature[MAX_NAME], file[MAX_NAME];

    uintptr_t holder = sonde_peek_word(shape->pool, layout->pool.holder);
    if (!read_symbol(sonde_peek_word(holder, layout->klass.name), class_name) ||
        !read_symbol(constant(shape, shape->name_index), name) ||
        !read_symbol(constant(shape, shape->signature_index), signature) || signature[0] != '(')
        return 0;

    unsigned file_index = 0;
    if (layout->pool.source_file_index >= 0)
        file_index = short_at(shape->pool, layout->pool.source_file_index);
    else if (layout->klass.source_file_index >= 0)
        file_index = short_at(holder, layout->klass.source_file_index);
    read_symbol(constant(shape, file_index), file);
    return sonde_method_intern(class_name, name, signature, file);
}

/* The line table follows the bytecodes, and other tables follow it. */
static void read_lines(Entry *entry)
{
    const Shape *shape = &entry->shape;
    size_t size = shape->words * sizeof(void *) - sonde_layout.const_method.size - shape->code_size;

    free(entry->lines);
    entry->n_line_bytes = 0;
    entry->lines = shape->flags && size > 0 && size < MAX_LINE_BYTES ? malloc(size) : nullptr;
    if (entry->lines && sonde_peek(entry->lines, entry->method.code + shape->code_size, size))
        entry->n_line_bytes = size;
}

static bool is_permanent(const Shape *shape)
{
    return sonde_klass_is_permanent(sonde_peek_word(shape->pool, sonde_layout.pool.holder));
}

static void describe(Entry *entry, uintptr_t address, const Shape *shape, uint32_t id)
{
    if (id && SONDE_RESERVE(bytecode_sizes, id + 1))
        bytecode_sizes.items[id] = shape->code_size;
    entry->shape = *shape;
    entry->method =
        (SondeVmMethod){id, shape->const_method + sonde_layout.const_method.size, shape->code_size,
                        short_at(address, sonde_layout.method.access_flags) & ACC_NATIVE};
    entry->is_permanent = is_permanent(shape);
    entry->live_epochs[0] = entry->live_epochs[1] = NO_EPOCH;
    read_lines(entry);
    entry->first_epoch = sonde_methods_epoch();
}

/* Redefinition frees Methods too, so even a permanent one is compared with its memory. */
static void update(Entry *entry, uintptr_t address)
{
    Shape shape;
    bool is_method = read_shape(address, &shape);
    bool has_same_shape = entry->method.id && memcmp(&shape, &entry->shape, sizeof shape) == 0;
    if (has_same_shape && entry->is_permanent)
        return;

    uint32_t id = is_method ? read_names(&shape) : 0;
    if (!id || !has_same_shape || id != entry->method.id || is_permanent(&shape))
        describe(entry, address, &shape, id);
}

static bool holds_at(const Entry *entry, uint64_t epoch)
{
    if (entry->is_permanent)
        return entry->method.id && epoch >= entry->first_epoch;
    return entry->method.id && (epoch == entry->live_epochs[0] || epoch == entry->live_epochs[1]);
}

static Entry *entry_at(uintptr_t address)
{
    uint32_t number = sonde_index_get(&by_address, address);
    if (number)
        return &entries.items[number - 1];
    if (!SONDE_PUSH(entries, (Entry){}) || !sonde_index_put(&by_address, address, entries.n))
        return nullptr;
    return &entries.items[entries.n - 1];
}

static const SondeVmMethod *find(uintptr_t address, uint64_t epoch, bool was_running)
{
    Entry *entry = address && address % sizeof(void *) == 0 ? entry_at(address) : nullptr;
    if (!entry)
        return nullptr;
    bool is_shared = sonde_metadata_is_shared(address);
    if (is_shared && entry->method.id)
        return &entry->method;
    uint64_t now = sonde_methods_epoch();
    if (!is_shared && holds_at(entry, epoch) && (epoch != now || entry->round == current_round))
        return &entry->method;
    if (!is_shared && epoch != now && entry->round == current_round)
        return nullptr;

    /* Even when it is too late for this stack, a permanent method is then known for the next. */
    entry->round = current_round;
    update(entry, address);
    if (!is_shared && now != sonde_methods_epoch())
        entry->method.id = 0;
    if (!is_shared && epoch != now)
        return nullptr;
    if ((was_running || epoch == settled_epoch) && entry->live_epochs[1] != epoch) {
        entry->live_epochs[0] = entry->live_epochs[1];
        entry->live_epochs[1] = epoch;
    }
    return entry->method.id ? &entry->method : nullptr;
}

const SondeVmMethod *sonde_method_at(uintptr_t address, uint64_t epoch)
{
    return find(address, epoch, false);
}

const SondeVmMethod *sonde_method_running(uintptr_t address, uint64_t epoch)
{
    return find(address, epoch, true);
}

unsigned sonde_method_bytecode_size(uint32_t id)
{
    return id < bytecode_sizes.capacity ? bytecode_sizes.items[id] : 0;
}

uint32_t sonde_method_line(const SondeVmMethod *method, int bci)
{
    const Entry *entry = (const Entry *)method;
    if (!entry->n_line_bytes)
        return 0;

    SondeCompressed stream = {entry->lines, entry->lines + entry->n_line_bytes};
    uint32_t start = 0, line = 0, best_line = 0;
    int64_t best_start = -1;
    for (uint8_t pair; bci >= 0 && (pair = sonde_compressed_byte(&stream));) {
        start += pair == 0xff ? sonde_compressed_signed(&stream) : pair >> 3;
        line += pair == 0xff ? sonde_compressed_signed(&stream) : pair & 7;
        if (start == (uint32_t)bci)
            return (uint16_t)line;
        if (start < (uint32_t)bci && start >= best_start) {
            best_start = start;
            best_line = line;
        }
    }
    return (uint16_t)best_line;
}
