/* Running another program, without a shell. */
#pragma once

#include "base/error.h"

/* The exit status of a program that could not be started, as in a shell. One that a signal ended
 * has 128 plus the signal's number. */
enum { KR_PROCESS_NOT_FOUND = 127 };

/* Runs a command, whose words end with NULL, and waits for it. The PATH is searched for a program
 * whose name has no slash. It has no input, and its output and errors go to two new files. */
kr_status kr_process_run(const char *const *command, const char *output, const char *errors,
                         int *exit_status, kr_error *error);
