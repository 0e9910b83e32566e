/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/hints.h"
#include "base/alloc.h"
#include "base/log.h"
#include "base/strv.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/json.h"
#include "cli/preview/subject.h"
#include "cli/terminal.h"
#include "crontab/clock-changes.h"
#include "crontab/except.h"
#include "query/find-job.h"
#include "schedule/words.h"
#include "systemd/plan.h"
#include "systemd/unit-file.h"

#define STARTS_SHOWN 3
#define TIMER_LINES_SHOWN 12

static Subject subject;

static const char *const class_reasons[] = {
    [SCHEDULE_FIXED] = "set times of day, each of which starts once whatever the clocks do",
    [SCHEDULE_WINDOW] = "the minute field steps from * within some hours, so the job goes on through a repeated hour",
    [SCHEDULE_INTERVAL] = "the hour field covers the day, so the job starts whenever the wall clock matches",
    [SCHEDULE_EVERY] = "starts are multiples of the period since 1970 in UTC, so a reboot keeps their phase",
    [SCHEDULE_AFTER_RUN] = "the wait counts from the end of each run",
    [SCHEDULE_PERIODIC] = "as under anacron, the job is due one period after the day of its last run",
    [SCHEDULE_BOOT] = "the job starts once for each boot, when its crontab has loaded",
};

static const char *const form_reasons[] = {
    [PLAN_NONE] = "crontimer.service starts the job, so it needs no timer",
    [PLAN_LOCAL] = "the calendar lines say it all, since no clock change in the next two years touches a start",
    [PLAN_HELD] = "local time would miss a repeated hour, so it counts real time, held to its minutes in UTC",
    [PLAN_DATED] = "the period fits no short calendar pattern, so a list of the coming starts holds it to its phase",
    [PLAN_INACTIVE] = "systemd itself counts from the end of the last run",
    [PLAN_DAILY] = "the timer wakes the job each day from the one on which it is due, until it has run",
};

typedef struct Explanation {
    const Job *job;
    char *words;
    char *except; /* NULL without CRON_EXCEPT */
    char **timer; /* its lines */
    const char *timer_reason;
    time_t starts[STARTS_SHOWN];
    size_t n_starts;
    Changes changes;
    UnitEntries settings;
    int settings_error; /* from a drop-in that cannot be read */
    Advice hints;
} Explanation;

static void explanation_done(Explanation *explanation) {
    free(explanation->words);
    free(explanation->except);
    strv_free(explanation->timer);
    unit_entries_done(&explanation->settings);
    advice_done(&explanation->hints);
}

/* `drop_ins` is NULL for a schedule on its own. */
static Explanation explain(const Host *host, const Job *job, const DropIns *drop_ins) {
    Explanation explanation = {
        .job = job,
        .words = schedule_in_words(&job->schedule),
        .changes = changes_ahead(job->zone, host->now),
    };

    _cleanup_(buffer_done) Buffer plan = {};
    PlanForm form = plan_timer(job, host->zone, host->now, &plan);
    explanation.timer_reason =
        form == PLAN_LOCAL && strstr(plan.data, "OnCalendar=2")
            ? "a local OnCalendar= drops a skipped time and one pass of a repeated one, so dated "
              "lines in UTC name those starts"
            : form_reasons[form];
    for (char *rest = plan.data; !isempty(rest);)
        strv_consume(&explanation.timer, xstrdup(strsep(&rest, "\n")));

    _cleanup_(excepts_done) Excepts excepts = {.root = common.root, .as_caller = true};
    const Except *except = excepts_get(&excepts, job);
    if (except)
        explanation.except = xasprintf("the dates in %s%s%s", except_file(job),
                                       except_trouble(except) ? ", which " : "", except_trouble(except) ?: "");
    for (time_t t = host->now; explanation.n_starts < STARTS_SHOWN && except_next(except, job, t, &t) >= 0;)
        explanation.starts[explanation.n_starts++] = t;
    if (drop_ins)
        explanation.settings_error = unit_entries_of_job(&explanation.settings, job, drop_ins, "service");
    hints_on_fields(&explanation.hints, job);
    return explanation;
}

