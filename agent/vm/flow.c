#include "vm/flow.h"

SondeExit sonde_flow_exit(SondeRun run, int32_t pc, const uint8_t *code, size_t size)
{
    for (size_t at = 0; at < size;) {
        SondeInstruction instruction = sonde_instruction_at(code + at, size - at);
        at += instruction.size;
        int64_t next = pc + (int64_t)at, target = next + instruction.distance;
        bool is_plain =
            instruction.flow != SONDE_FLOW_UNKNOWN && instruction.flow != SONDE_FLOW_ELSEWHERE;

        if (!is_plain || next >= run.end)
            break;
        if (instruction.flow == SONDE_FLOW_RETURN || target <= run.begin || target > run.end)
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
    return last.flow != SONDE_FLOW_NEXT;
}
