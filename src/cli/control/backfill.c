/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <inttypes.h>
#include <signal.h>
#include <unistd.h>

#include "cli/ask.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/terminal.h"
#include "cli/view.h"

/* Each look of a plain user's starts a service, so they grow rare. */
#define FIRST_PAUSE (250 * USEC_PER_MSEC)
#define LONGEST_PAUSE (10 * USEC_PER_SEC)

static const char *arg_from, *arg_to, *arg_jobs;
static bool arg_all, arg_dry_run, arg_cancel;
static volatile sig_atomic_t interrupted;

static void on_interrupt(int signal) {
    interrupted = signal;
}

static void print_slots(const json_t *slots) {
    const Zone *zone = zone_of_host(NULL);
    time_t t;

    JSON_FOREACH(slot, slots) {
        if (parse_utc(json_string_value(slot), &t) >= 0)
            printf("%s  %s\n", zone_format(zone, t).text, json_string_value(slot));
    }
    (void)fflush(stdout);
    log_info("%zu slot%s would run.", json_array_size(slots), plural(json_array_size(slots)));
}

static int64_t count_ended(const json_t *progress) {
    return get_number(progress, "succeeded") + get_number(progress, "failed");
}

static void print_progress(const json_t *progress) {
    printf("%" PRIi64 " of %" PRIi64 " done, %" PRIi64 " failed%c", count_ended(progress),
           get_number(progress, "planned"), get_number(progress, "failed"),
           isatty(STDOUT_FILENO) && json_is_true(json_object_get(progress, "going")) ? '\r' : '\n');
    (void)fflush(stdout);
}

static int conclude(const json_t *progress) {
    const char *job = get_text(progress, "job");

    if (json_is_true(json_object_get(progress, "cancelled")))
        return command_error("The backfill of %s was cancelled. The same call without --all does what is left.", job);
    if (get_number(progress, "failed") > 0)
        return command_error("Some slots failed. To see why: crontimer history --output %s", job);
    return EXIT_SUCCESS;
}

/* The runner does the work, so it goes on if we are hung up on. */
static int follow(Answer *answer) {
    int64_t shown = -1;

    (void)sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt, .sa_flags = SA_RESETHAND | SA_RESTART},
                    NULL);
    for (usec_t pause = FIRST_PAUSE;; pause = MIN(pause + pause / 4, LONGEST_PAUSE)) {
        bool going = json_is_true(json_object_get(answer->data, "going"));

        if (count_ended(answer->data) != shown || (!going && isatty(STDOUT_FILENO)))
            print_progress(answer->data);
        shown = count_ended(answer->data);
        if (!going)
            return conclude(answer->data);

        (void)nanosleep(&(struct timespec){pause / USEC_PER_SEC, pause % USEC_PER_SEC * 1000}, NULL);
        Query query = {.verb = VERB_BACKFILL, .flags = TAKE_VALUE(interrupted, 0) ? QUERY_CANCEL : 0};
        _cleanup_(answer_done) Answer before = TAKE_VALUE(*answer, ANSWER_EMPTY);

        if (query.flags != 0)
            log_info("No further slot starts. Waiting for those that are running.");
        int status = query_ask(&query, get_text(before.data, "job"), answer);
        if (status != EXIT_SUCCESS)
            return status;
    }
}

static int backfill_run(int n_operands, char **operands) {
    Query query = {.verb = VERB_BACKFILL, .flags = (arg_all ? QUERY_ALL : 0) | (arg_dry_run ? QUERY_DRY_RUN : 0)};
    _cleanup_(answer_done) Answer answer = ANSWER_EMPTY;
    uint64_t parallel = 1;

    if (arg_cancel ? arg_from || arg_to || query.flags != 0 : !arg_from)
        return usage_error("Give either --from and perhaps --to, or --cancel alone.");
    if (arg_cancel)
        return query_ask(&(Query){.verb = VERB_BACKFILL, .flags = QUERY_CANCEL}, operands[0], &answer);

    int status = query_take_time("--from", arg_from, QUERY_SINCE, &query, &query.since);
    if (status == EXIT_SUCCESS)
        status = query_take_time("--to", arg_to ?: "now", QUERY_UNTIL, &query, &query.until);
    if (status == EXIT_SUCCESS && query.since > query.until)
        status = usage_error("--from is after --to.");
    if (status == EXIT_SUCCESS && arg_jobs)
        status = input_count("--jobs", arg_jobs, QUERY_COUNT_MAX, &parallel);
    query.count = (uint32_t)parallel;
    if (status != EXIT_SUCCESS)
        return status;
    if (arg_dry_run)
        return query_show(&query, operands[0], print_slots);

    status = query_ask(&query, operands[0], &answer);
    return status == EXIT_SUCCESS ? follow(&answer) : status;
}

const Command backfill_command = {
    .name = "backfill",
    .operands = "JOB",
    .summary = "Run the slots of a past range that were missed or failed",
    .flags =
        (const Flag[]){
            {"from", 0, "TIME", "The first slot is at or after TIME", .value = &arg_from},
            {"to", 0, "TIME", "The last is at or before TIME; by default, now", .value = &arg_to},
            {"all", 'a', NULL, "Also run those that succeeded", .set = &arg_all},
            {"jobs", 'j', "N", "Run N slots at a time", .value = &arg_jobs},
            {"dry-run", 'n', NULL, "Only list the slots", .set = &arg_dry_run},
            {"cancel", 0, NULL, "Start no further slot of the job's backfill", .set = &arg_cancel},
            {},
        },
    .min_operands = 1,
    .max_operands = 1,
    .run = backfill_run,
};