/* An empty label goes on with the one above. */
_printf_(2, 3) static void print_field(const char *label, const char *format, ...) {
    va_list arguments;

    va_start(arguments, format);
    _cleanup_free_ char *raw = xvasprintf(format, arguments), *text = text_printable(raw);
    va_end(arguments);
    printf("%s%13s%s%s %s\n", ansi(ANSI_BOLD), label, *label ? ":" : " ", ansi(ANSI_NORMAL), text);
}

static void print_timer(const Explanation *explanation) {
    size_t n = strv_length(explanation->timer);

    for (size_t i = 0; i < MIN(n, TIMER_LINES_SHOWN); i++)
        print_field(i == 0 ? "Timer" : "", "%s", explanation->timer[i]);
    if (n == 0)
        print_field("Timer", "none");
    if (n > TIMER_LINES_SHOWN)
        print_field("", "... and %zu more", n - TIMER_LINES_SHOWN);
    print_field("Why", "%s", explanation->timer_reason);
}

static void print_settings(const Explanation *explanation) {
    const char *label = "Settings";

    FOREACH_ARRAY(entry, explanation->settings.items, explanation->settings.n) {
        _cleanup_free_ char *place = xasprintf(entry->line > 0 ? "%s:%u" : "%s", entry->path, entry->line);
        bool in_crontab = streq(entry->path, explanation->job->source.path);

        if (entry->value)
            print_field(TAKE_VALUE(label, ""), "%s=%s (%s)", entry->key, entry->value,
                        in_crontab ? "the crontab" : place);
    }
    if (explanation->settings_error < 0)
        print_field(label, "a drop-in cannot be read: %s", strerror(-explanation->settings_error));
}

static void print_text(const Explanation *explanation, bool named) {
    const Job *job = explanation->job;
    _cleanup_free_ char *schedule = job_schedule_words(job);

    if (named) {
        print_field("Job", "%s", job->name);
        print_field("Source", "%s:%u", job->source.path, job->line);
        print_field("User", "%s", job->user);
    }
    if (*job->command)
        print_field("Command", "%s", job->command);
    if (job->input)
        print_field("Input", "%s", job->input);
    print_settings(explanation);
    print_field("Schedule", "%s", schedule);
    print_field("Meaning", "%s", explanation->words);
    if (explanation->except)
        print_field("Except", "%s", explanation->except);
    if (job->schedule.delay > 0)
        print_field("Delay", "%s of that is this job's share of RANDOM_DELAY",
                    format_duration(job->schedule.delay * USEC_PER_SEC).text);
    if (job->quirks & QUIRK_RANDOM)
        print_field("Random", "~ is settled by the machine, the file, the user and the command");
    print_field("Zone", "%s (%s)", zone_name(job->zone), job->options.zone ? "CRON_TZ" : "the host's");
    print_field("Class", "%s: %s", schedule_class_to_string(job->schedule.class), class_reasons[job->schedule.class]);
    FOREACH_ARRAY(start, explanation->starts, explanation->n_starts)
        print_field(start == explanation->starts ? "Next" : "", "%s", zone_format(job->zone, *start).text);
    print_timer(explanation);

    if (explanation->changes.n == 0)
        print_field("Clock change", "none in the next two years");
    FOREACH_ARRAY(change, explanation->changes.items, explanation->changes.n) {
        _cleanup_free_ char *what = change_in_words(change), *effect = change_effect_in_words(change, job);

        print_field("Clock change", "%s:", what);
        print_field("", "%s", effect);
    }

    FOREACH_ARRAY(hint, explanation->hints.items, explanation->hints.n) {
        print_field("Hint", "%s [%s]", hint->cause, hint->id);
        print_field("", "%s", hint->fix);
    }
}

static json_t *json_change(const Transition *change, const Job *job) {
    _cleanup_free_ char *what = change_in_words(change), *effect = change_effect_in_words(change, job);
    json_t *object = json_start(job->zone, change->at);

    json_set(object, "seconds", json_integer(change->after - change->before));
    json_set(object, "change", json_text(what));
    json_set(object, "effect", json_text(effect));
    return object;
}

static json_t *json_settings(const UnitEntries *entries) {
    json_t *settings = json_array();

    FOREACH_ARRAY(entry, entries->items, entries->n) {
        if (!entry->value)
            continue;

        json_t *object = json_object();
        json_set(object, "section", json_text(entry->section));
        json_set(object, "key", json_text(entry->key));
        json_set(object, "value", json_text(entry->value));
        json_set(object, "file", json_text(entry->path));
        json_set(object, "line", entry->line > 0 ? json_integer(entry->line) : json_null());
        json_add(settings, object);
    }
    return settings;
}

