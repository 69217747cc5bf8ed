#include "native/symbols.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "native/elf-file.h"
#include "vm/peek.h"

enum {
    MAX_SYMBOLS = 4000000,
    MAX_DYNAMIC_ENTRIES = 512,
    BATCH = 512,
    /* Sorting libjvm's symbols takes as long as this many searches through all of them. */
    SEARCHES_BEFORE_SORTING = 100
};

typedef struct {
    uint32_t start, size, name;
} Symbol;

struct SondeSymbols {
    const SondeLibrary *library;
    SondeElf elf;   /* closed where the tables are in memory */
    uint64_t names; /* an offset in the file, or an address */
    SONDE_ARRAY(Symbol) list;
    unsigned n_searches;
};

static bool read_source(const SondeSymbols *symbols, void *to, size_t size, uint64_t from)
{
    return symbols->elf.fd < 0 ? sonde_peek(to, from, size)
                               : pread(symbols->elf.fd, to, size, (off_t)from) == (ssize_t)size;
}

static void add_functions(SondeSymbols *symbols, uint64_t table, size_t n)
{
    Elf64_Sym batch[BATCH];

    for (size_t done = 0, size; done < n && done < MAX_SYMBOLS; done += size) {
        size = MIN(n - done, (size_t)BATCH);
        if (!read_source(symbols, batch, size * sizeof *batch, table + done * sizeof *batch))
            return;
        for (const Elf64_Sym *at = batch; at < batch + size; at++) {
            if (ELF64_ST_TYPE(at->st_info) == STT_FUNC && at->st_shndx != SHN_UNDEF &&
                at->st_size && (at->st_value | at->st_size) <= UINT32_MAX &&
                !SONDE_PUSH(symbols->list, (Symbol){at->st_value, at->st_size, at->st_name}))
                return;
        }
    }
}

static void load_from_file(SondeSymbols *symbols)
{
    SondeElf *elf = &symbols->elf, debug;
    if (!sonde_elf_section(elf, SHT_SYMTAB) &&
        sonde_elf_open_debug(&debug, elf, symbols->library->path)) {
        sonde_elf_close(elf);
        *elf = debug;
    }

    const Elf64_Shdr *table = sonde_elf_section(elf, SHT_SYMTAB);
    if (!table)
        table = sonde_elf_section(elf, SHT_DYNSYM);
    if (table && table->sh_link < elf->n_sections) {
        symbols->names = elf->sections[table->sh_link].sh_offset;
        add_functions(symbols, table->sh_offset, table->sh_size / sizeof(Elf64_Sym));
    }
}

/* The loader adds the bias to these entries, unless they are read-only. */
static uintptr_t dynamic_address(const SondeLibrary *library, int64_t tag)
{
    Elf64_Dyn entry;
    for (int i = 0; i < MAX_DYNAMIC_ENTRIES; i++) {
        if (!sonde_peek(&entry, library->dynamic + i * sizeof entry, sizeof entry) || !entry.d_tag)
            break;
        if (entry.d_tag == tag)
            return entry.d_un.d_ptr + (entry.d_un.d_ptr < library->bias ? library->bias : 0);
    }
    return 0;
}

static uint32_t number_at(uintptr_t table, size_t index)
{
    uint32_t value;
    return sonde_peek(&value, table + index * sizeof value, sizeof value) ? value : 0;
}

/* Only the hash tables tell. In GNU's, the last symbol ends the chain of the last used bucket. */
static size_t count_exports(const SondeLibrary *library)
{
    uintptr_t table = dynamic_address(library, DT_GNU_HASH);
    if (!table)
        return number_at(dynamic_address(library, DT_HASH), 1);

    size_t n_buckets = MIN(number_at(table, 0), (uint32_t)MAX_SYMBOLS), first = number_at(table, 1);
    size_t buckets = 4 + 2 * (size_t)number_at(table, 2), last = 0;
    for (size_t i = n_buckets; i-- > 0 && !last;)
        last = number_at(table, buckets + i);
    for (uint32_t hash; last >= first && last < MAX_SYMBOLS; last++) {
        if (!(hash = number_at(table, buckets + n_buckets + last - first)) || hash & 1)
            break;
    }
    return last + 1;
}

static void load_from_memory(SondeSymbols *symbols)
{
    const SondeLibrary *library = symbols->library;
    if (!sonde_library_is_loaded(library))
        return;
    symbols->names = dynamic_address(library, DT_STRTAB);
    add_functions(symbols, dynamic_address(library, DT_SYMTAB), count_exports(library));
    if (!sonde_library_is_loaded(library))
        symbols->list.n = 0;
}

SondeSymbols *sonde_symbols_load(const SondeLibrary *library)
{
    SondeSymbols *symbols = calloc(1, sizeof *symbols);
    if (!symbols)
        return nullptr;
    symbols->library = library;
    if (sonde_elf_open_library(&symbols->elf, library))
        load_from_file(symbols);
    else
        load_from_memory(symbols);
    return symbols;
}

void sonde_symbols_free(SondeSymbols *symbols)
{
    if (!symbols)
        return;
    sonde_elf_close(&symbols->elf);
    free(symbols->list.items);
    free(symbols);
}

static int by_start(const void *a, const void *b)
{
    uint32_t first = ((const Symbol *)a)->start, second = ((const Symbol *)b)->start;
    return (first > second) - (first < second);
}

/* The symbols that may hold the offset: all of them, or once they are sorted, a few aliases. */
static SondeSpan candidates(SondeSymbols *symbols, uint64_t offset)
{
    const Symbol *items = symbols->list.items;
    size_t low = 0, high = symbols->list.n;

    if (symbols->n_searches < SEARCHES_BEFORE_SORTING) {
        if (++symbols->n_searches == SEARCHES_BEFORE_SORTING && high)
            qsort(symbols->list.items, high, sizeof *items, by_start);
        return (SondeSpan){low, high};
    }
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (items[middle].start <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    while (low > 0 && items[low - 1].start == items[high - 1].start)
        low--;
    return (SondeSpan){low, high};
}

static void read_name(const SondeSymbols *symbols, const Symbol *symbol, char *name, size_t size)
{
    if (symbols->elf.fd >= 0) {
        ssize_t n = pread(symbols->elf.fd, name, size - 1, (off_t)(symbols->names + symbol->name));
        name[MAX(n, 0)] = 0;
        return;
    }
    sonde_peek_text(name, size, symbols->names + symbol->name);
    if (!sonde_library_is_loaded(symbols->library))
        *name = 0;
}

/* Of several names for one function, "read" is better than "__libc_read". */
static bool is_better(const char *name, const char *other)
{
    size_t prefix = strspn(name, "_"), other_prefix = strspn(other, "_");
    if (prefix != other_prefix)
        return prefix < other_prefix;
    return strlen(name) != strlen(other) ? strlen(name) < strlen(other) : strcmp(name, other) < 0;
}

bool sonde_symbols_find(SondeSymbols *symbols, uint64_t offset, char *name, size_t size)
{
    char *alias = malloc(size);
    SondeSpan range = candidates(symbols, offset);

    *name = 0;
    for (size_t i = range.begin; alias && i < range.end; i++) {
        const Symbol *symbol = &symbols->list.items[i];
        if (offset - symbol->start >= symbol->size)
            continue;
        read_name(symbols, symbol, alias, size);
        if (*alias && (!*name || is_better(alias, name)))
            memcpy(name, alias, size);
    }
    free(alias);
    return *name != 0;
}
