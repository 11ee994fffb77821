/* SIGINT, SIGTERM and SIGHUP. While there is nothing to lose, they end the program at once. */
#pragma once

#include <stdbool.h>

void catch_signals(void);

/* While they are held, a signal is only noted. */
void hold_signals(bool is_held);

/* Its number, or 0. */
int noted_signal(void);
