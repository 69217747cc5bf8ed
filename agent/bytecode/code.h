/* code.h: inserting straight-line code into one method. It knows nothing of what is inserted.
 *
 *     SondeCode code;
 *     SondeRewriteResult result = sonde_code_open(&code, file, method);
 *     if (!result) {
 *         sonde_code_at_entry(&code);
 *         sonde_code_push_int(&code, 7);
 *         sonde_code_call(&code, &(SondeMember){"java/lang/Hook", "hit", "(I)V"});
 *         result = sonde_code_commit(&code);
 *     }
 *     sonde_code_close(&code);
 *
 * Inserted code must leave the operand stack as it found it, and may use 4 slots of it. Jumps,
 * handlers, stack map frames and debugging tables follow; no other class is ever consulted. */
#pragma once

#include "bytecode/class-file.h"
#include "bytecode/opcodes.h"

/* A run of inserted bytes. */
typedef struct {
    uint32_t at, size;
} SondeInsertion;

typedef struct {
    uint32_t pc;
    uint8_t opcode;
    uint32_t first_target, n_targets; /* in the code's `targets`; a switch's default is first */
    uint16_t line;                    /* 0 if unknown */
    bool starts_line;                 /* the line table has an entry here */
    bool is_target, is_handler;

    /* The state before the instruction runs. */
    bool reached;
    bool this_is_raw; /* a constructor has yet to call super() or this() */
    uint16_t stack_depth, monitors;

    bool initializes_this; /* it is that call, which no handler may cover */
    /* A call inserted before it could not loop on a stack overflow, nor unbalance the monitors in
     * the eyes of the JIT, which would then never compile the method. */
    bool may_call;

    /* Private. */
    SondeInsertion before, after;
    uint32_t label, new_pc; /* of what is inserted before it, and its own */
} SondeInstruction;

/* Positions are those of instructions. */
typedef struct {
    uint32_t start, end, handler;
    uint16_t type; /* 0 catches everything */
} SondeHandler;

typedef struct {
    SondeClassFile *file;
    SondeClassMethod *method;
    SondeInstruction *instructions; /* with one more, at the end of the code */
    uint32_t n_instructions;
    SONDE_ARRAY(uint32_t) targets;
    SondeHandler *handlers;
    unsigned n_handlers;

    /* Private. */
    const uint8_t *bytes;
    uint32_t size;
    uint16_t max_stack, max_locals;
    uint32_t *position_of_pc;
    SondeCursor attributes, frames;
    bool has_local;
    SondeBytes inserted;
    SondeInsertion at_entry, on_throw, *current;
    SondeRewriteResult result;
} SondeCode;

/* The method must have code. Close it whatever this returns. */
SondeRewriteResult sonde_code_open(SondeCode *code, SondeClassFile *file, SondeClassMethod *method);
void sonde_code_close(SondeCode *code);

/* The field or method that an instruction names; false if it names none. */
bool sonde_code_member(const SondeCode *code, uint32_t position, SondeMember *member);

/* These choose where the next instructions go: after any that were put there earlier. */
void sonde_code_at_entry(SondeCode *code); /* once a call; in a constructor, before super() */
void sonde_code_before(SondeCode *code, uint32_t position); /* jumps to it run them too */
void sonde_code_after(SondeCode *code, uint32_t position);
void sonde_code_on_throw(
    SondeCode *code); /* as an exception leaves the method; it is on the stack */

void sonde_code_put(SondeCode *code, uint8_t opcode); /* one without operands */
void sonde_code_push_int(SondeCode *code, int32_t value);
void sonde_code_call(SondeCode *code, const SondeMember *static_method);

/* There is one new local variable, a long. If it is used, it must be stored at entry. */
void sonde_code_store_local(SondeCode *code);
void sonde_code_load_local(SondeCode *code);

/* Gives the method its new code. After a failure, the method is as it was. */
SondeRewriteResult sonde_code_commit(SondeCode *code);

/* For the other files of the rewriter. */
#define SONDE_NO_POSITION UINT32_MAX
uint32_t sonde_code_position(const SondeCode *code, int64_t pc); /* the code's end has one */
SondeRewriteResult sonde_code_follow_flow(SondeCode *code);

/* The added handlers' addresses, or 0: one for code where `this` is initialised, one for where it
 * is raw. */
SondeRewriteResult sonde_code_write_frames(SondeCode *code, const uint32_t handler_pcs[2],
                                           SondeBytes *out);
