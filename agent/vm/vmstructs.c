#include "vm/vmstructs.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* An array of entries that ends with a nullptr name. libjvm exports where its columns are. */
typedef struct {
    uintptr_t first, stride;
    uintptr_t name, field; /* `field` only in the table of fields */
} Table;

static struct {
    void *library;
    Table fields, types, ints, longs;
    uintptr_t field_type, field_is_static, field_offset, field_address;
    uintptr_t type_size, int_value, long_value;
} vm;

static int find_libjvm(struct dl_phdr_info *info, size_t size, void *path)
{
    const char *slash = strrchr(info->dlpi_name, '/');
    if (!slash || strcmp(slash, "/libjvm.so") != 0)
        return 0;
    *(const char **)path = info->dlpi_name;
    return 1;
}

static uintptr_t exported(const char *prefix, const char *suffix)
{
    char name[96];
    snprintf(name, sizeof name, "gHotSpotVM%s%s", prefix, suffix);
    const uint64_t *value = dlsym(vm.library, name);
    return value ? *value : 0;
}

static Table open_table(const char *prefix, const char *name_column)
{
    return (Table){exported(prefix, "s"), exported(prefix, "EntryArrayStride"),
                   exported(prefix, name_column)};
}

static void open_tables(void)
{
    /* A program that embeds the JVM may have kept it out of the global scope. */
    const char *path = nullptr;
    dl_iterate_phdr(find_libjvm, &path);
    vm.library = path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : RTLD_DEFAULT;

    vm.fields = open_table("Struct", "EntryTypeNameOffset");
    vm.fields.field = exported("Struct", "EntryFieldNameOffset");
    vm.field_type = exported("Struct", "EntryTypeStringOffset");
    vm.field_is_static = exported("Struct", "EntryIsStaticOffset");
    vm.field_offset = exported("Struct", "EntryOffsetOffset");
    vm.field_address = exported("Struct", "EntryAddressOffset");
    vm.types = open_table("Type", "EntryTypeNameOffset");
    vm.type_size = exported("Type", "EntrySizeOffset");
    vm.ints = open_table("IntConstant", "EntryNameOffset");
    vm.int_value = exported("IntConstant", "EntryValueOffset");
    vm.longs = open_table("LongConstant", "EntryNameOffset");
    vm.long_value = exported("LongConstant", "EntryValueOffset");
}

static void initialize(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_tables);
}

static const char *text_at(uintptr_t base, uintptr_t offset)
{
    return (const char *)sonde_word_at(base, offset);
}

static bool is_named(const Table *table, uintptr_t entry, const char *name, size_t length)
{
    const char *first = text_at(entry, table->name);
    if (*first != *name)
        return false;
    size_t n = strlen(first);
    if (n > length || memcmp(first, name, n) != 0)
        return false;
    if (!table->field)
        return n == length;

    const char *field = text_at(entry, table->field);
    return length == n + 2 + strlen(field) && name[n] == ':' &&
           memcmp(field, name + n + 2, length - n - 2) == 0;
}

static uintptr_t find_exact(const Table *table, const char *name, size_t length)
{
    initialize();
    if (!table->first || !table->stride)
        return 0;
    for (uintptr_t entry = table->first; text_at(entry, table->name); entry += table->stride) {
        if (is_named(table, entry, name, length))
            return entry;
    }
    return 0;
}

static uintptr_t find(const Table *table, const char *names)
{
    while (*names) {
        size_t length = strcspn(names, " ");
        uintptr_t entry = find_exact(table, names, length);
        if (entry)
            return entry;
        names += length + (names[length] == ' ');
    }
    return 0;
}

bool sonde_vm_is_hotspot(void)
{
    initialize();
    return vm.fields.first != 0;
}

int sonde_vm_offset(const char *names)
{
    uintptr_t entry = find(&vm.fields, names);
    if (!entry || SONDE_AT(int32_t, entry, vm.field_is_static))
        return -1;
    return (int)sonde_word_at(entry, vm.field_offset);
}

void *sonde_vm_static(const char *names)
{
    uintptr_t entry = find(&vm.fields, names);
    if (!entry || !SONDE_AT(int32_t, entry, vm.field_is_static))
        return nullptr;
    return (void *)sonde_word_at(entry, vm.field_address);
}

