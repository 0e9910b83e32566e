/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/alloc.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/ask.h"
#include "cli/commands.h"
#include "cli/monitor/fleet.h"
#include "cli/table.h"
#include "cli/terminal.h"
#include "cli/view.h"

#define GAP 2

/* Less of a column is of no use. */
#define SCHEDULE_WIDTH_MIN 40

static const char *arg_user;
static bool arg_fleet;

typedef struct Cell {
    TimeText value;
    const char *colour;
} Cell;

static Cell next_cell(const json_t *job, const Zone *zone) {
    const char *state = get_text(job, "state");
    time_t next = get_time(job, "next");
    Cell cell = {{"-"}};

    if (next >= 0)
        cell.value = terminal_columns() > 0 ? view_short_time(zone, next) : zone_format(zone, next);
    else if (word_in(state, "paused stopped masked")) {
        time_t until = streq(state, "paused") ? get_time(json_object_get(job, "pause"), "until") : -1;

        if (until >= 0)
            (void)sprintf(cell.value.text, "paused until %.40s", view_short_time(zone, until).text);
        else
            (void)stpcpy(cell.value.text, state);
        cell.colour = streq(state, "paused") ? ANSI_YELLOW : ANSI_RED;
    }
    return cell;
}

static Cell last_cell(const json_t *job) {
    const json_t *run = json_array_get(json_object_get(job, "running"), 0) ?: json_object_get(job, "last");
    time_t started = get_time(run, "started");
    Cell cell = {{"-"}};

    if (!json_is_object(run))
        return cell;

    TimeText age = view_duration(MAX(time_now() - started, 1) * USEC_PER_SEC);
    cell = (Cell){view_result(run), view_colour(run)};
    JSON_FOREACH(other, json_object_get(job, "running")) {
        if (*get_text(other, "waits_for"))
            return (Cell){{"waiting for its lock"}, ANSI_BOLD};
    }
    if (started >= 0)
        (void)sprintf(strchr(cell.value.text, '\0'), streq(cell.value.text, "running") ? " for %.*s" : ", %.*s ago",
                      (int)strcspn(age.text, " "), age.text);
    return cell;
}

/* In bytes, which is never too little. */
typedef struct Widths {
    int name, user, source, schedule, next, last;
} Widths;

static void widen(int *width, const char *text) {
    *width = MAX(*width, (int)strlen(text));
}

static Widths measure(const json_t *jobs, const Zone *zone) {
    Widths widths = {.user = sizeof "USER" - 1, .next = sizeof "NEXT" - 1, .last = sizeof "LAST" - 1};

    JSON_FOREACH(job, jobs) {
        _cleanup_free_ char *place = view_place(job);

        widen(&widths.name, get_text(job, "job"));
        widen(&widths.user, get_text(job, "user"));
        widen(&widths.source, place);
        widen(&widths.schedule, get_text(job, "words"));
        widen(&widths.next, next_cell(job, zone).value.text);
        widen(&widths.last, last_cell(job).value.text);
    }
    return widths;
}

static void print_wide(const json_t *jobs, const Zone *zone, bool commands) {
    const Column columns[] = {
        {.title = "JOB"},
        {.title = "USER"},
        {.title = "SOURCE"},
        {"SCHEDULE", .shrinks = !commands},
        {.title = "NEXT"},
        {.title = "LAST"},
        {commands ? "COMMAND" : NULL, .shrinks = true},
        {},
    };
    _cleanup_(table_freep) Table *table = table_new(columns);

    JSON_FOREACH(job, jobs) {
        _cleanup_free_ char *place = view_place(job);
        Cell next = next_cell(job, zone), last = last_cell(job);

        table_add(table, get_text(job, "job"), NULL);
        table_add(table, get_text(job, "user"), NULL);
        table_add(table, place, NULL);
        table_add(table, get_text(job, "words"), NULL);
        table_add(table, next.value.text, next.colour);
        table_add(table, last.value.text, last.colour);
        if (commands)
            table_add(table, get_text(job, "command"), NULL);
    }
    table_print(table);
}

/* Three lines for each job. */
static void print_narrow(const json_t *jobs, const Zone *zone, Widths widths) {
    int name_width = MIN(widths.name, MAX((int)terminal_columns() - widths.next - widths.last - 2 * GAP, 0));

    printf("%-*s  %-*s  LAST\n", name_width, "JOB", widths.next, "NEXT");
    JSON_FOREACH(job, jobs) {
        _cleanup_free_ char *place = view_place(job);
        _cleanup_free_ char *details = xasprintf("%s, as %s, %s", get_text(job, "words"), get_text(job, "user"), place);
        Cell next = next_cell(job, zone), last = last_cell(job);
        const char *name = get_text(job, "job");

        /* A name is for copying, so a long one gets a line to itself. */
        if ((int)strlen(name) > name_width) {
            (void)puts(name);
            name = "";
        }
        printf("%-*s  %s%-*s%s  %s%s%s\n", name_width, name, ansi(next.colour ?: ""), widths.next, next.value.text,
               ansi(ANSI_NORMAL), ansi(last.colour ?: ""), last.value.text, ansi(ANSI_NORMAL));
        view_paragraph("", GAP, ANSI_DIM, details);
        view_command(job, GAP);
    }
}

static void print_list(const json_t *jobs) {
    const Zone *zone = zone_of_host(common.root);
    Widths widths = terminal_columns() > 0 ? measure(jobs, zone) : (Widths){};
    int fixed = widths.name + widths.user + widths.source + widths.next + widths.last + 5 * GAP;

    if (json_array_size(jobs) == 0) {
        log_info("There are no jobs.");
        return;
    }
    pager_open();
    if (view_is_narrower(fixed + MIN(widths.schedule, SCHEDULE_WIDTH_MIN)))
        print_narrow(jobs, zone, widths);
    else
        print_wide(jobs, zone, /* commands= */ !view_is_narrower(fixed + widths.schedule + COMMAND_WIDTH_MIN));
    if (!common.root && json_is_null(json_object_get(json_array_get(jobs, 0), "state")))
        log_info("crontimer has scheduled nothing here: these are the lines of the crontabs.");
}

static int list_run(int n_operands, char **operands) {
    Query query = {.verb = VERB_LIST};
    const char *job = n_operands > 0 ? operands[0] : NULL;

    if (arg_fleet)
        return fleet_show_list(job, arg_user);

    int status = query_take_text("--user", arg_user, query.user, sizeof query.user);
    return status == EXIT_SUCCESS ? query_show(&query, job, print_list) : status;
}

const Command list_command = {
    .name = "list",
    .operands = "[JOB]",
    .summary = "Show every job, with its next start and last result",
    .flags = (const Flag[]){USER_FLAG(arg_user),
                            {"fleet", 0, NULL, "Show the jobs under CRON_FLEET, on all hosts", .set = &arg_fleet},
                            {}},
    .max_operands = 1,
    .reads = true,
    .run = list_run,
};
