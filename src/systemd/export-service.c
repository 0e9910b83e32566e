/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/alloc.h"
#include "base/strv.h"
#include "base/text.h"
#include "crontab/command.h"
#include "crontab/names.h"
#include "crontab/settings.h"
#include "crontab/targets.h"
#include "systemd/export.h"
#include "systemd/timer-drop-ins.h"
#include "systemd/unit-text.h"

/* What systemd gives its services on a host that names no locale. */
#define FALLBACK_LOCALE "LANG=C.UTF-8"
/* Needs no quotes or escapes in a unit file. */
#define PLAIN ALPHANUMERICAL "_./:=@+,-"

void pair_done(Pair *pair) {
    buffer_done(&pair->timer);
    buffer_done(&pair->service);
    strv_free(pair->losses);
}

const char *export_name(const Job *job) {
    return job->name + strlen(JOB_NAME_PREFIX);
}

/* Whether systemd takes it as text: valid UTF-8, with no control but the tab. */
static bool is_text(const char *s) {
    _cleanup_free_ char *printable = text_printable(s);

    return strlen(printable) == strlen(s);
}

/* With C escapes and no specifiers. `doubled` holds the other characters that stand for themselves only in pairs. */
static void put_escaped(Buffer *out, const char *text, char quote, const char *doubled) {
    bool as_text = is_text(text);

    for (const char *p = text; *p; p++) {
        unsigned char c = (unsigned char)*p;
        bool trimmed = !quote && c == ' ' && (p == text || !p[1]);

        if (c == '\t')
            buffer_puts(out, "\\t");
        else if (c < ' ' || c == 0x7f || (c >= 0x80 && !as_text) || trimmed)
            buffer_printf(out, "\\x%02x", c);
        else {
            if (*p == quote || c == '\\')
                buffer_putc(out, '\\');
            else if (c == '%' || strchr(doubled, c))
                buffer_putc(out, *p);
            buffer_putc(out, *p);
        }
    }
}

static void put_word(Buffer *out, const char *word, const char *doubled) {
    char quote = strchr(word, '\'') ? '"' : '\'';

    if (*word && in_charset(word, PLAIN)) {
        buffer_puts(out, word);
        return;
    }
    buffer_putc(out, quote);
    put_escaped(out, word, quote, doubled);
    buffer_putc(out, quote);
}

static void put_argument(Buffer *out, const char *argument) {
    put_word(out, argument, "$");
    buffer_putc(out, ' ');
}

static bool fits_environment_setting(const char *assignment) {
    return !strchr(DIGITS, *assignment) && assignment[strspn(assignment, ALPHANUMERICAL "_")] == '=' &&
           is_text(assignment);
}

/* Those that cron would give the job, less the HOME, LOGNAME and USER that systemd gives it too. */
static char **variables_of(const Job *job) {
    char **env = xcalloc(strv_length(job->variables) + 3, sizeof(char *));
    size_t n = 0;

    if (!env_get(job->variables, "SHELL"))
        env[n++] = xstrdup("SHELL=/bin/sh");
    if (!env_get(job->variables, "PATH"))
        env[n++] = xasprintf("PATH=%s", job_default_path(job));
    STRV_FOREACH(variable, job->variables)
        if (!startswith(*variable, "LOGNAME=") && !variable_is_secret(*variable) &&
            !(job->source.dialect == DIALECT_CRONIE && startswith(*variable, "USER=")))
            env[n++] = xstrdup(*variable);
    return env;
}

static bool cron_sets(const Job *job, const char *name) {
    return env_get(job->variables, name) || (streq(name, "USER") && job->source.dialect == DIALECT_CRONIE);
}

/* The others pass on the locale that systemd gave them. */
static bool cron_sets_locale(const Target *target, const Job *job) {
    return cron_sets(job, "LANG") || target->has_locale || job->source.dialect != DIALECT_DEBIAN ||
           job->source.format == FORMAT_ANACRON;
}

