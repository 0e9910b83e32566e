/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "cli/migrate/compare.h"
#include "analysis/simple-command.h"
#include "base/alloc.h"
#include "base/fs.h"
#include "base/text.h"
#include "cli/migrate/differences.h"
#include "cli/migrate/settings.h"
#include "crontab/periodic.h"
#include "crontab/slug.h"

typedef struct Comparer {
    Comparison *result;
    const OldHost *old;
    const char *name; /* the old cron's */
    /* By "path:line", and by the path alone for what concerns a whole file. */
    Map old_jobs, old_errors, jobs, errors;
    /* By the directory that they hand to run-parts. */
    Map old_directory_jobs, anacron_directory_jobs;
} Comparer;

static void comparer_done(Comparer *comparer) {
    Map *maps[] = {&comparer->old_jobs, &comparer->old_errors,         &comparer->jobs,
                   &comparer->errors,   &comparer->old_directory_jobs, &comparer->anacron_directory_jobs};

    FOREACH_ARRAY(map, maps, ELEMENTSOF(maps))
        map_done(*map);
}

static void **at_line(Map *map, const char *path, unsigned line) {
    _cleanup_free_ char *key = xasprintf("%s:%u", path, line);

    return map_slot(map, key);
}

/* Jobs that run no directory share the key "". */
static void **at_directory(Map *map, const Job *job) {
    _cleanup_free_ char *directory = streq(job->user, "root") ? slug_run_parts_directory(job->command) : NULL;

    return map_slot(map, directory ?: "");
}

static const Job *job_of_same_directory(Map *map, const Job *job) {
    void **slot = at_directory(map, job);

    return slot == map_slot(map, "") ? NULL : *slot;
}

static void index_crontab(const Crontab *crontab, Map *jobs, Map *errors, Map *directories, Format directory_format) {
    FOREACH_ARRAY(job, crontab->jobs, crontab->n_jobs) {
        *at_line(jobs, crontab->source.path, job->line) = job;
        if (crontab->source.format == directory_format)
            *at_directory(directories, job) = job;
    }
    FOREACH_ARRAY(error, crontab->diagnostics, crontab->n_diagnostics)
        if (error->severity == SEVERITY_ERROR || error->line == 0)
            *at_line(errors, crontab->source.path, error->line) = error;
}

static Entry entry_of_job(const Job *job) {
    return (Entry){.job = job, .path = job->source.path, .line = job->line, .text = job->text};
}

static void add_entry(Comparer *comparer, Entry entry) {
    if (entry.fate == FATE_SAME && entry.findings.n > 0)
        entry.fate = FATE_DIFFERS;
    comparer->result->counts[entry.fate]++;
    ARRAY_APPEND(comparer->result->entries, comparer->result->n_entries, entry);
}

static void compare_anacron_job(Comparer *comparer, Entry *entry) {
    const Cron *cron = comparer->old->cron;

    if (comparer->result->predecessor.anacron) {
        option_differences("anacron",
                           comparer->old->host->dialect == DIALECT_CRONIE
                               ? "RANDOM_DELAY START_HOURS_RANGE PREFERRED_HOUR NO_MAIL_OUTPUT"
                               : "",
                           entry->job, &entry->findings);
        return;
    }

    entry->stand_in = job_of_same_directory(&comparer->old_directory_jobs, entry->job);
    entry->needs_stamp = entry->stand_in || cron->kind == CRON_SYSTEMD;
    if (entry->stand_in)
        findings_add(&entry->findings, "times", "It takes the place of %s:%u. Remove %s to keep that line's times.",
                     entry->stand_in->source.path, entry->stand_in->line, ANACRONTAB);
    else if (cron->kind == CRON_SYSTEMD)
        findings_add(&entry->findings, "times",
                     "systemd-cron runs it on fixed dates; crontimer, like anacron, a period after its last run.");
    else {
        entry->fate = FATE_STARTS;
        findings_add(&entry->findings, "ignored-file", "Nothing reads %s, since anacron is not installed.", ANACRONTAB);
    }
}

