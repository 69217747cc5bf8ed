/* editor.h: shows a method's source in the user's editor. */
#pragma once

#include <sonde/listing.h>

typedef struct {
    const char *name, *title;
    /* The programs to look for, and the shell words after one, in which $1 is the file and $2 the
     * line. Both are nullptr for Eclipse, whose plugin finds the source by itself. */
    const char *programs, *arguments;
} SondeEditor;

extern const SondeEditor sonde_editors[]; /* ends with a nullptr name */

/* Opens the method's costliest line, or else its first. `places` is as for sonde_source_find(). It
 * may wait for seconds, but not for the editor to end. */
gboolean sonde_editor_open(const SondeEditor *editor, const SondeListing *listing,
                           const char *const *places, GCancellable *cancel, GError **error);
