/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <syslog.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/process.h"
#include "base/strv.h"
#include "base/text.h"
#include "ipc/launch.h"

void launch_done(Launch *launch) {
    FOREACH_ARRAY(part, launch->parts, N_LAUNCH_PARTS)
        strv_free(TAKE_PTR(*part));
}

/* Each word has a digit for its part before it, and a NUL after it. */
void launch_encode(const Launch *launch, Buffer *out) {
    for (LaunchPart part = 0; part < N_LAUNCH_PARTS; part++)
        STRV_FOREACH(word, launch->parts[part]) {
            buffer_putc(out, (char)('0' + part));
            buffer_append(out, *word, strlen(*word) + 1);
        }
}

int launch_decode(const char *text, size_t size, Launch *ret) {
    _cleanup_(launch_done) Launch launch = {};

    for (const char *word = text; word < text + size; word += strlen(word) + 1) {
        if (*word < '0' || *word >= '0' + N_LAUNCH_PARTS)
            return -EBADMSG;
        strv_consume(&launch.parts[*word - '0'], xstrdup(word + 1));
    }
    if (!launch.parts[LAUNCH_ARGUMENTS])
        return -EBADMSG;

    *ret = TAKE_VALUE(launch, (Launch){});
    return 0;
}

void launch_execute(const Launch *launch, const int *fds) {
    const char *home = env_get(launch->parts[LAUNCH_VARIABLES], "HOME") ?: "";

    /* As the user, whom a home on NFS may let in where it keeps out root. */
    STRV_FOREACH(directory, launch->parts[LAUNCH_DIRECTORIES]) {
        if (chdir(streq(*directory, LAUNCH_HOME) ? home : *directory) >= 0)
            break;
        if (!directory[1]) {
            /* Not into the job's output, for cronie mails nothing then. */
            openlog("crontimer", LOG_PID, LOG_CRON);
            syslog(LOG_ERR, "A job is not run: cannot enter the home directory %s: %m", home);
            _exit(EXIT_FAILURE);
        }
    }
    for (int i = 0; i < 3 && env_get(launch->parts[LAUNCH_OPTIONS], LAUNCH_OPTION_TERMINAL); i++)
        if (isatty(fds[i]))
            (void)ioctl(fds[i], TIOCSCTTY, 0);
    process_execute((const char *const *)launch->parts[LAUNCH_ARGUMENTS], launch->parts[LAUNCH_VARIABLES], fds, 3);
}
