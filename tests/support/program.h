/* Running the program, as a script would. */
#pragma once

#include "support/support.h"

/* What the last script printed. */
extern const char *out, *err;

/* Runs a shell script in which $0 is the program, and returns its exit status. */
int run(const char *script);

#define expect_run(status, script) cr_expect_eq(run(script), status, "%s: %s", script, err)
#define KERATIN "\"$0\" "
