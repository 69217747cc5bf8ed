/* vmstructs.h: the tables in which HotSpot describes its own layout, and its flags.
 *
 * Any thread may call these, from Agent_OnLoad on, but not a signal handler: look things up once
 * and keep the results. On a JVM that is not HotSpot, nothing is found. */
#pragma once

#include <sonde/base.h>

/* What the tables leave out is known up to this release. Nothing says what a later one changes. */
#define SONDE_NEWEST_JAVA 25

bool sonde_vm_is_hotspot(void);

/* Names are "Type::_field". Fields move between releases, so several names may be given with
 * spaces between them, and the first that exists counts. */
int sonde_vm_offset(const char *names);     /* -1 if there is none */
void *sonde_vm_static(const char *names);   /* the variable's address, or nullptr */
int sonde_vm_field_size(const char *names); /* in bytes; -1 if unknown */
int sonde_vm_type_size(const char *names);  /* -1 if there is none */
int64_t sonde_vm_constant(const char *names, int64_t otherwise);

/* For what a caller cannot do without: these set *missing to `names` if the JVM lacks it, so that
 * a long list of them needs one check at its end. */
int sonde_vm_need_offset(const char **missing, const char *names);
int sonde_vm_need_size(const char **missing, const char *names);
/* A variable that is missing reads as zero. */
const void *sonde_vm_need_static(const char **missing, const char *names);

/* The address of a -XX flag's value, to read or set it, or nullptr if this JVM has no such flag. */
void *sonde_vm_flag(const char *name);
bool sonde_vm_flag_bool(const char *name, bool otherwise);
/* For integer flags of any width. */
int64_t sonde_vm_flag_number(const char *name, int64_t otherwise);
/* False if the user or the JVM's ergonomics set it. */
bool sonde_vm_flag_is_default(const char *name);

/* Reads a field from memory that is known to be mapped; for other memory, see peek.h. */
#define SONDE_AT(Type, base, offset) (*(Type const volatile *)((uintptr_t)(base) + (offset)))

/* Signal-safe. */
static inline uintptr_t sonde_word_at(uintptr_t base, intptr_t offset)
{
    return SONDE_AT(uintptr_t, base, offset);
}
