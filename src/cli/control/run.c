/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "cli/ask.h"
#include "cli/commands.h"
#include "cli/control/follow.h"

static const char *arg_slot;

static int run_run(int n_operands, char **operands) {
    _cleanup_(answer_done) Answer answer = ANSWER_EMPTY;
    Query query = {.verb = VERB_RUN};

    (void)n_operands;
    int status = query_take_time("--slot", arg_slot, QUERY_SLOT, &query, &query.slot);
    if (status == EXIT_SUCCESS)
        status = query_ask(&query, operands[0], &answer);
    return status == EXIT_SUCCESS ? follow_run(answer.fd) : status;
}

const Command run_command = {
    .name = "run",
    .operands = "JOB",
    .summary = "Run a job now, just as its timer would, and show its output",
    .flags =
        (const Flag[]){{"slot", 0, "TIME", "Repeat this past slot, with its run id and window", .value = &arg_slot},
                       {}},
    .min_operands = 1,
    .max_operands = 1,
    .run = run_run,
};