int sonde_vm_field_size(const char *names)
{
    uintptr_t entry = find(&vm.fields, names);
    const char *type = entry ? text_at(entry, vm.field_type) : nullptr;
    if (!type)
        return -1;
    if (strchr(type, '*'))
        return sizeof(void *);
    entry = find_exact(&vm.types, type, strlen(type));
    return entry ? (int)sonde_word_at(entry, vm.type_size) : -1;
}

int sonde_vm_type_size(const char *names)
{
    uintptr_t entry = find(&vm.types, names);
    return entry ? (int)sonde_word_at(entry, vm.type_size) : -1;
}

int64_t sonde_vm_constant(const char *names, int64_t otherwise)
{
    uintptr_t entry = find(&vm.ints, names);
    if (entry)
        return SONDE_AT(int32_t, entry, vm.int_value);
    entry = find(&vm.longs, names);
    return entry ? SONDE_AT(int64_t, entry, vm.long_value) : otherwise;
}

int sonde_vm_need_offset(const char **missing, const char *names)
{
    int offset = sonde_vm_offset(names);
    if (offset < 0)
        *missing = names;
    return offset;
}

int sonde_vm_need_size(const char **missing, const char *names)
{
    int size = sonde_vm_type_size(names);
    if (size <= 0)
        *missing = names;
    return size;
}

const void *sonde_vm_need_static(const char **missing, const char *names)
{
    static const uintptr_t zero;
    const void *address = sonde_vm_static(names);
    if (!address)
        *missing = names;
    return address ? address : &zero;
}

static uintptr_t find_flag(const char *name)
{
    const uintptr_t *flags = sonde_vm_static("JVMFlag::flags Flag::flags");
    const size_t *n_flags = sonde_vm_static("JVMFlag::numFlags Flag::numFlags");
    int size = sonde_vm_type_size("JVMFlag Flag");
    int name_offset = sonde_vm_offset("JVMFlag::_name Flag::_name");
    if (!flags || !n_flags || size <= 0 || name_offset < 0)
        return 0;

    for (size_t i = 0; i < *n_flags; i++) {
        const char *found = text_at(*flags + i * size, name_offset);
        if (found && strcmp(found, name) == 0)
            return *flags + i * size;
    }
    return 0;
}

static void *flag_value(uintptr_t flag)
{
    int offset = sonde_vm_offset("JVMFlag::_addr Flag::_addr");
    return flag && offset >= 0 ? (void *)sonde_word_at(flag, offset) : nullptr;
}

void *sonde_vm_flag(const char *name)
{
    return flag_value(find_flag(name));
}

bool sonde_vm_flag_bool(const char *name, bool otherwise)
{
    const bool *value = sonde_vm_flag(name);
    return value ? *value : otherwise;
}

/* The type is a name up to JDK 15, and since then a place in this list. */
static const char *flag_type(uintptr_t flag)
{
    static const char *const types[] = {"bool", "int", "uint"};
    const char *field = "JVMFlag::_type Flag::_type";

    if (sonde_vm_field_size(field) == sizeof(char *))
        return text_at(flag, sonde_vm_offset(field));
    uint32_t type = SONDE_AT(uint32_t, flag, sonde_vm_offset(field));
    return type < SONDE_COUNT(types) ? types[type] : "intx";
}

int64_t sonde_vm_flag_number(const char *name, int64_t otherwise)
{
    uintptr_t flag = find_flag(name);
    const void *value = flag_value(flag);
    if (!value)
        return otherwise;

    const char *type = flag_type(flag);
    if (strcmp(type, "bool") == 0)
        return *(const bool *)value;
    if (strcmp(type, "int") == 0)
        return *(const int32_t *)value;
    if (strcmp(type, "uint") == 0)
        return *(const uint32_t *)value;
    return *(const int64_t *)value;
}

bool sonde_vm_flag_is_default(const char *name)
{
    enum {
        ORIGIN_MASK = 15
    };
    uintptr_t flag = find_flag(name);
    int offset = sonde_vm_offset("JVMFlag::_flags Flag::_flags");
    return !flag || offset < 0 || (SONDE_AT(uint32_t, flag, offset) & ORIGIN_MASK) == 0;
}
