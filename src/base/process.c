#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIGNAL_STATUS = 128 };

kr_status kr_process_run(const char *const *command, const char *output, const char *errors,
                         int *exit_status, kr_error *error) {
    const int flags = O_WRONLY | O_CREAT | O_TRUNC;
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) != 0)
        return kr_fail_memory(error);
    pid_t child = 0;
    int failure =
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0) ||
                posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output, flags, 0600) ||
                posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, errors, flags, 0600)
            ? ENOMEM
            : posix_spawnp(&child, command[0], &actions, NULL, (char *const *)command, environ);
    posix_spawn_file_actions_destroy(&actions);
    *exit_status = KR_PROCESS_NOT_FOUND;
    if (failure == ENOENT || failure == EACCES || failure == ENOEXEC)
        return KR_OK;
    int status = 0;
    while (!failure && waitpid(child, &status, 0) < 0)
        failure = errno == EINTR ? 0 : errno;
    if (failure)
        return kr_fail_runtime(error, NULL, "cannot run %s: %s", command[0], strerror(failure));
    *exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : SIGNAL_STATUS + WTERMSIG(status);
    return KR_OK;
}
