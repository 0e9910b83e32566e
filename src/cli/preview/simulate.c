/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/buffer.h"
#include "base/strv.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/preview/simulation.h"
#include "cli/preview/subject.h"
#include "cli/terminal.h"

static Subject subject;
static char **arg_as;
static const char *arg_until, *arg_count;
static bool arg_timeline;

static void add_scheduler(Simulation *simulation, const Scheduler *scheduler) {
    FOREACH_ARRAY(known, simulation->schedulers, simulation->n_schedulers)
        if (*known == scheduler)
            return;
    simulation->schedulers[simulation->n_schedulers++] = scheduler;
}

static int reject_scheduler(const char *name) {
    _cleanup_(buffer_done) Buffer names = {};

    for (const Scheduler *scheduler = schedulers; scheduler->name; scheduler++)
        buffer_printf(&names, "%s, ", scheduler->name);
    return usage_error("--as takes %sor all, not \"%s\".", names.data, name);
}

static int choose_schedulers(Simulation *simulation) {
    if (!arg_as)
        add_scheduler(simulation, scheduler_of_dialect(common.dialect));

    STRV_FOREACH(name, arg_as) {
        if (!scheduler_find(*name) && !streq(*name, "all"))
            return reject_scheduler(*name);
        for (const Scheduler *scheduler = schedulers; scheduler->name; scheduler++)
            if (streq(*name, scheduler->name) || streq(*name, "all"))
                add_scheduler(simulation, scheduler);
    }
    return EXIT_SUCCESS;
}

static int choose_span(Simulation *simulation) {
    const Host *host = simulation->host;
    int status = EXIT_SUCCESS;

    if (arg_count) {
        simulation->until = INSTANT_MAX;
        status = input_count("-n", arg_count, SIMULATED_STARTS_MAX, &simulation->count);
    }
    if (status == EXIT_SUCCESS && arg_until) {
        status = input_time("--until", arg_until, host->zone, host->now, &simulation->until);
        if (status == EXIT_SUCCESS && simulation->until <= host->now)
            return usage_error("--until must be later than --from.");
    }
    return status;
}

static int simulate_run(int n_operands, char **operands) {
    Simulation simulation = {.count = UINT64_MAX, .of_file = subject.file, .unfolded = arg_timeline || arg_count};
    _cleanup_(host_freep) Host *host = NULL;

    int status = choose_schedulers(&simulation);
    if (status == EXIT_SUCCESS)
        status = subject_load(&subject, n_operands, operands, &host);
    simulation.host = host;
    if (status == EXIT_SUCCESS)
        status = choose_span(&simulation);
    if (status != EXIT_SUCCESS)
        return status;

    pager_open();
    int problems = input_report_errors(host);
    if (!common.json)
        status = simulation_print_tables(&simulation);
    else
        status = arg_timeline ? simulation_print_rows_json(&simulation) : simulation_print_starts_json(&simulation);
    return MAX(status, problems);
}

const Command simulate_command = {
    .name = "simulate",
    .operands = "(EXPR | --file FILE)",
    .summary = "Compare the starts with another scheduler's, over the next clock changes",
    .flags =
        (const Flag[]){
            {"as", 0, "SCHEDULER", "Such as cronie, systemd, kubernetes or all; may be repeated", .values = &arg_as},
            SUBJECT_FLAGS(subject),
            {"until", 0, "TIME", "Show all up to TIME, which may be a span such as +7d", .value = &arg_until},
            {"count", 'n', "N", "Show the first N starts", .value = &arg_count},
            {"timeline", 0, NULL, "Show every row; in JSON, the rows in place of the starts", .set = &arg_timeline},
            {},
        },
    .max_operands = 1,
    .reads = true,
    .run = simulate_run,
};
