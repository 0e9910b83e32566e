/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "cli/ask.h"
#include "cli/commands.h"
#include "cli/control/fleet.h"

static bool arg_all, arg_fleet;
static const char *arg_user, *arg_for, *arg_until, *arg_reason;

static int ask_for_each(Query *query, int n_operands, char **operands) {
    if (arg_all ? n_operands > 0 : n_operands == 0 && !arg_user)
        return usage_error("Give either jobs, --user or --all.");

    int worst = query_take_text("--user", arg_user, query->user, sizeof query->user);
    if (worst != EXIT_SUCCESS)
        return worst;

    query->flags |= n_operands == 0 ? QUERY_ALL : 0;
    for (int i = 0; i < MAX(n_operands, 1); i++) {
        _cleanup_(answer_done) Answer answer = ANSWER_EMPTY;
        const char *job = n_operands > 0 ? operands[i] : NULL;

        int status = arg_fleet ? fleet_set_pause(query, job) : query_ask(query, job, &answer);
        worst = MAX(worst, status);
    }
    return worst;
}

static int pause_run(int n_operands, char **operands) {
    Query query = {.verb = VERB_PAUSE};
    time_t span;

    if (arg_for && arg_until)
        return usage_error("Give either --for or --until.");
    if (arg_for) {
        if (parse_duration(arg_for, &span) < 0 || span == 0)
            return usage_error("--for takes a span such as 90s, 15m or 2h, not \"%s\".", arg_for);
        query.flags = QUERY_UNTIL;
        query.until = time_now() + span;
    }

    int status = arg_until ? query_take_time("--until", arg_until, QUERY_UNTIL, &query, &query.until) : EXIT_SUCCESS;
    if (status == EXIT_SUCCESS)
        status = query_take_text("--reason", arg_reason, query.reason, sizeof query.reason);
    return status == EXIT_SUCCESS ? ask_for_each(&query, n_operands, operands) : status;
}

static int resume_run(int n_operands, char **operands) {
    return ask_for_each(&(Query){.verb = VERB_RESUME}, n_operands, operands);
}

const Command pause_command = {
    .name = "pause",
    .operands = "(JOB... | --all)",
    .summary = "Skip a job's slots, for a time or until it is resumed",
    .flags =
        (const Flag[]){
            {"all", 'a', NULL, "Pause the whole host, or all of your crontab", .set = &arg_all},
            USER_FLAG(arg_user),
            {"for", 0, "SPAN", "End the pause after SPAN, such as 2h", .value = &arg_for},
            {"until", 0, "TIME", "End the pause at TIME", .value = &arg_until},
            {"reason", 0, "TEXT", "Have list and status show why", .value = &arg_reason},
            {"fleet", 0, NULL, "Do so on all hosts under CRON_FLEET", .set = &arg_fleet},
            {},
        },
    .max_operands = -1,
    .run = pause_run,
};

const Command resume_command = {
    .name = "resume",
    .operands = "(JOB... | --all)",
    .summary = "Let a paused job start again, from its next slot",
    .flags = (const Flag[]){{"all", 'a', NULL, "Undo pause --all", .set = &arg_all},
                            USER_FLAG(arg_user),
                            {"fleet", 0, NULL, "Do so on all hosts under CRON_FLEET", .set = &arg_fleet},
                            {}},
    .max_operands = -1,
    .run = resume_run,
};