static json_t *json_explanation(const Explanation *explanation, bool named) {
    json_t *timer = json_array(), *starts = json_array(), *changes = json_array(), *hints = json_array();
    const Job *job = explanation->job;
    json_t *object = json_job(job);

    STRV_FOREACH(line, explanation->timer)
        json_add(timer, json_text(*line));
    FOREACH_ARRAY(start, explanation->starts, explanation->n_starts)
        json_add(starts, json_start(job->zone, *start));
    FOREACH_ARRAY(change, explanation->changes.items, explanation->changes.n)
        json_add(changes, json_change(change, job));
    FOREACH_ARRAY(hint, explanation->hints.items, explanation->hints.n)
        json_add(hints, json_diagnostic(hint));

    if (!named) {
        static const char *const keys[] = {"job", "file", "line", "user"};

        FOREACH_ARRAY(key, keys, ELEMENTSOF(keys))
            json_set(object, *key, json_null());
    }
    json_set(object, "words", json_text(explanation->words));
    json_set(object, "class", json_text(schedule_class_to_string(job->schedule.class)));
    json_set(object, "class_reason", json_text(class_reasons[job->schedule.class]));
    json_set(object, "timer", timer);
    json_set(object, "timer_reason", json_text(explanation->timer_reason));
    json_set(object, "next", starts);
    json_set(object, "clock_changes", changes);
    json_set(object, "settings", json_settings(&explanation->settings));
    json_set(object, "hints", hints);
    return object;
}

static void print_all(const Host *host) {
    _cleanup_(drop_ins_freep) DropIns *drop_ins = drop_ins_load(host->root);
    Stream stream = {};

    FOREACH_ARRAY(job, host->jobs, host->n_jobs) {
        _cleanup_(explanation_done) Explanation explanation = explain(host, *job, drop_ins);

        if (common.json)
            stream_add(&stream, json_explanation(&explanation, /* named= */ true));
        else {
            if (job != host->jobs)
                (void)putchar('\n');
            print_text(&explanation, /* named= */ true);
        }
    }
    if (common.json)
        stream_end(&stream);
    else if (host->n_jobs == 0)
        log_info("There are no jobs.");
}

/* Generous, so that a schedule with a mistake gets that mistake's message. */
static bool is_expression(const char *text) {
    text = skip_separators(text);
    return !*text || strchr("@*", *text) || startswith(text, "CRON_TZ=") || strstr(text, " *") ||
           (strchr(DIGITS "~", *text) && *skip_word(text));
}

static int explain_run(int n_operands, char **operands) {
    _cleanup_(host_freep) Host *host = NULL;
    bool named = subject.file || (n_operands > 0 && !is_expression(operands[0]));
    const Job *job;

    if (n_operands == 0 && !subject.file)
        return usage_error("Give a schedule, a job or --file.");

    int status = subject_host(&subject, &host);
    if (status != EXIT_SUCCESS)
        return status;

    if (subject.file)
        status = input_file(host, subject.file, subject.format);
    else if (named)
        (void)load_readable_crontabs(host); /* the job may well be in a file that could be read */
    else
        status = input_expression(host, operands[0]);
    if (status != EXIT_SUCCESS)
        return status;

    if (n_operands == 0) {
        pager_open();
        status = input_report_errors(host);
        print_all(host);
        return status;
    }

    if (named)
        status = find_job(host->jobs, host->n_jobs, operands[0], &job);
    else
        job = host->jobs[0];
    if (status != EXIT_SUCCESS)
        return status;

    _cleanup_(drop_ins_freep) DropIns *drop_ins = named ? drop_ins_load(host->root) : NULL;
    _cleanup_(explanation_done) Explanation explanation = explain(host, job, drop_ins);
    pager_open();
    if (common.json)
        json_print(json_explanation(&explanation, named));
    else
        print_text(&explanation, named);
    return EXIT_SUCCESS;
}

const Command explain_command = {
    .name = "explain",
    .operands = "(EXPR | JOB | --file FILE [JOB])",
    .summary = "Put a schedule into words, with its timer and the next clock changes",
    .flags = (const Flag[]){SUBJECT_FLAGS(subject), {}},
    .max_operands = 1,
    .reads = true,
    .run = explain_run,
};
