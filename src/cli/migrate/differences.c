/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "cli/migrate/differences.h"
#include "base/strv.h"
#include "base/text.h"

#define DEBIAN_VARIABLE_MAX 998
#define LOOK_AHEAD (366 * SEC_PER_DAY)
/* Around a clock change, no start that is further away than this is touched. */
#define CHANGE_REACH (3 * SEC_PER_HOUR)

/* The schedule's own findings cover CRON_TZ and RANDOM_DELAY. */
static const char *const known_options[] = {
    [CRON_DEBIAN] = "CRON_TZ RANDOM_DELAY",
    [CRON_CRONIE] = "CRON_TZ RANDOM_DELAY",
    [CRON_SYSTEMD] = "CRON_TZ RANDOM_DELAY PERSISTENT BATCH DELAY START_HOURS_RANGE CRON_MAIL_SUCCESS CRON_MAIL_FORMAT",
};

static bool is_nickname(const Job *job) {
    return *job->schedule_text == '@' && schedule_has_calendar(&job->schedule);
}

static void describe_change(const OldHost *old, const ForeignJob *foreign, time_t at, Findings *findings) {
    const char *name = old->cron->name;
    TimeText when = zone_format(foreign->job->zone, at);

    if (foreign_job_mark(foreign, at) == MARK_LOST)
        findings_add(findings, "clock-change", "At a clock change %s loses a run; crontimer makes it at %s.", name,
                     when.text);
    else
        findings_add(findings, "clock-change",
                     "At a clock change %s runs it once too often, at %s; crontimer does not.", name, when.text);
}

static void compare_clock_changes(const OldHost *old, const ForeignJob *foreign, const Zone *zone, Findings *findings) {
    time_t now = old->host->now, at;

    for (Transition change = {.at = now}; zone_next_transition(zone, change.at, now + LOOK_AHEAD, &change);)
        if (foreign_job_next_difference(foreign, change.at - CHANGE_REACH, change.at + CHANGE_REACH, &at))
            describe_change(old, foreign, at, findings);
}

/* Returns false if the old times do not follow from the line's fields. */
static bool compare_with_systemd_cron(const Job *job, Findings *findings) {
    const char *zone = NULL;

    STRV_FOREACH(variable, job->variables)
        zone = startswith(*variable, "TZ=") ?: zone;

    bool moved = !isempty(zone) && !job->options.zone && !streq(zone, zone_name(job->zone)) &&
                 schedule_has_calendar(&job->schedule);

    if (job->schedule.class == SCHEDULE_BOOT)
        findings_add(findings, "times", "systemd-cron waits a minute after the boot; crontimer does not.");
    if (moved)
        findings_add(findings, "times", "systemd-cron goes by TZ; crontimer, like cron, needs CRON_TZ=%s for that.",
                     zone);
    if (strcasecmp(job->schedule_text, "@weekly") == 0)
        findings_add(findings, "times", "systemd-cron runs @weekly on Monday; crontimer, like cron, on Sunday.");
    if (is_nickname(job) && !env_get(job->variables, "PERSISTENT") && strcasecmp(job->schedule_text, "@minutely") != 0)
        findings_add(findings, "catch-up",
                     "systemd-cron makes up for downtime; crontimer needs PERSISTENT=yes for that.");
    return !moved && !(is_nickname(job) && (job->options.boot_delay > 0 || job->options.first_hour > 0));
}

