/* markers.h: the named moments and spans that an application reports. */
#pragma once

#include <jni.h>
#include <stdint.h>

/* A span that ends now, or a moment if the duration is 0. Any Java thread; it never waits. */
void sonde_markers_add(JNIEnv *jni, jstring name, jstring thread, int64_t duration_ns);
