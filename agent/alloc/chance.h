/* chance.h: random numbers that leave the application's generators alone. */
#pragma once

/* From 0 up to 1. Any thread, but not a signal handler. */
double sonde_chance(void);