static void compare_crontab_job(Comparer *comparer, Entry *entry) {
    const OldFile *file = map_get(&comparer->old->files_by_path, entry->path);
    const Job *before = *at_line(&comparer->old_jobs, entry->path, entry->line);
    const Diagnostic *error = *at_line(&comparer->old_errors, entry->path, entry->line);
    _cleanup_free_ char *refusal = before ? old_job_refusal(comparer->old, before) : NULL;

    if (file && file->ignored)
        findings_add(&entry->findings, "ignored-file", "%s ignores the whole file: %s.", comparer->name, file->ignored);
    else if (refusal)
        findings_add(&entry->findings, "ignored-line", "%s", refusal);
    else if (error)
        findings_add(&entry->findings, "ignored-line", "%s refuses this line: %s.", comparer->name, error->cause);
    else {
        job_differences(comparer->old, before ?: entry->job, entry->job, &entry->findings);
        return;
    }
    entry->fate = FATE_STARTS;
}

static bool runs_own_anacrontab(const Job *job) {
    _cleanup_(shell_line_done) ShellLine line = shell_split(job->command);

    for (Simple simple = {}; simple_next(&line, &simple);)
        if (streq(path_filename(simple.program->word), "anacron"))
            FOREACH_ARRAY(token, simple.program, simple.n_tokens)
                if (*token->word == '-' && strchr(token->word, 't'))
                    return true;
    return false;
}

static void compare_job(Comparer *comparer, const Job *job) {
    Entry entry = entry_of_job(job);

    if (job->source.format == FORMAT_ANACRON)
        compare_anacron_job(comparer, &entry);
    else if (!streq(entry.path, PERIODIC_SOURCE))
        compare_crontab_job(comparer, &entry);
    else if (comparer->old->cron->kind == CRON_SYSTEMD)
        findings_add(&entry.findings, "times", "systemd-cron runs this directory at a time of its own.");
    else {
        entry.fate = FATE_STARTS;
        findings_add(&entry.findings, "unused-directory", "The directory holds scripts, but no crontab runs it.");
    }

    const Predecessor *old = &comparer->result->predecessor;
    if (entry.fate != FATE_STARTS && old->anacron && !old->keeps_anacron && runs_own_anacrontab(job)) {
        entry.fate = FATE_STOPS;
        findings_add(&entry.findings, "anacron",
                     "It needs anacron, which goes with %s. Move the jobs of that table into the crontab, below "
                     "PERSISTENT=yes.",
                     comparer->name);
    }
    add_entry(comparer, entry);
}

static void compare_lost_job(Comparer *comparer, const Job *before) {
    _cleanup_free_ char *refusal = old_job_refusal(comparer->old, before);
    Entry entry = entry_of_job(before);

    if (refusal || *at_line(&comparer->jobs, entry.path, entry.line))
        return;

    const Diagnostic *error = *at_line(&comparer->errors, entry.path, entry.line);
    const Job *heir = job_of_same_directory(&comparer->anacron_directory_jobs, before);

    entry.job = NULL;
    error = error ?: *at_line(&comparer->errors, entry.path, 0);
    if (!error && heir) {
        /* Such a line usually stands back for anacron. Where there was none, the heir's entry tells. */
        if (!comparer->result->predecessor.anacron || strstr(before->command, "anacron"))
            return;
        findings_add(&entry.findings, "doubled-directory",
                     "%s:%u runs this directory too; crontimer runs it only from there.", ANACRONTAB, heir->line);
    } else {
        entry.fate = FATE_STOPS;
        findings_add(&entry.findings, "refused", "%s runs it, but for crontimer %s. %s", comparer->name,
                     error ? error->cause : "the file is ignored, since it is named like a backup",
                     error ? error->fix : "Rename it if its jobs should run.");
    }
    add_entry(comparer, entry);
}

