/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/hints.h"
#include "base/alloc.h"
#include "base/buffer.h"
#include "base/strv.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/json.h"
#include "cli/preview/subject.h"
#include "cli/terminal.h"
#include "crontab/periodic.h"
#include "query/drop-in-faults.h"

static Subject subject;
static char **arg_ignore;
static bool arg_strict;

typedef struct Check {
    Survey *survey;
    uint64_t ignored; /* a bit for each Hint */
    const DropIns *drop_ins, *no_drop_ins;
    DropInReview review;
    const Lines *lines; /* of the crontab under review */
    Stream stream;
    size_t n_errors, n_hints;
} Check;

static int reject_hint(const char *id) {
    _cleanup_(buffer_done) Buffer ids = {};

    for (Hint known = 0; known < N_HINTS; known++)
        buffer_printf(&ids, "%s%s", known > 0 ? ", " : "", hint_to_string(known));
    return usage_error("There is no hint \"%s\". There are %s.", id, ids.data);
}

static int read_ignored(uint64_t *ignored) {
    STRV_FOREACH(id, arg_ignore) {
        int hint = hint_from_string(*id);

        if (hint < 0)
            return reject_hint(*id);
        *ignored |= BIT(hint);
    }
    return EXIT_SUCCESS;
}

static Origin origin_of(const Crontab *crontab, const char *file) {
    const Source *source = &crontab->source;

    if (!file)
        return ORIGIN_LOADED;
    if (streq(file, "-") || common.root || startswith(source->path, "/etc/") ||
        startswith(source->path, dialect_spool_directory(source->dialect)))
        return ORIGIN_LOCAL;
    return ORIGIN_FOREIGN;
}

static void check_job(Check *check, Advice *advice, const Job *job, Origin origin) {
    _cleanup_(shell_line_done) ShellLine line = shell_split(job->command);

    hints_on_fields(advice, job);
    hints_on_clock_changes(advice, job, check->survey->host->now);
    hints_on_percent(advice, job, &line);
    hints_on_bash_syntax(advice, job, &line);
    hints_on_pasted_text(advice, job, &line);
    hints_on_user_bus(advice, job, &line);
    hints_on_native_timers(advice, check->survey, job, &line);

    /* With the columns out of place, the first word is not the program. */
    size_t before = advice->n;
    hints_on_user(advice, check->survey, job, origin);
    if (advice->n == before)
        hints_on_bsd_flags(advice, job);
    if (advice->n == before)
        hints_on_programs(advice, check->survey, job, &line, origin);
}

static void show(Check *check, const Diagnostic *item) {
    int hint = item->id ? hint_from_string(item->id) : -1;

    if (hint >= 0 && (check->ignored & BIT(hint)))
        return;
    (*(item->severity == SEVERITY_ERROR ? &check->n_errors : &check->n_hints))++;
    if (common.json)
        stream_add(&check->stream, json_diagnostic(item));
    else
        diagnostic_print(item, terminal_has_colour(), stdout);
}

/* A comment above a job silences the hints on its drop-ins too. */
static void show_drop_in_fault(const Diagnostic *fault, const Job *job, void *data) {
    Check *check = data;

    if (!job || !lines_silence(check->lines, &(Diagnostic){.id = fault->id, .line = job->line}))
        show(check, fault);
}

