/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/ask.h"
#include "cli/commands.h"
#include "cli/json.h"
#include "cli/monitor/fleet.h"
#include "cli/monitor/metrics.h"
#include "cli/terminal.h"
#include "cli/view.h"
#include "query/diagnosis.h"
#include "query/find-job.h"

#define INDENT 13
/* After downtime, nearly every job has a note. */
#define NOTES_OF_A_KIND_MAX 3

static bool arg_prometheus, arg_fleet;
static const char *arg_write, *arg_user;

static void print_run(const char *label, const json_t *run, const Zone *zone) {
    time_t started = get_time(run, "started");
    usec_t duration = get_number(run, "duration_usec");
    _cleanup_free_ char *text = xasprintf(
        "%s, %s%s%s", zone_format(zone, started >= 0 ? started : get_time(run, "slot")).text, view_result(run).text,
        duration < 0                                ? ""
        : streq(get_text(run, "result"), "running") ? " for "
                                                    : " after ",
        duration < 0 ? "" : view_duration(duration).text);

    view_paragraph(label, INDENT, view_colour(run), text);
}

static void print_job(const json_t *job) {
    const Zone *zone = zone_of_host(common.root);
    _cleanup_free_ char *place = view_place(job);
    _cleanup_free_ char *schedule = xasprintf("%s: %s", get_text(job, "schedule"), get_text(job, "words"));

    view_paragraph("", 0, ANSI_BOLD, get_text(job, "job"));
    view_paragraph("    Command: ", INDENT, NULL, get_text(job, "command"));
    view_paragraph("     Source: ", INDENT, NULL, place);
    view_paragraph("       User: ", INDENT, NULL, get_text(job, "user"));
    view_paragraph("   Schedule: ", INDENT, NULL, schedule);
    if (get_time(job, "next") >= 0)
        view_paragraph("       Next: ", INDENT, NULL, zone_format(zone, get_time(job, "next")).text);
    JSON_FOREACH(run, json_object_get(job, "running")) {
        print_run("        Now: ", run, zone);
    }
    if (json_is_object(json_object_get(job, "last")))
        print_run("       Last: ", json_object_get(job, "last"), zone);
    (void)putchar('\n');
}

/* A command comes last, after a colon. It is for copying, so it is never wrapped. */
static void print_advice(const char *advice) {
    const char *colon = strstr(advice, ": crontimer ") ?: strstr(advice, ": systemctl ") ?: strstr(advice, ": journalctl ");

    if (!colon || !view_is_narrower(INDENT + (int)strlen(advice))) {
        view_paragraph("", INDENT, ANSI_DIM, advice);
        return;
    }

    _cleanup_free_ char *words = xstrndup(advice, (size_t)(colon + 1 - advice)), *command = text_printable(colon + 2);
    view_paragraph("", INDENT, ANSI_DIM, words);
    printf("%*s%s\n", view_is_narrower(INDENT + (int)strlen(command)) ? 0 : INDENT, "", command);
}

static void print_finding(const json_t *finding, const Map *jobs, const char *colour) {
    const char *job = get_text(finding, "job");
    _cleanup_free_ char *place = view_place(finding);
    _cleanup_free_ char *subject = *job && *place ? xasprintf("%s (%s)", job, place)
                                                  : xstrdup(*job     ? job
                                                            : *place ? place
                                                                     : "this host");
    _cleanup_free_ char *label =
        xasprintf("%s%-*s%s", ansi(colour), INDENT, get_text(finding, "kind"), ansi(ANSI_NORMAL));

    view_paragraph(label, INDENT, ANSI_BOLD, subject);
    view_command(map_get(jobs, job), INDENT);
    view_paragraph("", INDENT, NULL, get_text(finding, "message"));
    print_advice(get_text(finding, "advice"));
    (void)putchar('\n');
}

