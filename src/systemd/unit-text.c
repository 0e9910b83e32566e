/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "systemd/unit-text.h"
#include "base/alloc.h"
#include "base/text.h"
#include "config.h"

#define TEXT_MAX 256
#define COMMAND_SHOWN_MAX 120

void unit_put_text(Buffer *out, const char *text, size_t max) {
    char printable[TEXT_MAX];
    const char *p = text_printable_into(text, printable, MIN(max, sizeof printable));
    const char *end = p + length_without_trailing_blanks(p, strlen(p));

    /* "%" starts a specifier, and a final backslash joins the next line. */
    for (const char *percent; (percent = memchr(p, '%', (size_t)(end - p))); p = percent + 1) {
        buffer_append(out, p, (size_t)(percent - p));
        buffer_puts(out, "%%");
    }
    buffer_append(out, p, (size_t)(end - p));
    if (end > p && end[-1] == '\\')
        buffer_puts(out, "...");
}

/* No line number and no SourcePath=: with either, an edit would change the units of all other lines. */
static void put_header(Buffer *out, const Job *job) {
    buffer_puts(out, UNIT_HEADER);
    unit_put_text(out, job->source.path, TEXT_MAX);
    buffer_puts(out, "\n[Unit]\nDescription=");
}

/* Without default dependencies, a start does not walk the whole boot's units. The main service carries the order, and
 * the slice stops the job at shutdown. */
#define COMMON_SETTINGS \
    "\nDocumentation=man:crontimer(7)\n" \
    "DefaultDependencies=no\n" \
    "IgnoreOnIsolate=yes\n" \
    "StartLimitIntervalSec=0\n"

void unit_service_text(const Job *job, Buffer *out) {
    put_header(out, job);
    /* PID 1 keeps a running or failed service loaded, so its text should change only with its name. */
    if (job->source.public && !job->label && *job->command)
        unit_put_text(out, job->command, COMMAND_SHOWN_MAX);
    else {
        buffer_puts(out, "Job in ");
        unit_put_text(out, job->source.path, TEXT_MAX);
    }
    buffer_puts(out, COMMON_SETTINGS "After=" MAIN_SERVICE "\n"
                                     "\n[Service]\n"
                                     "ExecStart=" RUNNER_PATH " %N\n"
                                     "Slice=" JOB_SLICE "\n"
                                     "OOMPolicy=continue\n"
                                     "StandardOutput=null\n");
    /* Or a job that logs a lot could cost its run's record. PID 1 does not pass 0 on to journald. */
    buffer_puts(out, "LogRateLimitIntervalSec=1us\n");
}

bool unit_timer_text(const Job *job, const Zone *host_zone, time_t now, Buffer *out) {
    if (job->schedule.class == SCHEDULE_BOOT)
        return false;

    _cleanup_free_ char *schedule = job_schedule_words(job);
    put_header(out, job);
    unit_put_text(out, schedule, TEXT_MAX);
    if (job->options.zone) {
        buffer_putc(out, ' ');
        buffer_puts(out, zone_name(job->options.zone));
    }
    buffer_puts(out, " in ");
    unit_put_text(out, job->source.path, TEXT_MAX);
    buffer_puts(out, COMMON_SETTINGS "Conflicts=shutdown.target\n");
    /* The list of starts may have run out while the timer was stopped. */
    if (plan_renewal(job, now) != 0)
        buffer_puts(out, "Wants=" CHANGED_SERVICE "\n");
    buffer_puts(out, "\n[Timer]\nAccuracySec=1us\n");
    plan_timer(job, host_zone, now, out);
    return true;
}
