#include "cli/signals.h"

#include "cli/cli.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

/* Atomic, since the handler may run on any thread. */
static atomic_int are_held, noted;

static void on_signal(int number) {
    if (!are_held)
        _exit(EXIT_SIGNAL + number);
    noted = number;
}

void catch_signals(void) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        if (signal(numbers[i], on_signal) == SIG_IGN) /* as under nohup */
            signal(numbers[i], SIG_IGN);
    signal(SIGPIPE, SIG_IGN); /* a closed log must not cost the picture */
}

void hold_signals(bool is_held) {
    are_held = is_held;
}

int noted_signal(void) {
    return noted;
}
