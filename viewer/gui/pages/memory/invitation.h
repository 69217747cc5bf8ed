/* invitation.h: what stands in for a view of allocations while none have been recorded. */
#pragma once

#include "document/document.h"

/* Shows the content once there are allocations; until then the text, and a button to record. */
GtkWidget *sonde_allocations_invitation_new(SondeDocument *document, GtkWidget *content,
                                            const char *text);

/* Whether there are allocations, or could be. */
bool sonde_document_may_have_allocations(SondeDocument *document);