static void put_environment(Buffer *out, const Target *target, const Job *job, char *const *env) {
    static const char *const systemds[] = {"USER",
                                           FALLBACK_LOCALE,
                                           "INVOCATION_ID",
                                           "JOURNAL_STREAM",
                                           "SYSTEMD_EXEC_PID",
                                           "MEMORY_PRESSURE_WATCH",
                                           "MEMORY_PRESSURE_WRITE",
                                           "TRIGGER_UNIT",
                                           "TRIGGER_TIMER_REALTIME_USEC",
                                           "TRIGGER_TIMER_MONOTONIC_USEC"};
    size_t line_start = 0;

    STRV_FOREACH(variable, env)
        if (fits_environment_setting(*variable)) {
            buffer_puts(out, "Environment=");
            put_word(out, *variable, "");
            buffer_putc(out, '\n');
        }

    buffer_puts(out, "# cron sets none of these.");
    FOREACH_ARRAY(name, systemds, ELEMENTSOF(systemds)) {
        if (streq(*name, FALLBACK_LOCALE) ? cron_sets_locale(target, job) : cron_sets(job, *name))
            continue;
        if (out->size + strlen(*name) > line_start + 115 || line_start == 0) {
            line_start = out->size;
            buffer_printf(out, "\nUnsetEnvironment=%s", *name);
        } else
            buffer_printf(out, " %s", *name);
    }
    buffer_putc(out, '\n');
}

static void put_command(Buffer *out, const Job *job, char *const *env) {
    const char *shell = env_get(env, "SHELL");
    bool through_env = *shell != '/' || !in_charset(shell, PLAIN);

    /* env(1) takes the names and bytes that systemd refuses. */
    STRV_FOREACH(variable, env)
        through_env = through_env || !fits_environment_setting(*variable);

    buffer_puts(out, through_env ? "ExecStart=/usr/bin/env -- " : "ExecStart=");
    STRV_FOREACH(variable, env)
        if (!fits_environment_setting(*variable))
            put_argument(out, *variable);
    put_argument(out, shell);
    buffer_puts(out, "-c ");
    put_word(out, job->command, "$");
    buffer_putc(out, '\n');
}

static void put_input(Buffer *out, const char *input) {
    _cleanup_free_ char *copy = xstrdup(input);
    char *rest = copy;

    buffer_puts(out, "StandardInput=data\n");
    while (strchr(rest, '\n')) {
        const char *line = strsep(&rest, "\n");

        /* Each text gets a newline, and an empty one would drop all before it. */
        buffer_puts(out, *line ? "StandardInputText=" : "# An empty line:\nStandardInputData=Cg==");
        put_escaped(out, line, /* quote= */ '\0', "");
        buffer_putc(out, '\n');
    }
    /* cron ends the last line unless it holds nothing but backslashes. */
    for (; *rest; rest++)
        buffer_puts(out, "# A backslash:\nStandardInputData=XA==\n");
}

static void put_directory(Pair *pair, const Job *job) {
    const char *home = job->source.format == FORMAT_ANACRON ? "/" : env_get(job->variables, "HOME");
    Buffer *out = &pair->service;

    /* This setting knows no quotes or escapes. */
    if (home &&
        (*home != '/' || !is_text(home) || strpbrk(home, "\\\t") || endswith(home, " ") || strstr(home, ".."))) {
        pair_loses(pair, "HOME cannot be a working directory, so the job starts in the user's own home.");
        home = NULL;
    }

    /* Debian's cron runs the job even if it cannot go there. */
    buffer_puts(out, job->source.dialect == DIALECT_DEBIAN ? "WorkingDirectory=-" : "WorkingDirectory=");
    put_escaped(out, home ?: "~", /* quote= */ '\0', "");
    buffer_putc(out, '\n');
}

