#include "document/goals.h"

const SondeGoal sonde_goals[SONDE_N_GOALS] = {
    {"Why does it use so much CPU?", "Samples the running threads, at a cost near 1%.", "CPU",
     "cpu", "cpu"},
    {"Why is it slow while the CPU is idle?", "Samples all threads, and records waits for locks.",
     "Waiting", "wall,locks", "threads/locks"},
    {"What fills the memory?", "Records where objects are allocated, and which of them stay.",
     "Memory", "cpu,alloc", "memory/allocations"},
    {"How often is each method called?", "Counts and times every call. The program runs slower.",
     "Calls", "tracing", "cpu/methods"},
    {"Where are exceptions thrown?", "Records them with their stacks, even if they are caught.",
     "Exceptions", "cpu,exceptions", "threads/exceptions"},
};

void sonde_goal_pursue(const SondeGoal *goal, SondeDocument *document)
{
    g_auto(GStrv) modes = g_strsplit(goal->record, ",", -1);

    sonde_document_command(document, "start", (const char *const *)modes, nullptr, nullptr);
    sonde_document_show(document, goal->page);
}