static void print_findings(const json_t *report, bool with_commands) {
    const json_t *all_jobs = with_commands ? json_object_get(report, "jobs") : NULL;
    _cleanup_(map_done) Map jobs = {};

    JSON_FOREACH(job, all_jobs) {
        *map_slot(&jobs, get_text(job, "job")) = job;
    }

    for (Kind kind = 0; kind < N_KINDS; kind++) {
        bool problem = kind < N_PROBLEM_KINDS;
        const json_t *findings = json_object_get(report, problem ? "problems" : "notes");
        size_t n = 0;

        JSON_FOREACH(finding, findings) {
            if (streq(get_text(finding, "kind"), kind_to_string(kind)) && (problem || ++n <= NOTES_OF_A_KIND_MAX))
                print_finding(finding, &jobs, problem ? ANSI_RED : ANSI_YELLOW);
        }
        if (n > NOTES_OF_A_KIND_MAX)
            printf("%-*sand %zu more; --json has them all\n\n", INDENT, kind_to_string(kind), n - NOTES_OF_A_KIND_MAX);
    }
}

static void print_report(const json_t *report, size_t n_problems, bool one_job) {
    const json_t *jobs = json_object_get(report, "jobs");

    pager_open();
    if (one_job)
        print_job(json_array_get(jobs, 0));
    print_findings(report, /* with_commands= */ !one_job);

    if (!one_job)
        printf("%zu job%s. ", json_array_size(jobs), plural(json_array_size(jobs)));
    if (n_problems == 0)
        printf("%sNo problems.%s\n", ansi(ANSI_GREEN), ansi(ANSI_NORMAL));
    else
        printf("%s%zu problem%s.%s\n", ansi(ANSI_RED), n_problems, plural(n_problems), ansi(ANSI_NORMAL));
    if (!json_is_true(json_object_get(report, "scheduled")))
        (void)puts("crontimer has scheduled nothing here, so missed runs cannot show.");
}

/* The collector must never read half a file. */
static int write_metrics(const Buffer *metrics, const char *path) {
    _cleanup_free_ char *parent = xstrndup(path, (size_t)(path_filename(path) - path));
    _cleanup_close_ int directory = open(*parent ? parent : ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    int r =
        directory < 0 ? -errno : replace_file_at(directory, path_filename(path), metrics, 0644, /* durable= */ false);
    return r < 0 ? log_errno(r, "Cannot write %s", path) : 0;
}

static int status_run(int n_operands, char **operands) {
    _cleanup_(answer_done) Answer answer = ANSWER_EMPTY;
    _cleanup_(buffer_done) Buffer metrics = {};

    if (arg_prometheus && common.json)
        return usage_error("Give either --prometheus or --json.");
    if (arg_write && !arg_prometheus)
        return usage_error("--write goes with --prometheus.");
    if (arg_prometheus && arg_fleet)
        return usage_error("Give either --prometheus or --fleet.");

    const char *job = n_operands > 0 ? operands[0] : NULL;
    Query query = {.verb = VERB_STATUS};
    int status = query_take_text("--user", arg_user, query.user, sizeof query.user);
    if (status == EXIT_SUCCESS)
        status = arg_fleet ? fleet_take_status(job, arg_user, &answer.data) : query_ask(&query, job, &answer);
    if (status != EXIT_SUCCESS)
        return status;

    /* The problems are in the metrics, and a script must not take them for a failure to write those. */
    if (arg_prometheus) {
        metrics_format(answer.data, &metrics);
        if (!arg_write)
            (void)fputs(metrics.data, stdout);
        return arg_write && write_metrics(&metrics, arg_write) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
    }

    size_t n_problems = json_array_size(json_object_get(answer.data, "problems"));
    if (common.json)
        json_print(TAKE_PTR(answer.data));
    else
        print_report(answer.data, n_problems, job && !is_job_pattern(job) && !arg_fleet);
    return n_problems > 0 ? EXIT_PROBLEMS : EXIT_SUCCESS;
}

const Command status_command = {
    .name = "status",
    .operands = "[JOB]",
    .summary = "Show what is wrong, and what to do about it",
    .flags =
        (const Flag[]){
            USER_FLAG(arg_user),
            {"prometheus", 0, NULL, "Print metrics, and exit 0 even on a problem", .set = &arg_prometheus},
            {"write", 0, "FILE", "Replace FILE with the metrics, in one step", .value = &arg_write},
            {"fleet", 0, NULL, "Look at all hosts under CRON_FLEET", .set = &arg_fleet},
            {},
        },
    .max_operands = 1,
    .reads = true,
    .run = status_run,
};