static void put_options(Pair *pair, const Job *job, const char *time_limit, bool has_settings) {
    const JobOptions *options = &job->options;
    Buffer *out = &pair->service;

    for (int code = 1; code < 256; code++)
        if (options_count_as_success(options, code))
            buffer_printf(out, "SuccessExitStatus=%i\n", code);
    if (options->batch)
        buffer_puts(out, "CPUSchedulingPolicy=idle\nIOSchedulingClass=idle\n");

    buffer_puts(out, "# As under cron:\nIgnoreSIGPIPE=no\nOOMPolicy=continue\n");
    if (options->timeout == 0 && !has_settings)
        buffer_puts(out, "KillMode=process\n");
    else if (options->timeout == 0)
        pair_loses(pair, "So that the settings hold for all of a run, what it leaves in the background ends with it.");
    else {
        buffer_printf(out, "# CRON_TIMEOUT:\n%s=%s\n", time_limit,
                      format_duration(options->timeout * USEC_PER_SEC).text);
        pair_loses(pair,
                   "So that CRON_TIMEOUT can end all of a run, what a run leaves in the background ends with it.");
    }
}

static void put_entry(Buffer *out, const UnitEntry *entry, const UnitEntry *previous) {
    if (!previous || !streq(previous->path, entry->path)) {
        buffer_puts(out, "\n# From ");
        unit_put_text(out, entry->path, 250);
        buffer_putc(out, '\n');
    }
    if (!previous || !streq(previous->path, entry->path) || !streq(previous->section, entry->section))
        buffer_printf(out, "[%s]\n", entry->section);
    buffer_printf(out, "%s=%s\n", entry->key, entry->value);
}

static void put_settings(Pair *pair, const Target *target, const UnitEntries *settings) {
    const UnitEntry *previous = NULL;

    FOREACH_ARRAY(entry, settings->items, settings->n) {
        if (!entry->value || !*entry->section)
            continue;
        if (setting_obstacle(entry->key, entry->value)) {
            pair_loses(pair, "%s= is left out, since a job cannot have it.", entry->key);
            continue;
        }
        if (streq(entry->section, "Unit") && setting_is_known(entry->key) && strstr(entry->value, JOB_NAME_PREFIX))
            pair_loses(pair, "%s= names a unit of crontimer's; change it if you export that job too.", entry->key);
        put_entry(&pair->service, entry, previous);
        previous = entry;
    }
    if (previous && target->user_manager)
        pair_loses(pair, "A user's systemd ignores or refuses settings that need root, as most sandboxes do.");
}

void export_timer_drop_ins(const UnitEntries *entries, Pair *pair) {
    const UnitEntry *previous = NULL;

    FOREACH_ARRAY(entry, entries->items, entries->n) {
        if (!entry->value || !*entry->section)
            continue;
        if (timer_entry_alternative(entry))
            pair_loses(pair, "A drop-in for the timer is left out in part, since it does not work on a job's timer.");
        else {
            put_entry(&pair->timer, entry, previous);
            previous = entry;
        }
    }
}

static void list_losses(Pair *pair, const Target *target, const Job *job) {
    const JobOptions *options = &job->options;
    const char *recipient = env_get(job->variables, "MAILTO");

    if (!streq_ptr(recipient, "") && !options->no_mail)
        pair_loses(pair, "No mail is sent: the output goes to the journal alone.");
    if (options->overlap != OVERLAP_WAIT && job->schedule.class != SCHEDULE_BOOT &&
        job->schedule.class != SCHEDULE_AFTER_RUN)
        pair_loses(pair, "A start that is due during a run waits for its end, as with CRON_OVERLAP=wait.");
    if (options->lock)
        pair_loses(pair, "CRON_LOCK is left out. Put flock(1) before the command.");
    if (options->persistent_all)
        pair_loses(pair, "After downtime one run is made up, as with PERSISTENT=yes.");
    if (options->retries > 0)
        pair_loses(pair, "CRON_RETRIES has no effect: a failed run is not tried again.");
    if (options->deadline > 0)
        pair_loses(pair, "CRON_DEADLINE has no effect: a start may be late by any amount.");
    if (options->fleet)
        pair_loses(pair, "CRON_FLEET has no effect, and is left out: every host that gets the pair runs every slot.");
    if (!isempty(env_get(job->variables, "CRON_PING")))
        pair_loses(pair, "CRON_PING has no effect: no check-in is sent. Its URL and any key are left out.");
    if (options->has_targets)
        pair_loses(pair, "CRON_NOTIFY has no effect: no notice is sent. Its URLs are left out.");
    if (options->random_delay > 0 || (job->quirks & QUIRK_RANDOM))
        pair_loses(pair, "The random time is written out, so it is the same on every host that gets the pair.");
    if (command_guard_length(job->command) > 0)
        pair_loses(pair, "When the command stops at its leading test, the service counts as failed.");
    if (strstr(job->command, "CRONTIMER_"))
        pair_loses(pair, "The command names a CRONTIMER_ variable, and those are not set.");
    if (!job->source.public && !target->user_manager)
        pair_loses(pair, "The crontab is private, but systemctl show tells anyone the command, input and variables.");
    pair_loses(pair, target->user_manager
                         ? "The job has the user manager's variables too, and runs only while that does."
                         : "There is no PAM session, so limits.conf, access.conf and /etc/environment do not apply.");
}

