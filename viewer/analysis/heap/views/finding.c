/* finding.c: the heap's suspects, for the overview. */
#include <sonde/findings.h>
#include <sonde/heap.h>

#define MOST_FINDINGS 2

SondeCheck sonde_check_heap_suspects;

void sonde_check_heap_suspects(SondeFindings *findings, SondeProfile *profile,
                               const SondeQuery *query)
{
    g_autoptr(GPtrArray) suspects = sonde_profile_has_heap(profile)
                                        ? sonde_heap_suspects(profile, query, nullptr, nullptr)
                                        : nullptr;

    for (unsigned i = 0; suspects && i < MIN(suspects->len, MOST_FINDINGS); i++) {
        const SondeSuspect *suspect = suspects->pdata[i];
        /* One heap cannot tell a leak from a cache, unless what is held should have gone. */
        const SondeFinding finding = {
            .name = suspect->is_stale_loader ? "stale-loader" : "heap-holder",
            .subject = suspect->class_name,
            .severity = suspect->is_stale_loader ? SONDE_SEVERITY_WARNING : SONDE_SEVERITY_NOTICE,
            .text = suspect->verdict,
            .evidence = sonde_findings_printf(findings, "The path is %s.", suspect->path),
            .view = sonde_findings_printf(findings, "paths --object 0x%" G_GINT64_MODIFIER "x",
                                          suspect->id),
            .page = "memory/biggest",
        };
        sonde_findings_add(findings, &finding);
    }
}
