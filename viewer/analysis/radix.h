/* radix.h: sorts by whole numbers, in linear time. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    uint64_t key;
    union {
        void *pointer;
        uint64_t number;
    };
} SondeKeyed;

/* Least key first. Stable. */
void sonde_radix_sort(SondeKeyed *items, size_t n);
