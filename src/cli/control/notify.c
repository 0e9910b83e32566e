/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "cli/ask.h"
#include "cli/commands.h"

static bool arg_test;

static int notify_run(int n_operands, char **operands) {
    _cleanup_(answer_done) Answer answer = ANSWER_EMPTY;

    (void)n_operands;
    if (!arg_test)
        return usage_error("Notices go out by themselves. To send a test, add --test.");
    return query_ask(&(Query){.verb = VERB_NOTIFY}, operands[0], &answer);
}

const Command notify_command = {
    .name = "notify",
    .operands = "--test JOB",
    .summary = "Send a test to those who are told of a job's trouble",
    .flags =
        (const Flag[]){{"test", 0, NULL, "Send one notice now, and show how each target took it", .set = &arg_test},
                       {}},
    .min_operands = 1,
    .max_operands = 1,
    .run = notify_run,
};
