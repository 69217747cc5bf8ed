#include <sonde/findings.h>
#include <sonde/stacks.h>

#define LEAST_SHARE 0.35 /* of the time in and under Java code */
#define LEAST_SHARE_OF_ALL 0.15
#define LEAST_SAMPLES 50
/* Of one CPU: in a program that is nearly idle, the busiest method does not matter. */
#define LEAST_LOAD 0.1

/* What each site costs with the native code under it, which its author cannot tell from its own. */
static int64_t *own_costs(const SondeStacks *stacks)
{
    const SondeCallNode *nodes = stacks->tree.nodes;
    g_autofree uint32_t *owners = g_new0(uint32_t, stacks->tree.n_nodes);
    int64_t *costs = g_new0(int64_t, stacks->n_sites);

    for (size_t id = 1; id < stacks->tree.n_nodes; id++) {
        bool is_java = nodes[id].kind <= SONDE_FRAME_INLINED;
        owners[id] = is_java ? nodes[id].site : owners[nodes[id].parent];
        costs[owners[id]] = sonde_sum(costs[owners[id]], sonde_stacks_size(stacks, nodes[id].own));
    }
    return costs;
}

/* The application's method that leads to the site's heaviest node, or nullptr. */
static const char *application_caller(const SondeStacks *stacks, uint32_t site)
{
    const SondeCallNode *nodes = stacks->tree.nodes;
    uint32_t at = 0;

    for (size_t id = 1; id < stacks->tree.n_nodes; id++)
        if (nodes[id].site == site && (!at || sonde_stacks_size(stacks, nodes[id].total) >
                                                  sonde_stacks_size(stacks, nodes[at].total)))
            at = id;
    for (; at; at = nodes[at].parent) {
        const char *name = stacks->sites[nodes[at].site].name;
        if (nodes[at].site != site && nodes[at].kind <= SONDE_FRAME_INLINED &&
            sonde_is_own_code(name))
            return name;
    }
    return nullptr;
}

static void report(SondeFindings *findings, const SondeStacks *stacks, uint32_t site, int64_t cost)
{
    const char *name = stacks->sites[site].name, *caller = application_caller(stacks, site);
    int64_t all = sonde_stacks_size(stacks, stacks->tree.nodes[0].total);
    bool timed = stacks->tree.nodes[0].weighed;
    SondeColumnType type = timed ? SONDE_COLUMN_DURATION : SONDE_COLUMN_COUNT;
    g_autofree char *quoted = g_shell_quote(name);

    SondeFinding finding = {
        .name = "dominant-method",
        .subject = name,
        .severity = SONDE_SEVERITY_NOTICE,
        .text = sonde_findings_printf(findings, "%s takes %.0f%% of the %s time.", name,
                                      100.0 * cost / all, stacks->exact_counts ? "traced" : "CPU"),
        .evidence = sonde_findings_printf(
            findings, "It has %s of %s%s, without the Java methods that it calls.%s",
            sonde_findings_figure(findings, type, cost), sonde_findings_figure(findings, type, all),
            timed ? "" : " samples",
            caller ? sonde_findings_printf(findings, " Its heaviest path comes from %s.", caller)
                   : ""),
        .view = sonde_findings_printf(findings, "callers --method %s", quoted),
        .page = "cpu/methods",
        .method = name,
    };
    sonde_findings_add(findings, &finding);
}

/* Only seconds with samples count, since recording may have been on for a small part of the run. */
static bool is_busy(const SondeStacks *stacks, SondeProfile *profile)
{
    int64_t weight = 0, seconds = 0, latest = INT64_MIN;
    size_t n;
    const SondeSample *samples = sonde_profile_samples(profile, stacks->measure, &n);

    for (const SondeSample *sample = samples; sample < samples + n; sample++) {
        if (sample->time_ns == SONDE_TIME_FOLDED ||
            sonde_stacks_node_of(stacks, sample, nullptr) == SONDE_NO_NODE)
            continue;
        weight = sonde_sum(weight, sample->weight);
        seconds += sample->time_ns / SONDE_SECOND > latest;
        latest = MAX(latest, sample->time_ns / SONDE_SECOND);
    }
    return weight >= LEAST_LOAD * SONDE_SECOND * seconds;
}

static bool is_worth_judging(const SondeStacks *stacks, SondeProfile *profile)
{
    const SondeCallNode *root = &stacks->tree.nodes[0];

    if (stacks->measure == SONDE_MEASURE_TRACED)
        return root->weighed && is_busy(stacks, profile);
    return stacks->measure == SONDE_MEASURE_CPU && root->total.count >= LEAST_SAMPLES &&
           (!root->weighed || is_busy(stacks, profile));
}

void sonde_check_dominant_method(SondeFindings *findings, SondeProfile *profile,
                                 const SondeQuery *query)
{
    g_autoptr(SondeStacks) stacks = sonde_stacks_new(profile, query, false, nullptr, nullptr);
    if (!stacks || !is_worth_judging(stacks, profile))
        return;

    g_autofree int64_t *costs = own_costs(stacks);
    int64_t all = sonde_stacks_size(stacks, stacks->tree.nodes[0].total);
    uint32_t top = 1;
    for (uint32_t site = 2; site < stacks->n_sites; site++)
        top = costs[site] > costs[top] ? site : top;
    /* The threads of the compiler and the collector, site 0, must not hide it while they are busy.
     */
    int64_t in_java = sonde_sum(all, -costs[0]);
    if (in_java > 0 && costs[top] >= LEAST_SHARE * in_java &&
        costs[top] >= LEAST_SHARE_OF_ALL * all)
        report(findings, stacks, top, costs[top]);
}
