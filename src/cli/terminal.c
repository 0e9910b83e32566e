/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <systemd/sd-login.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/terminal.h"

static pid_t pager;

unsigned terminal_columns(void) {
    static int columns = -1;
    struct winsize size;
    uint64_t chosen;

    if (columns >= 0)
        return (unsigned)columns;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) < 0)
        columns = 0;
    else if (parse_unsigned(getenv("COLUMNS"), UINT16_MAX, &chosen) >= 0 && chosen > 0)
        columns = (int)chosen;
    else
        columns = size.ws_col ?: 80;
    return (unsigned)columns;
}

bool terminal_has_colour(void) {
    const char *setting = getenv("SYSTEMD_COLORS") ?: "";
    int chosen = word_in(setting, "16 256") ? 1 : parse_boolean(setting);

    if (chosen >= 0)
        return chosen;
    return isempty(getenv("NO_COLOR")) && terminal_columns() > 0 && !streq(getenv("TERM") ?: "dumb", "dumb");
}

size_t utf8_unfinished(const char *data, size_t size) {
    for (size_t n = 1; n <= MIN(size, 3); n++) {
        unsigned char byte = (unsigned char)data[size - n];

        if ((byte & 0xc0) != 0x80)
            return byte >= (n == 1 ? 0xc0 : n == 2 ? 0xe0 : 0xf0) ? n : 0;
    }
    return 0;
}

/* Whoever may run us through sudo or pkexec must not get a shell from the pager. */
static bool pager_must_be_secure(void) {
    const char *setting = getenv("SYSTEMD_PAGERSECURE");
    uid_t owner;

    if (setting)
        return parse_boolean(setting) != 0;
    return getenv("SUDO_UID") || (sd_pid_get_owner_uid(0, &owner) >= 0 && owner != geteuid());
}

_noreturn_ static void execute_pager(const char *chosen) {
    (void)setenv("LESS", getenv("SYSTEMD_LESS") ?: "FRSXMK", /* overwrite= */ true);

    if (pager_must_be_secure())
        (void)setenv("LESSSECURE", "1", /* overwrite= */ true);
    else if (chosen)
        (void)execl("/bin/sh", "sh", "-c", chosen, NULL);
    (void)execlp("less", "less", NULL);
    (void)execlp("cat", "cat", NULL);
    _exit(EXIT_FAILURE);
}

void pager_open(void) {
    const char *chosen = getenv("SYSTEMD_PAGER") ?: getenv("PAGER");
    int fds[2];

    if (pager > 0 || common.no_pager || common.json || terminal_columns() == 0 ||
        streq(getenv("TERM") ?: "dumb", "dumb") || (chosen && (!*chosen || streq(chosen, "cat"))) ||
        fflush(stdout) != 0 || pipe2(fds, O_CLOEXEC) < 0)
        return;

    pager = fork();
    if (pager == 0) {
        (void)dup2(fds[0], STDIN_FILENO);
        execute_pager(chosen);
    }
    if (pager > 0) {
        (void)dup2(fds[1], STDOUT_FILENO);
        if (isatty(STDERR_FILENO))
            (void)dup2(fds[1], STDERR_FILENO);
    }
    closep(&fds[0]);
    closep(&fds[1]);
}

void pager_close(void) {
    if (pager <= 0)
        return;

    (void)close(STDOUT_FILENO);
    (void)close(STDERR_FILENO);
    (void)TEMP_FAILURE_RETRY(waitpid(pager, NULL, 0));
}
