#include <sonde/findings.h>
#include <sonde/jit.h>

/* Of all time, by the method's verdict: not being inlined costs far less than being interpreted. */
static const double least_shares[] = {
    [SONDE_JIT_FITS] = 0.05,
    [SONDE_JIT_TOO_LARGE_TO_COMPILE] = 0.02,
    [SONDE_JIT_TOO_LARGE_TO_INLINE] = 0.2,
};

static void report(SondeFindings *findings, const SondeJit *jit, const SondeJitMethod *method)
{
    static const char *const faults[] = {"is compiled again and again",
                                         "is too large for the JIT, and runs interpreted",
                                         "is too large to be inlined"};
    g_autofree char *advice = sonde_jit_advice(jit, method), *quoted = g_shell_quote(method->name);

    SondeFinding finding = {
        .name = method->verdict ? "oversized-method" : "recompiled-method",
        .subject = method->name,
        .severity = method->verdict == SONDE_JIT_TOO_LARGE_TO_INLINE ? SONDE_SEVERITY_NOTICE
                                                                     : SONDE_SEVERITY_WARNING,
        .text = sonde_findings_printf(findings, "%s %s.", method->name, faults[method->verdict]),
        .evidence = sonde_findings_printf(
            findings, "It takes %s of %s. %s",
            sonde_findings_figure(findings, SONDE_COLUMN_DURATION, method->own_ns),
            sonde_findings_figure(findings, SONDE_COLUMN_DURATION, jit->whole_ns), advice),
        .view = method->verdict ? "jit --oversized"
                                : sonde_findings_printf(findings, "jit --method %s", quoted),
        .page = method->verdict ? "jit/oversized" : "jit/methods",
        .method = method->name,
    };
    sonde_findings_add(findings, &finding);
}

void sonde_check_jit_methods(SondeFindings *findings, SondeProfile *profile,
                             const SondeQuery *query)
{
    g_autoptr(SondeJit) jit = sonde_profile_events(profile, "jit_method")
                                  ? sonde_jit_new(profile, query, nullptr, nullptr)
                                  : nullptr;
    bool has_told[G_N_ELEMENTS(least_shares)] = {};

    /* In a program that is nearly idle, none of this matters. */
    if (!jit || jit->whole_ns <= sonde_findings_duration(findings) / 10)
        return;
    for (unsigned i = 0; i < jit->methods->len; i++) {
        const SondeJitMethod *method = &g_array_index(jit->methods, SondeJitMethod, i);
        if ((method->verdict || method->is_unstable) && !has_told[method->verdict] &&
            (double)method->own_ns >= least_shares[method->verdict] * (double)jit->whole_ns) {
            has_told[method->verdict] = true;
            report(findings, jit, method);
        }
    }
}

void sonde_check_code_cache(SondeFindings *findings, SondeProfile *profile, const SondeQuery *query)
{
    g_autofree char *warning = sonde_code_cache_warning(profile, sonde_query_range(query));

    if (warning)
        sonde_findings_add(findings, &(SondeFinding){
                                         .name = "code-cache-full",
                                         .severity = SONDE_SEVERITY_WARNING,
                                         .text = "The JIT has run out of room for compiled code.",
                                         .evidence = warning,
                                         .view = "code-cache",
                                         .page = "jit/totals",
                                     });
}
