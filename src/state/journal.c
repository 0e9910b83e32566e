/* SPDX-License-Identifier: LGPL-2.1-or-later */
#define SD_JOURNAL_SUPPRESS_LOCATION

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <systemd/sd-journal.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/text.h"
#include "state/journal.h"
#include "systemd/cron-unit.h"

#define FIELDS_MAX 32
#define RSYSLOG_CONF_MAX (1U << 20)

typedef struct Entry {
    struct iovec fields[FIELDS_MAX];
    size_t n_fields;
    const char *identifier; /* NULL for our own */
} Entry;

_printf_(2, 3) static void add(Entry *entry, const char *format, ...) {
    va_list arguments;

    va_start(arguments, format);
    char *field = xvasprintf(format, arguments);
    va_end(arguments);
    entry->fields[entry->n_fields++] = (struct iovec){.iov_base = field, .iov_len = strlen(field)};
}

static void add_text(Entry *entry, const char *name, const char *text) {
    _cleanup_free_ char *printable = text_printable(text);

    add(entry, "%s=%s", name, printable);
}

static void send_entry(Entry *entry, const char *id, int priority) {
    add(entry, "MESSAGE_ID=%s", id);
    add(entry, "SYSLOG_IDENTIFIER=%s", entry->identifier ?: "crontimer");
    add(entry, "PRIORITY=%i", priority);
    add(entry, "SYSLOG_FACILITY=%i", LOG_FAC(LOG_CRON));
    (void)sd_journal_sendv(entry->fields, (int)entry->n_fields);
    FOREACH_ARRAY(field, entry->fields, entry->n_fields)
        free(field->iov_base);
}

void log_to_journal(int priority, const char *message) {
    (void)sd_journal_send("MESSAGE=%s", message, "PRIORITY=%i", priority, "SYSLOG_FACILITY=%i", LOG_FAC(LOG_CRON),
                          "SYSLOG_IDENTIFIER=crontimer", NULL);
}

void log_to_journal_if_stderr_leads_there(void) {
    const char *stream = getenv("JOURNAL_STREAM");
    struct stat st;

    if (!stream || fstat(STDERR_FILENO, &st) < 0)
        return;

    _cleanup_free_ char *own = xasprintf("%ju:%ju", (uintmax_t)st.st_dev, (uintmax_t)st.st_ino);
    if (streq(stream, own))
        log_set_sink(log_to_journal);
}

static void add_job(Entry *entry, const Job *job) {
    /* For `journalctl -u`, also from a scope, and from a process that is gone before journald looks. */
    add(entry, "OBJECT_SYSTEMD_UNIT=%s.service", job->name);
    add(entry, "CRONTIMER_JOB=%s", job->name);
    add_text(entry, "CRONTIMER_USER", job->user);
    add_text(entry, "CRONTIMER_FILE", job->source.path);
    add(entry, "CRONTIMER_LINE=%u", job->line);
}

static void add_run(Entry *entry, const Job *job, const Run *run) {
    _cleanup_free_ char *id = run_id(job->name, run);

    add_job(entry, job);
    add(entry, "CRONTIMER_RUN_ID=%s", id);
    add(entry, "CRONTIMER_SLOT=%s", format_utc(run->slot).text);
    add(entry, "CRONTIMER_TRIGGER=%s", trigger_to_string(run->trigger));
    if (run->started != 0)
        add(entry, "CRONTIMER_LATENESS_USEC=%" PRIi64, run->lateness);
}

/* A leading "-" asks for no log lines; the record stays, below the usual level. */
static int routine_priority(const Job *job) {
    return job->quirks & QUIRK_LEADING_DASH ? LOG_DEBUG : LOG_INFO;
}

static char *describe_run(const Job *job, const Run *run) {
    if (!trigger_has_slot(run->trigger))
        return xasprintf("%s run of %s", run->trigger == TRIGGER_MANUAL ? "Manual" : "Chained", job->name);
    return xasprintf("%s of %s for %s",
                     run->trigger == TRIGGER_CATCH_UP   ? "Catch-up run"
                     : run->trigger == TRIGGER_REPEAT   ? "Repeat"
                     : run->trigger == TRIGGER_BACKFILL ? "Backfill"
                                                        : "Run",
                     job->name, zone_format(job->zone, run->slot + job->schedule.delay).text);
}

