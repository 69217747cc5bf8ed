#include "vm/flow.h"

static bool goes_on(SondeInstruction instruction)
{
    return instruction.flow == SONDE_FLOW_NEXT || instruction.flow == SONDE_FLOW_BRANCH;
}

SondeExit sonde_flow_exit(SondeRun run, int32_t pc, const uint8_t *code, size_t size)
{
    for (size_t at = 0; at < size;) {
        SondeInstruction instruction = sonde_instruction_at(code + at, size - at);
        at += instruction.size;
        if (goes_on(instruction))
            continue;

        int64_t next = pc + (int64_t)at, target = next + instruction.distance;
        bool is_return = instruction.flow == SONDE_FLOW_RETURN;
        if (next >= run.end || !(is_return || instruction.flow == SONDE_FLOW_JUMP))
            break;
        if (is_return || target <= run.begin || target > run.end)
            return (SondeExit){instruction.flow, target};
        /* A loop within the run has another way out. */
        at += instruction.distance > 0 ? instruction.distance : 0;
    }
    return (SondeExit){SONDE_FLOW_NEXT};
}

bool sonde_flow_ends(const uint8_t *code, size_t size)
{
    SondeInstruction last = {SONDE_FLOW_NEXT};

    for (size_t at = 0; at < size; at += last.size) {
        last = sonde_instruction_at(code + at, size - at);
        if (last.flow == SONDE_FLOW_UNKNOWN)
            return false;
    }
    return !goes_on(last);
}

bool sonde_flow_is_joined(const uint8_t *code, size_t size)
{
    size_t farthest = 0; /* of the branches' targets in the run */
    bool is_joined = false;

    for (size_t at = 0; at < size;) {
        SondeInstruction instruction = sonde_instruction_at(code + at, size - at);
        if (instruction.flow == SONDE_FLOW_UNKNOWN)
            return false;
        at += instruction.size;
        if (instruction.flow == SONDE_FLOW_BRANCH && instruction.distance > 0 &&
            at + instruction.distance < size && at + instruction.distance > farthest)
            farthest = at + instruction.distance;
        if (!goes_on(instruction) && at < size)
            is_joined = farthest >= at;
    }
    return is_joined;
}
