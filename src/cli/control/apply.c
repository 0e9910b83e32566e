/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/exit-status.h"
#include "cli/commands.h"
#include "config.h"

static bool arg_start;

static int apply_run(int n_operands, char **operands) {
    (void)n_operands;
    (void)operands;

    (void)execl(APPLY_PATH, APPLY_PATH, arg_start ? "--start" : NULL, NULL);
    if (errno == ENOENT)
        return command_error("The runner is not installed. Install crontimer-cron.");
    return command_errno(errno, "Cannot execute " APPLY_PATH);
}

const Command apply_command = {
    .name = "apply",
    .operands = "",
    .summary = "Bring the timers in line with the crontabs (edits do this by themselves)",
    .flags =
        (const Flag[]){{"start", 0, NULL, "Also start stopped timers, as crontimer.service does", .set = &arg_start},
                       {}},
    .run = apply_run,
};