static void compare_times(const OldHost *old, const Job *job, Findings *findings) {
    const char *name = old->cron->name;

    if ((old->cron->kind == CRON_SYSTEMD && !compare_with_systemd_cron(job, findings)) ||
        !schedule_has_calendar(&job->schedule))
        return;

    ForeignJob foreign = foreign_job_from(old->scheduler, job, old->host->zone);
    ForeignStart theirs;
    time_t ours;

    if (job->quirks & old->scheduler->unpredictable & QUIRK_RANGE_TO_SUNDAY)
        findings_add(findings, "times",
                     "Some builds of %s match no day for a range that ends on Sunday, and Fedora's takes it as "
                     "crontimer does. The job is not paused, since it may have been running.",
                     name);
    else if (foreign.reading == READING_UNKNOWN)
        findings_add(findings, "random", "%s draws the random time anew now and then; crontimer keeps to one.", name);
    else if (foreign.remark && foreign_job_next(&foreign, old->host->now, &theirs) &&
             job_next(job, old->host->now, &ours) >= 0)
        findings_add(findings, "times", "%s %s. It would next start the job at %s, and crontimer at %s.", name,
                     foreign.remark, zone_format(old->host->zone, theirs.at).text,
                     zone_format(old->host->zone, ours).text);
    else {
        compare_clock_changes(old, &foreign, job->zone, findings);
        if (foreign.pausing_zone && foreign.pausing_zone != job->zone)
            compare_clock_changes(old, &foreign, foreign.pausing_zone, findings);
    }
}

void option_differences(const char *old_name, const char *known, const Job *job, Findings *findings) {
    static const JobOptions defaults;

    STRV_FOREACH(variable, job->variables) {
        const Option *option = option_find(*variable);
        JobOptions options;

        if (!option || word_in(option->name, known) || isempty(env_get(job->variables, option->name)))
            continue;

        /* Some options, such as CRON_PING, leave no trace here; a common word counts only if it does. */
        memset(&options, 0, sizeof options);
        bool valid = option_apply(option, *variable, &options) >= 0;
        // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): both were zeroed whole.
        if (valid && (!option->common_word || memcmp(&options, &defaults, sizeof options) != 0))
            findings_add(findings, "option", "%s is only a variable to %s, and an option to crontimer.", option->name,
                         old_name);
    }
}

static void compare_variables(const OldHost *old, const Job *before, const Job *job, Findings *findings) {
    const char *name = old->cron->name;
    bool same_dialect = before->source.dialect == job->source.dialect;

    STRV_FOREACH(variable, before->variables) {
        int length = (int)strcspn(*variable, "=");

        if (old->cron->kind == CRON_DEBIAN && strlen(*variable) > DEBIAN_VARIABLE_MAX)
            findings_add(findings, "variable", "%s cuts %.*s short; crontimer passes all of it.", name, length,
                         *variable);
        else if (!same_dialect && job->variables &&
                 !streq_ptr(job->variables[env_find(job->variables, *variable)], *variable))
            findings_add(findings, "variable", "%s and crontimer read the quotes of %.*s in different ways.", name,
                         length, *variable);
    }

    if (same_dialect)
        return;
    if (!env_get(job->variables, "PATH"))
        findings_add(findings, "path", "PATH is %s under %s, and %s under crontimer.",
                     dialect_default_path(before->source.dialect), name, dialect_default_path(job->source.dialect));
    if (strstr(job->command, "$USER") || strstr(job->command, "${USER"))
        findings_add(findings, "variable", "Only cronie's dialect sets USER. LOGNAME is set in both.");
}

void job_differences(const OldHost *old, const Job *before, const Job *job, Findings *findings) {
    const char *name = old->cron->name;

    compare_times(old, job, findings);
    option_differences(name, known_options[old->cron->kind], job, findings);
    compare_variables(old, before, job, findings);

    if (!streq(before->command, job->command))
        findings_add(findings, "command", "The shell gets \"%s\" from %s, and \"%s\" from crontimer.", before->command,
                     name, job->command);
    if (old->cron->kind == CRON_SYSTEMD)
        return;
    if (job->quirks & QUIRK_CRLF)
        findings_add(findings, "command",
                     "%s leaves the carriage return at the end of the line in the command; crontimer drops it.", name);
    if (job->quirks & QUIRK_LEADING_DASH)
        findings_add(findings, "logging", "%s does not log a line with a leading -; crontimer records every run.",
                     name);
}
