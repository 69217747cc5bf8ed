/* recorder.h: where collectors put their data. Only for the agent's thread.
 *
 * Times are those of sonde_now_ns(). Ids come from the recorder's dictionary. Strings, methods and
 * frames keep theirs for good. Those of stacks and threads last while the generation stays the
 * same, and it changes only between calls of collectors. */
#pragma once

#include <sonde/dictionary.h>

SondeDictionary *sonde_recorder_dictionary(void);
uint32_t sonde_recorder_generation(void); /* never 0 */

void sonde_recorder_sample(SondeMeasure measure, const SondeSample *sample);

/* `type` is static, and `values` has one value for each of its fields. To empty a state
 * (SONDE_KEEP_LATEST), pass nullptr. Record a state whole, within one call of the collector, and
 * only when it has changed: files and viewers get every copy. */
void sonde_recorder_event(const SondeEventType *type, const int64_t *values);

/* From `tick`. A name ends in its unit: "heap_used_bytes". Leave out what is unknown. */
void sonde_recorder_gauge(const char *name, int64_t value);

/* A line of the summary, such as "samples_lost". It is sent only when it changes, and an empty
 * value removes it. A key that starts with "warning_" holds a sentence that the user is shown. */
void sonde_recorder_property(const char *key, const char *format, ...) SONDE_PRINTF(2, 3);
const char *sonde_recorder_get_property(const char *key); /* or nullptr */
