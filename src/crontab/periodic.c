/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "crontab/periodic.h"
#include "base/alloc.h"
#include "base/fs.h"
#include "base/map.h"
#include "base/text.h"
#include "crontab/slug.h"

const PeriodicDirectory periodic_directories[] = {
    {"/etc/cron.hourly", "17 * * * *"},  {"/etc/cron.daily", "25 6 * * *"},  {"/etc/cron.weekly", "47 6 * * 7"},
    {"/etc/cron.monthly", "52 6 1 * *"}, {"/etc/cron.yearly", "57 6 1 1 *"},
};

static char *directory_of(const Job *job) {
    return strstr(job->command, "run-parts") ? slug_run_parts_directory(job->command) : NULL;
}

static bool is_stock_directory(const char *directory) {
    return word_in(directory, "/etc/cron.daily /etc/cron.weekly /etc/cron.monthly /etc/cron.yearly");
}

/* Any other line ran beside anacron's job before, perhaps far more often, and must go on. */
static bool doubles_anacrontab(const Job *job, const Crontab *anacrontab, const Map *directories) {
    _cleanup_free_ char *directory = directory_of(job);
    const char *guard = strstr(job->command, "/usr/sbin/anacron");

    if (!streq(job->user, "root"))
        return false;
    if (directory)
        return map_get(directories, directory) && (guard || is_stock_directory(directory));

    const char *rest = guard ? strpbrk(guard, "|&") : NULL;
    if (rest)
        FOREACH_ARRAY(other, anacrontab->jobs, anacrontab->n_jobs)
            if (streq(rest + strspn(rest, "|&" BLANKS), other->command))
                return true;
    return false;
}

/* The directory as a whole: neither one script in it, nor another whose name starts alike. */
static bool names_directory(const char *line, const char *name) {
    for (const char *p = line; (p = strstr(p, name));) {
        p += strlen(name);
        if (strspn(p + (*p == '/'), ALPHANUMERICAL "._-") == 0)
            return true;
    }
    return false;
}

typedef bool LineTest(const char *line, const char *name);

static bool some_line(const Crontab *crontab, LineTest *test, const char *name) {
    _cleanup_free_ char *text = xstrdup(crontab->text);
    char *state = NULL;

    for (const char *line = strtok_r(text, "\r\n", &state); line; line = strtok_r(NULL, "\r\n", &state))
        if (test(line, name))
            return true;
    return false;
}

static bool line_runs(const char *line, const char *directory) {
    return *skip_blanks(line) != '#' && strstr(line, "run-parts") && names_directory(line, directory);
}

/* A line that is refused counts too, or another would run its directory without its settings. */
static void add_stock_directories(const Crontab *anacrontab, Map *directories) {
    FOREACH_ARRAY(entry, periodic_directories, ELEMENTSOF(periodic_directories))
        if (some_line(anacrontab, line_runs, entry->path))
            *map_slot(directories, entry->path) = directories;
}

void periodic_drop_doubles(Crontab *const *crontabs, size_t n) {
    _cleanup_(map_done) Map directories = {};
    const Crontab *anacrontab = NULL;

    FOREACH_ARRAY(crontab, crontabs, n)
        if ((*crontab)->source.format == FORMAT_ANACRON)
            anacrontab = *crontab;
    if (!anacrontab)
        return;

    FOREACH_ARRAY(job, anacrontab->jobs, anacrontab->n_jobs) {
        _cleanup_free_ char *directory = directory_of(job);

        if (directory)
            *map_slot(&directories, directory) = job;
    }
    FOREACH_ARRAY(diagnostic, anacrontab->diagnostics, anacrontab->text ? anacrontab->n_diagnostics : 0)
        if (diagnostic->severity == SEVERITY_ERROR) {
            add_stock_directories(anacrontab, &directories);
            break;
        }

    FOREACH_ARRAY(crontab, crontabs, n) {
        size_t kept = 0;

        if ((*crontab)->source.format != FORMAT_SYSTEM)
            continue;
        FOREACH_ARRAY(job, (*crontab)->jobs, (*crontab)->n_jobs)
            if (!doubles_anacrontab(job, anacrontab, &directories))
                (*crontab)->jobs[kept++] = *job;
        (*crontab)->n_jobs = kept;
    }
}

static bool line_mentions(const char *line, const char *name) {
    bool comment = *skip_blanks(line) == '#';

    /* run-crons, of SUSE and Gentoo, runs all the directories. */
    return strstr(line, "run-crons") || (names_directory(line, name) && (!comment || strstr(line, "run-parts")));
}

static bool crontab_mentions(const Crontab *crontab, const char *name) {
    /* A refused file may well be the one. */
    if (!crontab->text)
        return streq(crontab->source.path, "/etc/crontab");
    if (crontab->source.format == FORMAT_USER && !streq(path_filename(crontab->source.path), "root"))
        return false;
    return (strstr(crontab->text, name) || strstr(crontab->text, "run-crons")) &&
           some_line(crontab, line_mentions, name);
}

static bool is_mentioned(Crontab *const *crontabs, size_t n, const char *directory) {
    FOREACH_ARRAY(crontab, crontabs, n)
        if (crontab_mentions(*crontab, path_filename(directory)))
            return true;
    return false;
}

Crontab *periodic_cover_rest(Crontab *const *crontabs, size_t n, const bool *holds_scripts,
                             const ParseContext *context) {
    _cleanup_(buffer_done) Buffer text = {};

    FOREACH_ARRAY(entry, periodic_directories, ELEMENTSOF(periodic_directories)) {
        if (!holds_scripts[entry - periodic_directories] || is_mentioned(crontabs, n, entry->path))
            continue;
        if (text.size == 0)
            buffer_puts(&text, "PERSISTENT=yes\nPATH=" ADMIN_PATH "\n");
        buffer_printf(&text, "# name: %s\n%s root cd / && run-parts %s%s\n", strchr(entry->path, '.') + 1,
                      entry->schedule, context->source.dialect == DIALECT_DEBIAN ? "--report " : "", entry->path);
    }
    return text.size > 0 ? crontab_parse(text.data, text.size, context) : NULL;
}
