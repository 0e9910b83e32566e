/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "cli/ask.h"
#include "cli/commands.h"

static bool arg_all;

static int ask_for_each(Verb verb, int n_operands, char **operands) {
    int worst = EXIT_SUCCESS;

    if (arg_all == (n_operands > 0))
        return usage_error("Give either jobs or --all.");

    for (int i = 0; i < MAX(n_operands, 1); i++) {
        _cleanup_(answer_done) Answer answer = ANSWER_EMPTY;
        Query query = {.verb = verb, .flags = arg_all ? QUERY_ALL : 0};

        int status = query_ask(&query, arg_all ? NULL : operands[i], &answer);
        worst = MAX(worst, status);
    }
    return worst;
}

static int pause_run(int n_operands, char **operands) {
    return ask_for_each(VERB_PAUSE, n_operands, operands);
}

static int resume_run(int n_operands, char **operands) {
    return ask_for_each(VERB_RESUME, n_operands, operands);
}

const Command pause_command = {
    .name = "pause",
    .operands = "(JOB... | --all)",
    .summary = "Skip a job's slots until it is resumed",
    .flags = (const Flag[]){{"all", 'a', NULL, "Pause the whole host, or all of your crontab", .set = &arg_all}, {}},
    .max_operands = -1,
    .run = pause_run,
};

const Command resume_command = {
    .name = "resume",
    .operands = "(JOB... | --all)",
    .summary = "Let a paused job start again, from its next slot",
    .flags = (const Flag[]){{"all", 'a', NULL, "Undo pause --all", .set = &arg_all}, {}},
    .max_operands = -1,
    .run = resume_run,
};