/* `file` is as it was named on the command line, or NULL for one of the host's. */
static void check_crontab(Check *check, const Crontab *crontab, const char *file) {
    _cleanup_(advice_done) Advice advice = {};
    _cleanup_(lines_done) Lines lines = lines_of_crontab(crontab, &advice);

    FOREACH_ARRAY(diagnostic, crontab->diagnostics, crontab->n_diagnostics)
        advice_add(&advice, *diagnostic);
    if (file)
        hints_on_file(&advice, check->survey, &crontab->source, file);
    hints_on_variables(&advice, &lines, check->survey->host->now);
    hints_on_mailer(&advice, check->survey, &lines, origin_of(crontab, file));
    /* Nobody wrote the lines that run the periodic directories, so nobody could mend them. */
    if (file || !streq(crontab->source.path, PERIODIC_SOURCE))
        FOREACH_ARRAY(job, crontab->jobs, crontab->n_jobs)
            check_job(check, &advice, job, origin_of(crontab, file));

    advice_sort(&advice);
    FOREACH_ARRAY(item, advice.items, advice.n)
        if (!lines_silence(&lines, item))
            show(check, item);

    /* This host's drop-ins say nothing about a file for another. */
    check->lines = &lines;
    check->review.index = origin_of(crontab, file) == ORIGIN_FOREIGN ? check->no_drop_ins : check->drop_ins;
    FOREACH_ARRAY(job, crontab->jobs, crontab->n_jobs)
        drop_in_review_job(&check->review, job);
    check->lines = NULL;
}

static void check_scripts(Check *check) {
    _cleanup_(advice_done) Advice advice = {};

    hints_on_scripts(&advice, check->survey);
    FOREACH_ARRAY(item, advice.items, advice.n)
        show(check, item);
}

static void print_summary(const Check *check, size_t n_jobs) {
    printf("%zu job%s, %zu error%s", n_jobs, plural(n_jobs), check->n_errors, plural(check->n_errors));
    if (check->n_hints > 0)
        printf(", %zu hint%s.\nTo silence a hint, put \"# crontimer: ignore ID\" above its line, or give --ignore ID",
               check->n_hints, plural(check->n_hints));
    (void)puts(".");
}

static int check_run(int n_operands, char **operands) {
    _cleanup_free_ const char **files = xcalloc((size_t)n_operands, sizeof(char *));
    _cleanup_(host_freep) Host *host = NULL;
    _cleanup_(survey_done) Survey survey = {};
    Check check = {.survey = &survey};

    int status = read_ignored(&check.ignored);
    if (status == EXIT_SUCCESS)
        status = subject_host(&subject, &host);
    if (status != EXIT_SUCCESS)
        return status;

    if (n_operands == 0)
        check.n_errors += load_readable_crontabs(host) != EXIT_SUCCESS;
    FOREACH_ARRAY(file, operands, n_operands) {
        files[host->n_crontabs] = *file;

        status = input_file(host, *file, subject.format);
        if (status == EXIT_USAGE)
            return status;
        check.n_errors += status != EXIT_SUCCESS;
    }

    pager_open();
    survey.host = host;

    _cleanup_(drop_ins_freep) DropIns *drop_ins = drop_ins_load(host->root), *no_drop_ins = drop_ins_none();
    check.drop_ins = drop_ins;
    check.no_drop_ins = no_drop_ins;
    check.review = (DropInReview){.report = show_drop_in_fault, .data = &check};
    for (size_t i = 0; i < host->n_crontabs; i++)
        check_crontab(&check, host->crontabs[i], n_operands > 0 ? files[i] : NULL);
    if (n_operands == 0)
        check_scripts(&check);
    check.review.index = drop_ins;
    if (n_operands == 0 && !host->partly_hidden)
        drop_in_review_strays(&check.review, host);
    drop_in_review_done(&check.review);

    if (common.json)
        stream_end(&check.stream);
    else
        print_summary(&check, host->n_jobs);
    return check.n_errors > 0 || (arg_strict && check.n_hints > 0) ? EXIT_PROBLEMS : EXIT_SUCCESS;
}

const Command check_command = {
    .name = "check",
    .operands = "[FILE...]",
    .summary = "Find mistakes in crontabs, or in all of this host's",
    .flags =
        (const Flag[]){
            {"strict", 0, NULL, "Fail on hints too", .set = &arg_strict},
            {"ignore", 0, "ID[,ID]", "Leave out these hints; may be repeated", .values = &arg_ignore},
            FORMAT_FLAG(subject.format),
            ZONE_FLAG(subject.zone),
            FROM_FLAG(subject.from),
            {},
        },
    .max_operands = -1,
    .reads = true,
    .run = check_run,
};
