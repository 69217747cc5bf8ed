/* load.h: how busy the process keeps its CPUs, and the machine all of its own. */
#pragma once

#include <jni.h>

void sonde_load_start(void);

/* Records the gauges `cpu_ppm` and `system_cpu_ppm`, in millionths. */
void sonde_load_record(JNIEnv *jni);
