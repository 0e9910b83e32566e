/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <inttypes.h>

#include "base/alloc.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/ask.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/monitor/chart.h"
#include "cli/monitor/fleet.h"
#include "cli/table.h"
#include "cli/terminal.h"
#include "cli/view.h"

#define DEFAULT_COUNT 20
#define WIDE_COLUMNS 130

static const char *arg_since, *arg_until, *arg_count;
static bool arg_failed, arg_output, arg_fleet;

static TimeText format_bytes(int64_t bytes) {
    static const char units[] = "KMGT";
    double value = (double)bytes / 1024;
    const char *unit = units;
    TimeText out = {"-"};

    for (; value >= 1000 && unit[1]; unit++)
        value /= 1024;
    if (bytes >= 0)
        (void)snprintf(out.text, sizeof out.text, "%.*f%c", value < 10 ? 1 : 0, value, *unit);
    return out;
}

/* The result, and what sets the run apart from a plain one. */
static char *describe(const json_t *run, const Zone *zone) {
    const char *trigger = get_text(run, "trigger");
    Buffer text = {};

    buffer_puts(&text, view_result(run).text);
    if (!word_in(trigger, "timer boot"))
        buffer_printf(&text, ", %s", trigger);
    if (get_number(run, "tries") > 1)
        buffer_printf(&text, ", try %" PRIi64, get_number(run, "tries"));
    if (strcmp(get_text(run, "last_slot"), get_text(run, "slot")) > 0)
        buffer_printf(&text, ", to %s", view_short_time(zone, get_time(run, "last_slot")).text);
    return buffer_take(&text);
}

static void print_table(const json_t *runs, const Zone *zone, bool one_job) {
    bool wide = !view_is_narrower(WIDE_COLUMNS), usage = wide || one_job;
    Column columns[8] = {{.title = "SLOT"}}, *column = columns + 1;

    if (!one_job)
        *column++ = (Column){"JOB", .shrinks = true};
    *column++ = (Column){"LATE", .right = true};
    *column++ = (Column){"DURATION", .right = true};
    if (usage) {
        *column++ = (Column){"CPU", .right = true};
        *column++ = (Column){"MEMORY", .right = true};
    }
    *column = (Column){"RESULT", .shrinks = true};

    _cleanup_(table_freep) Table *table = table_new(columns);
    JSON_FOREACH(run, runs) {
        _cleanup_free_ char *result = describe(run, zone);

        table_add(table, (wide ? zone_format : view_short_time)(zone, get_time(run, "slot")).text, NULL);
        if (!one_job)
            table_add(table, get_text(run, "job"), NULL);
        table_add(table, view_duration(get_number(run, "lateness_usec")).text, NULL);
        table_add(table, view_duration(get_number(run, "duration_usec")).text, NULL);
        if (usage) {
            table_add(table, view_duration(get_number(run, "cpu_usec")).text, NULL);
            table_add(table, format_bytes(get_number(run, "memory_peak_bytes")).text, NULL);
        }
        table_add(table, result, view_colour(run));
    }
    table_print(table);
}

static void print_outputs(const json_t *runs, const Zone *zone) {
    JSON_FOREACH(run, runs) {
        _cleanup_free_ char *result = describe(run, zone);
        const char *output = get_text(run, "output"); /* printable already */
        bool cut = json_is_true(json_object_get(run, "output_cut"));

        printf("%s-- %s: %s%s --%s\n%s", ansi(view_colour(run)), zone_format(zone, get_time(run, "slot")).text, result,
               cut       ? "; earlier output is left out"
               : *output ? ""
                         : "; no output",
               ansi(ANSI_NORMAL), output);
    }
}

static void print_history(const json_t *history) {
    const json_t *runs = json_object_get(history, "runs");
    const Zone *zone = zone_of_host(common.root);
    const char *job = get_text(history, "job");

    if (json_array_size(runs) == 0) {
        log_info("No %s is on record%s.", arg_failed ? "failure" : "run",
                 arg_since || arg_until ? " for that time"
                 : *job                 ? ""
                                        : " for the last 24 hours");
        return;
    }

    pager_open();
    if (arg_output) {
        print_outputs(runs, zone);
        return;
    }

    if (*job) {
        view_paragraph("", 0, ANSI_BOLD, job);
        chart_print_strip(runs);
    } else
        chart_print_load(history, zone);
    (void)putchar('\n');
    print_table(runs, zone, *job);
    if (json_is_true(json_object_get(history, "more")))
        view_paragraph("", 0, ANSI_DIM, "There are earlier runs; -n and --since show more.");
}

static int history_run(int n_operands, char **operands) {
    Query query = {.verb = VERB_HISTORY, .flags = (arg_failed ? QUERY_FAILED : 0) | (arg_output ? QUERY_OUTPUT : 0)};
    uint64_t count = arg_since ? QUERY_COUNT_MAX : arg_output ? 1 : DEFAULT_COUNT;

    if (arg_output && n_operands == 0)
        return usage_error("--output needs a job.");
    if (arg_output && arg_fleet)
        return usage_error("--output does not go with --fleet: output stays on the host that ran the job.");
    if (query_take_time("--since", arg_since, QUERY_SINCE, &query, &query.since) != EXIT_SUCCESS ||
        query_take_time("--until", arg_until, QUERY_UNTIL, &query, &query.until) != EXIT_SUCCESS ||
        (arg_count && input_count("-n", arg_count, QUERY_COUNT_MAX, &count) != EXIT_SUCCESS))
        return EXIT_USAGE;
    if (arg_since && arg_until && query.since > query.until)
        return usage_error("--since is after --until.");

    query.count = (uint32_t)count;
    if (arg_fleet)
        return fleet_show_history(&query, n_operands > 0 ? operands[0] : NULL);
    return query_show(&query, n_operands > 0 ? operands[0] : NULL, print_history);
}

const Command history_command = {
    .name = "history",
    .operands = "[JOB]",
    .summary = "Show the runs and skips of a job, or of the last 24 hours",
    .flags =
        (const Flag[]){
            {"since", 'S', "TIME", "Show all from TIME on", .value = &arg_since},
            {"until", 'U', "TIME", "Show none after TIME", .value = &arg_until},
            {"failed", 0, NULL, "Show only failures", .set = &arg_failed},
            {"count", 'n', "N", "Show the last N (20)", .value = &arg_count},
            {"output", 'o', NULL, "Show what the last run printed, or the last N", .set = &arg_output},
            {"fleet", 0, NULL, "Show the runs of all hosts under CRON_FLEET", .set = &arg_fleet},
            {},
        },
    .max_operands = 1,
    .reads = true,
    .run = history_run,
};
