/* objects.h: Java objects read straight from the heap, where JNI has no handle or cannot be called.
 *
 * The collector may move an object at any time. The reads cannot crash, but what they give may be
 * stale: check it, or use it only where a rare miss does no harm. All but `init` are signal-safe,
 * and may change errno. */
#pragma once

#include <jni.h>

#include <sonde/base.h>

/* Call before the others. False if objects are not laid out in a way that is known. */
bool sonde_objects_init(JNIEnv *jni);

/* The object that a whole word refers to, as in a handle. */
uintptr_t sonde_object_of_word(uintptr_t word);
/* The object that a copy of a field refers to. */
uintptr_t sonde_object_of_field(const void *field);

/* The object that a field of another refers to; 0 for none. */
uintptr_t sonde_object_follow(uintptr_t object, int offset);

/* Where HotSpot keeps an instance field in its object. */
int sonde_object_offset(jfieldID field);

/* Its Klass, or 0. */
uintptr_t sonde_object_klass(uintptr_t object);

/* "java/lang/Object". False if that is no object. */
bool sonde_object_class_name(uintptr_t object, char *name, size_t size);

/* The String in a field, as modified UTF-8 and cut to fit; "" if there is none. JDK 9 and later. */
void sonde_object_text(uintptr_t object, int offset, char *text, size_t size);
