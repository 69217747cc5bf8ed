/* eh-reader.h: the numbers and records of .eh_frame. Signal-safe. */
#pragma once

#include "native/library.h"

/* After a failure, everything reads as zero. */
typedef struct {
    const SondeLibrary *library;
    uintptr_t at, end;
    bool has_failed;
    SondeSpan buffered;
    uint8_t buffer[128];
} SondeEhReader;

/* A function's entry, with what it shares with others. */
typedef struct {
    SondeSpan code, common_program, program;
    uint64_t code_unit, return_register;
    int64_t data_unit;
    bool is_signal_frame;
} SondeEhEntry;

void sonde_eh_open(SondeEhReader *reader, const SondeLibrary *library, SondeSpan span);
uint64_t sonde_eh_fixed(SondeEhReader *reader, int size);
uint64_t sonde_eh_unsigned(SondeEhReader *reader);
int64_t sonde_eh_signed(SondeEhReader *reader);

bool sonde_eh_find(const SondeLibrary *library, uintptr_t pc, SondeEhEntry *entry);
