/* findings.h: what matters most in a recording, in plain sentences.
 *
 * A check is a function `SondeCheck sonde_check_NAME` and a line in findings.def. The overview
 * runs them all on opening a snapshot and as live data arrives, so a check is quick, and says
 * nothing about a healthy program or about data that was not recorded.
 *
 * The `findings` view has the columns finding, subject, severity, text, evidence, view, page and
 * method, with the gravest row first. */
#pragma once

#include <sonde/view.h>

typedef enum {
    SONDE_SEVERITY_NOTICE,  /* where to look in order to go faster */
    SONDE_SEVERITY_WARNING, /* costs the application time or memory now */
    SONDE_SEVERITY_CRITICAL /* stops it, or soon will */
} SondeSeverity;

typedef struct {
    const char *name;    /* "hot-lock" */
    const char *subject; /* the class, method or thread that it is about; may be nullptr */
    SondeSeverity severity;
    const char *text;     /* "Threads spend much of their time waiting for a Cache lock." */
    const char *evidence; /* a sentence with the figures */
    const char *view;     /* the arguments of `sonde report SOURCE` that show more: "locks" */
    const char *page;     /* the same in the window: "threads/locks" */
    const char *method;   /* to select there; may be nullptr */
} SondeFinding;

typedef struct SondeFindings SondeFindings;

/* Runs under the profile's read lock. The query has only the user's range and threads. */
typedef void SondeCheck(SondeFindings *findings, SondeProfile *profile, const SondeQuery *query);

/* Copies the texts. */
void sonde_findings_add(SondeFindings *findings, const SondeFinding *finding);

/* For writing a finding. Each result lasts as long as `findings`. */
const char *sonde_findings_printf(SondeFindings *findings, const char *format, ...)
    G_GNUC_PRINTF(2, 3);
const char *sonde_findings_figure(SondeFindings *findings, SondeColumnType type, int64_t value);
/* Runs a view with the check's query; nullptr if it fails. */
SondeTable *sonde_findings_view_of(SondeFindings *findings, const char *view);
/* The length of the query's range within the recording. */
int64_t sonde_findings_duration(const SondeFindings *findings);