bool export_service(const Target *target, const Job *job, const UnitEntries *settings, Pair *pair) {
    const char *user = job->user;
    const UnitEntry *dynamic = unit_entries_last(settings, "Service", "DynamicUser");
    /* Often a daemon, and a oneshot that is still starting would keep the boot from finishing. A oneshot also
     * ignores RuntimeMaxSec=. */
    bool lasting = job->schedule.class == SCHEDULE_BOOT || settings->n > 0;
    _cleanup_(strv_freep) char **env = variables_of(job);
    _cleanup_free_ char *origin = xasprintf("%s, line %u", job->source.path, job->line);
    Buffer *out = &pair->service;

    /* systemd would take a number for a UID. */
    if (in_charset(user, DIGITS ".") || *user == '-' || !in_charset(user, ALPHANUMERICAL "_.@$-"))
        return false;

    buffer_puts(out, "# From ");
    unit_put_text(out, origin, 250);
    buffer_puts(out, "\n[Unit]\nDescription=");
    unit_put_text(out, job->label ?: job->source.public && *job->command ? job->command : export_name(job), 80);
    buffer_putc(out, '\n');
    if (!target->user_manager)
        buffer_puts(out, "After=remote-fs.target nss-user-lookup.target\n");
    else if (job->source.format == FORMAT_SYSTEM || (job->source.format == FORMAT_USER && target->owner_given)) {
        buffer_printf(out, "ConditionUser=%s\n", user);
        pair_loses(pair, "It runs only if %s is the one who installs it.", user);
    }
    if (job->schedule.period > 0 && job->schedule.period < 10)
        buffer_puts(out, "StartLimitIntervalSec=0\n");

    buffer_printf(out, "\n[Service]\nType=%s\n", lasting ? "exec" : "oneshot");
    /* systemd makes no dynamic user where User= names one that exists. */
    if (!target->user_manager && !(dynamic && parse_boolean(dynamic->value) > 0))
        buffer_printf(out, "User=%s\n", user);
    put_directory(pair, job);
    if (export_counts_days(&job->schedule))
        buffer_printf(out,
                      "# Once in %1$i days:\nExecCondition=/bin/sh -c 'PATH=/usr/bin:/bin; mkdir -p \"%%S\" && "
                      "test -z \"$$(find \"%%S/%%N.stamp\" -newermt \"%2$i days ago 00:00\" 2>/dev/null)\" && "
                      "touch \"%%S/%%N.stamp\"'\n",
                      job->schedule.period_days, job->schedule.period_days - 1);
    put_command(out, job, env);
    if (job->input)
        put_input(out, job->input);
    put_environment(out, target, job, env);
    put_options(pair, job, lasting ? "RuntimeMaxSec" : "TimeoutStartSec", settings->n > 0);
    put_settings(pair, target, settings);
    list_losses(pair, target, job);
    return true;
}
