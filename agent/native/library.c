#include "native/library.h"

#include <link.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/param.h>

#include <sonde/index.h>

#include "agent.h"
#include "vm/peek.h"
#include "vm/vmstructs.h"

#define SETTLING_NS SONDE_SECOND
#define MIN_WAKE_GAP_NS (50 * SONDE_MS)

enum {
    MAX_LOADS = 16384,
    MAX_LOADED = 2048
};

static SondeLibrary libraries[MAX_LOADS];
static _Atomic uint32_t n_libraries;

/* Serial numbers by address. A handler that searches during a change may find nothing. */
static _Atomic uint16_t sorted[MAX_LOADED];
static _Atomic uint32_t n_sorted;

static unsigned long long n_added, n_removed;
static int64_t removed_ns = -SETTLING_NS;

typedef struct {
    uint16_t serials[MAX_LOADED];
    uint32_t n;
    bool has_changed;
} Scan;

const SondeLibrary *sonde_library_numbered(uint32_t serial)
{
    return serial < n_libraries ? &libraries[serial] : nullptr;
}

const SondeLibrary *sonde_library_at(uintptr_t pc)
{
    for (uint32_t low = 0, high = n_sorted; low < high;) {
        uint32_t middle = (low + high) / 2;
        const SondeLibrary *library = &libraries[atomic_load(&sorted[middle])];
        if (sonde_span_has(library->code, pc))
            return library;
        if (pc < library->code.begin)
            high = middle;
        else
            low = middle + 1;
    }
    return nullptr;
}

static uint64_t fingerprint_at(uintptr_t start)
{
    uint64_t head[SONDE_LIBRARY_HEAD / sizeof(uint64_t)];
    return sonde_peek(head, start, sizeof head) ? sonde_hash(head, sizeof head) : 0;
}

bool sonde_library_is_loaded(const SondeLibrary *library)
{
    return library->is_permanent || fingerprint_at(library->image.begin) == library->fingerprint;
}

bool sonde_library_read_tables(const SondeLibrary *library, void *to, uintptr_t from, size_t size)
{
    if (!sonde_span_has(library->unwind_segment, from) || size > library->unwind_segment.end - from)
        return false;
    if (!library->is_permanent)
        return sonde_peek(to, from, size);
    memcpy(to, (const void *)from, size);
    return true;
}

static void widen(SondeSpan *span, SondeSpan part)
{
    *span = span->end ? (SondeSpan){MIN(span->begin, part.begin), MAX(span->end, part.end)} : part;
}

static SondeSpan segment_span(const struct dl_phdr_info *info, int i)
{
    uintptr_t begin = info->dlpi_addr + info->dlpi_phdr[i].p_vaddr;
    return (SondeSpan){begin, begin + info->dlpi_phdr[i].p_memsz};
}

static SondeLibrary describe(const struct dl_phdr_info *info)
{
    SondeLibrary library = {.bias = info->dlpi_addr};

    for (int i = 0; i < info->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &info->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD)
            widen(&library.image, segment_span(info, i));
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
            widen(&library.code, segment_span(info, i));
        if (segment->p_type == PT_GNU_EH_FRAME)
            library.unwind_index = segment_span(info, i).begin;
        if (segment->p_type == PT_DYNAMIC)
            library.dynamic = segment_span(info, i).begin;
    }
    for (int i = 0; i < info->dlpi_phnum; i++) {
        if (info->dlpi_phdr[i].p_type == PT_LOAD &&
            sonde_span_has(segment_span(info, i), library.unwind_index))
            library.unwind_segment = segment_span(info, i);
    }
    library.fingerprint = fingerprint_at(library.image.begin);
    return library;
}

static bool is_permanent(const SondeLibrary *library)
{
    const uintptr_t anchors[] = {getauxval(AT_PHDR), getauxval(AT_BASE), getauxval(AT_SYSINFO_EHDR),
                                 (uintptr_t)getauxval, (uintptr_t)is_permanent};
    for (size_t i = 0; i < SONDE_COUNT(anchors); i++) {
        if (sonde_span_has(library->image, anchors[i]))
            return true;
    }
    return library->is_jvm;
}

/* A library that comes back to the same place keeps its record. */
static const SondeLibrary *find_or_add(SondeLibrary library, const char *path)
{
    for (uint32_t i = n_libraries; i-- > 0;) {
        if (libraries[i].bias == library.bias && libraries[i].fingerprint == library.fingerprint &&
            strcmp(libraries[i].path, path) == 0)
            return &libraries[i];
    }
    if (n_libraries == MAX_LOADS || !(library.path = strdup(path)))
        return nullptr;

    const char *slash = strrchr(path, '/');
    library.serial = n_libraries;
    library.is_jvm = slash && strcmp(slash, "/libjvm.so") == 0;
    library.is_permanent = is_permanent(&library);
    libraries[library.serial] = library;
    n_libraries++;
    return &libraries[library.serial];
}

/* The loader's lock keeps the library loaded during this. */
static int on_library(struct dl_phdr_info *info, size_t size, void *data)
{
    Scan *scan = data;
    if (!scan->has_changed && info->dlpi_adds == n_added && info->dlpi_subs == n_removed)
        return 1;
    if (info->dlpi_subs != n_removed)
        removed_ns = sonde_now_ns();
    scan->has_changed = true;
    n_added = info->dlpi_adds;
    n_removed = info->dlpi_subs;

    SondeLibrary described = describe(info);
    if (!described.code.end || !described.fingerprint)
        return 0;
    const SondeLibrary *library =
        find_or_add(described, *info->dlpi_name ? info->dlpi_name : "/proc/self/exe");
    if (library)
        scan->serials[scan->n++] = library->serial;
    return scan->n == MAX_LOADED;
}

static int by_address(const void *a, const void *b)
{
    uintptr_t first = libraries[*(const uint16_t *)a].code.begin;
    uintptr_t second = libraries[*(const uint16_t *)b].code.begin;
    return (first > second) - (first < second);
}

void sonde_libraries_refresh(void)
{
    static Scan scan;

    scan.n = 0;
    scan.has_changed = false;
    dl_iterate_phdr(on_library, &scan);
    if (!scan.has_changed)
        return;

    qsort(scan.serials, scan.n, sizeof *scan.serials, by_address);
    for (uint32_t i = 0; i < n_sorted; i++)
        libraries[sorted[i]].is_gone = true;
    for (uint32_t i = 0; i < scan.n; i++) {
        libraries[scan.serials[i]].is_gone = false;
        sorted[i] = scan.serials[i];
    }
    n_sorted = scan.n;
}

bool sonde_libraries_are_settled(void)
{
    sonde_libraries_refresh();
    return sonde_now_ns() - removed_ns >= SETTLING_NS;
}

void sonde_libraries_ask_for_refresh(void)
{
    static _Atomic int64_t due_ns;
    int64_t now_ns = sonde_now_ns();

    if (now_ns >= due_ns) {
        due_ns = now_ns + MIN_WAKE_GAP_NS;
        sonde_agent_wake();
    }
}