/* Escaped as the crons do it, so that a search for a command finds what it found before. */
static void put_as_cron_logs(Buffer *out, const char *text) {
    for (const unsigned char *p = (const unsigned char *)text; *p; p++)
        if (*p < ' ' || *p == 0x7f)
            buffer_printf(out, "^%c", *p ^ 0x40);
        else if (*p > 0x7f)
            buffer_printf(out, "\\%03o", *p);
        else
            buffer_putc(out, (char)*p);
}

static void add_crons_line(Entry *entry, const Job *job) {
    _cleanup_(buffer_done) Buffer line = {};
    _cleanup_free_ char *text = xasprintf("(%s) CMD (%s)", job->user, job->command);

    put_as_cron_logs(&line, text);
    add(entry, "MESSAGE=%s", line.data);
    /* journalctl -u knows no aliases. */
    add(entry, "OBJECT_SYSTEMD_UNIT=%s", cron_unit_name(job->source.dialect));
    entry->identifier = job->source.dialect == DIALECT_CRONIE ? "CROND" : "CRON";
}

void journal_started(const Job *job, const Run *run) {
    Entry entry = {};

    add_run(&entry, job, run);
    add(&entry, "CRONTIMER_OVERLAPS=%u", run->overlaps);
    if (job->quirks & QUIRK_LEADING_DASH) {
        _cleanup_free_ char *subject = describe_run(job, run);

        add(&entry, "MESSAGE=%s started.", subject);
    } else
        add_crons_line(&entry, job);
    send_entry(&entry, MESSAGE_STARTED, run->overlaps > 0 ? LOG_NOTICE : routine_priority(job));
}

static void add_outcome(Entry *entry, const Run *run) {
    add(entry, "CRONTIMER_RESULT=%s", result_to_string(run->result));
    if (run->result == RESULT_SUCCESS || run->result == RESULT_FAILURE)
        add(entry, "CRONTIMER_EXIT_STATUS=%i", run->status);
    else if (run->result == RESULT_SIGNAL)
        add(entry, "CRONTIMER_SIGNAL=%i", run->status);
}

void journal_finished(const Job *job, const Run *run, const Usage *usage) {
    _cleanup_free_ char *subject = describe_run(job, run), *outcome = run_describe_result(run);
    Entry entry = {};

    add_run(&entry, job, run);
    add_outcome(&entry, run);
    if (usage) {
        add(&entry, "CRONTIMER_DURATION_USEC=%" PRIi64, run->duration);
        add(&entry, "CRONTIMER_CPU_USEC=%" PRIi64, usage->cpu);
        add(&entry, "CRONTIMER_MEMORY_PEAK=%" PRIu64, usage->peak_memory);
        add(&entry, "CRONTIMER_TRIES=%u", usage->tries);
        add(&entry, "MESSAGE=%s %s after %s.", subject, outcome, format_duration(run->duration).text);
    } else
        add(&entry, "MESSAGE=%s %s.", subject, outcome);
    send_entry(&entry, MESSAGE_FINISHED, result_is_failure(run->result) ? LOG_ERR : routine_priority(job));
}

void journal_retry(const Job *job, const Run *run, unsigned try, time_t delay) {
    _cleanup_free_ char *subject = describe_run(job, run), *outcome = run_describe_result(run);
    Entry entry = {};

    add_run(&entry, job, run);
    add_outcome(&entry, run);
    add(&entry, "CRONTIMER_TRIES=%u", try);
    add(&entry, "MESSAGE=%s %s on try %u of %u; trying again in %s.", subject, outcome, try, job->options.retries + 1,
        format_duration(delay * USEC_PER_SEC).text);
    send_entry(&entry, MESSAGE_RETRY, LOG_WARNING);
}

static int skip_priority(const Job *job, Skip reason) {
    if (reason == SKIP_ACCOUNT || reason == SKIP_DEPENDENCY || reason == SKIP_UNCLAIMED)
        return LOG_ERR;
    return skip_is_routine(reason) ? routine_priority(job) : LOG_WARNING;
}