/* Errors of ours in lines that the old cron may take, though they are no job in its dialect either. */
static void compare_error(Comparer *comparer, const Diagnostic *error, Format format) {
    const OldFile *file = map_get(&comparer->old->files_by_path, error->path);
    bool was_read =
        format == FORMAT_ANACRON ? comparer->result->predecessor.anacron : file && file->crontab && !file->ignored;

    if (error->severity != SEVERITY_ERROR || !was_read || *at_line(&comparer->old_jobs, error->path, error->line) ||
        (error->line == 0 && file && file->crontab->n_jobs > 0))
        return;

    bool syntax = error_is_syntax(error, comparer->old);
    bool setting = error->field == FIELD_VARIABLE && !syntax;
    bool wider_grammar = comparer->old->cron->kind == CRON_SYSTEMD && syntax && error->field < N_FIELDS;
    if (!setting && !wider_grammar && error->field != FIELD_NONE)
        return;

    Entry entry = {.path = error->path, .line = error->line, .text = error->text};
    if (!setting || startswith(skip_blanks(error->text), "CRON_TZ"))
        entry.fate = FATE_STOPS;
    findings_add(&entry.findings, "refused", "%s may take this, but crontimer reports: %s. %s", comparer->name,
                 error->cause, error->fix);
    add_entry(comparer, entry);
}

static int by_place(const void *a, const void *b) {
    const Entry *x = a, *y = b;

    return strcmp(x->path, y->path) ?: (x->line > y->line) - (x->line < y->line);
}

static void compare_lines(Comparison *result) {
    const OldHost *old = &result->old;
    const Host *host = result->host;
    _cleanup_(comparer_done) Comparer comparer = {.result = result, .old = old, .name = old->cron->name};

    FOREACH_ARRAY(crontab, host->crontabs, host->n_crontabs)
        index_crontab(*crontab, &comparer.jobs, &comparer.errors, &comparer.anacron_directory_jobs, FORMAT_ANACRON);
    FOREACH_ARRAY(file, old->files, old->n_files)
        if ((*file)->crontab && !(*file)->ignored)
            index_crontab((*file)->crontab, &comparer.old_jobs, &comparer.old_errors, &comparer.old_directory_jobs,
                          FORMAT_SYSTEM);

    FOREACH_ARRAY(job, host->jobs, host->n_jobs)
        compare_job(&comparer, *job);
    FOREACH_ARRAY(file, old->files, old->n_files)
        if ((*file)->crontab && !(*file)->ignored)
            FOREACH_ARRAY(job, (*file)->crontab->jobs, (*file)->crontab->n_jobs)
                compare_lost_job(&comparer, job);
    FOREACH_ARRAY(crontab, host->crontabs, host->n_crontabs)
        FOREACH_ARRAY(error, (*crontab)->diagnostics, (*crontab)->n_diagnostics)
            compare_error(&comparer, error, (*crontab)->source.format);

    if (result->entries)
        qsort(result->entries, result->n_entries, sizeof(Entry), by_place);
}

Comparison *compare_host(const char *root, Dialect dialect, const Predecessor *predecessor) {
    Host *host = host_new(root, dialect, time_now());
    Comparison *result = xcalloc(1, sizeof(Comparison));

    host->replace_anacron = !predecessor->keeps_anacron;
    bool incomplete = host_load(host) < 0;
    *result = (Comparison){*predecessor, host, old_host_load(predecessor->cron, host), incomplete};
    compare_lines(result);
    settings_compare(host->root, predecessor, host->dialect, &result->settings);
    return result;
}

void comparison_free(Comparison *comparison) {
    FOREACH_ARRAY(entry, comparison->entries, comparison->n_entries)
        findings_done(&entry->findings);
    free(comparison->entries);
    findings_done(&comparison->settings);
    old_host_done(&comparison->old);
    host_free(comparison->host);
    free(comparison);
}