void journal_skipped(const Job *job, const Run *run, time_t last, Skip reason, const char *detail) {
    _cleanup_free_ char *why = text_printable(detail ?: skip_describe(reason));
    Entry entry = {};

    if (reason == SKIP_NOT_DUE) {
        add_job(&entry, job);
        add(&entry, "CRONTIMER_TRIGGER=%s", trigger_to_string(run->trigger));
        add(&entry, "MESSAGE=Nothing started for %s: %s.", job->name, why);
    } else {
        _cleanup_free_ char *subject = describe_run(job, run);

        add_run(&entry, job, run);
        add(&entry, "CRONTIMER_LAST_SLOT=%s", format_utc(last).text);
        add(&entry, "MESSAGE=%s skipped%s%s: %s.", subject, last > run->slot ? ", with those up to " : "",
            last > run->slot ? zone_format(job->zone, last + job->schedule.delay).text : "", why);
    }
    add(&entry, "CRONTIMER_REASON=%s", skip_to_string(reason));
    if (reason == SKIP_ACCOUNT)
        add(&entry, "CRONTIMER_REFUSAL=%s", why);
    send_entry(&entry, MESSAGE_SKIPPED, skip_priority(job, reason));
}

void journal_bad_line(const char *path, unsigned line, const char *message) {
    Entry entry = {};

    add_text(&entry, "CRONTIMER_FILE", path);
    add(&entry, "CRONTIMER_LINE=%u", line);
    add_text(&entry, "MESSAGE", message);
    send_entry(&entry, MESSAGE_BAD_LINE, LOG_ERR);
}

void journal_renamed(const Job *job, const char *old_name) {
    Entry entry = {};

    add_job(&entry, job);
    add(&entry, "CRONTIMER_OLD_JOB=%s", old_name);
    add(&entry, "MESSAGE=%s is now named %s.", old_name, job->name);
    send_entry(&entry, MESSAGE_RENAMED, LOG_NOTICE);
}

void journal_removed(const Job *job, bool file_remains) {
    Entry entry = {};

    add_job(&entry, job);
    add(&entry, "CRONTIMER_REASON=%s", file_remains ? "line" : "file");
    add(&entry, "MESSAGE=%s is no longer scheduled: its %s is gone.", job->name, file_remains ? "line" : "crontab");
    send_entry(&entry, MESSAGE_REMOVED, LOG_NOTICE);
}

void journal_paused(const Job *job, bool paused, const char *by) {
    _cleanup_free_ char *who = text_printable(by);
    Entry entry = {};

    if (job)
        add_job(&entry, job);
    add(&entry, "CRONTIMER_BY=%s", who);
    add(&entry, "MESSAGE=%s %s %s.", who, paused ? "paused" : "resumed", job ? job->name : "all jobs");
    send_entry(&entry, paused ? MESSAGE_PAUSED : MESSAGE_RESUMED, LOG_NOTICE);
}

bool journal_has_one_limit_for_all(void) {
    _cleanup_(buffer_done) Buffer text = {};

    (void)read_file_at(AT_FDCWD, "/etc/rsyslog.conf", RSYSLOG_CONF_MAX, &text);
    for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));)
        if (memmem(line, strcspn(line, "#"), "imjournal", strlen("imjournal")))
            return true;
    return false;
}

void journal_visit(const Job *job, const char *by) {
    _cleanup_free_ char *who = text_printable(by);

    (void)sd_journal_send("MESSAGE=%s asked for a shell in the surroundings of %s.", who, job->name, "PRIORITY=%i",
                          LOG_NOTICE, "SYSLOG_FACILITY=%i", LOG_FAC(LOG_CRON), "SYSLOG_IDENTIFIER=crontimer",
                          "OBJECT_SYSTEMD_UNIT=%s.service", job->name, NULL);
}

void journal_output(const Job *job, const char *id, const char *text, size_t size) {
    Buffer message = {};
    Entry entry = {.identifier = job->name};

    buffer_puts(&message, "MESSAGE=");
    buffer_append(&message, text, size);
    entry.fields[entry.n_fields++] = (struct iovec){.iov_base = message.data, .iov_len = message.size};
    add(&entry, "OBJECT_SYSTEMD_UNIT=%s.service", job->name);
    add(&entry, "CRONTIMER_JOB=%s", job->name);
    add(&entry, "CRONTIMER_RUN_ID=%s", id);
    send_entry(&entry, MESSAGE_OUTPUT, LOG_INFO);
}
