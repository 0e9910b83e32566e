/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "query/drop-in-faults.h"
#include "base/alloc.h"
#include "base/fs.h"
#include "base/strv.h"
#include "base/text.h"
#include "crontab/settings.h"
#include "crontab/trust.h"
#include "systemd/timer-drop-ins.h"

#define STRAY "stray-drop-in"
#define DOUBTFUL "doubtful-setting"
#define ERROR NULL

typedef struct Finding {
    const Job *job;
    const char *path;
    unsigned line;
} Finding;

static Finding at(const Job *job, const UnitEntry *entry) {
    return (Finding){job, entry->path, entry->line};
}

void drop_in_review_done(DropInReview *review) {
    map_done(&review->reported);
}

/* `hint` is an id, or ERROR. */
_printf_(5, 6) static void report(DropInReview *review, Finding place, const char *hint, const char *fix,
                                  const char *format, ...) {
    va_list arguments;

    va_start(arguments, format);
    _cleanup_free_ char *cause = xvasprintf(format, arguments);
    va_end(arguments);

    /* A drop-in for a prefix comes up with each of its jobs. */
    _cleanup_free_ char *key = xasprintf("%s:%u:%s", place.path, place.line, cause);
    void **reported = map_slot(&review->reported, key);
    if (*reported)
        return;
    *reported = review;

    Diagnostic fault = {
        .severity = hint ? SEVERITY_HINT : SEVERITY_ERROR,
        .id = hint,
        .path = place.path,
        .line = place.line,
        .field = FIELD_NONE,
        .cause = cause,
        .fix = fix,
    };
    review->report(&fault, place.job, review->data);
}

static bool is_last(const UnitEntries *entries, const UnitEntry *entry) {
    return unit_entries_last(entries, entry->section, entry->key) == entry;
}

static bool is_extension(const UnitEntry *entry) {
    return startswith(entry->key, "X-") || startswith(entry->section, "X-") || streq(entry->section, "Install");
}

/* As by systemctl set-property. */
static bool written_by_systemd(const UnitEntry *entry) {
    return strstr(entry->path, "/system.control/");
}

static bool output_goes_to_journal(const UnitEntries *entries) {
    return unit_entries_last(entries, "Service", "StandardOutput") ||
           unit_entries_last(entries, "Service", "StandardError");
}

static void review_key(DropInReview *review, const Job *job, const UnitEntry *entry) {
    const char *successor = setting_successor(entry->key);
    _cleanup_free_ char *similar = successor ? xstrdup(successor) : setting_similar_key(entry->key);
    _cleanup_free_ char *fix = similar ? xasprintf("Did you mean %s=?", similar) : NULL;

    /* systemd still takes the old names, but drops these in favour of any newer one, which a plain user may set. */
    if (successor && (startswith(entry->key, "BlockIO") || word_in(entry->key, "MemoryLimit CPUShares")))
        report(review, at(job, entry), DOUBTFUL, fix, "%s= is an old name, which systemd may ignore", entry->key);
    else if (!successor)
        report(review, at(job, entry), DOUBTFUL, fix ?: "Look it up in systemd.directives(7).",
               "crontimer knows no such setting; if systemd does not either, it ignores the line");
}

static void review_service_entry(DropInReview *review, const Job *job, const UnitEntries *all, const UnitEntry *entry) {
    const char *obstacle = setting_obstacle(entry->key, entry->value), *section = setting_section(entry->key);
    bool in_section = streq(entry->section, section) ||
                      /* Where they used to be. */
                      (streq(entry->section, "Service") &&
                       word_in(entry->key, "StartLimitBurst StartLimitAction FailureAction RebootArgument"));
    SettingFault fault;

    if (obstacle && in_section) {
        if (is_last(all, entry))
            report(review, at(job, entry), ERROR,
                   entry->type_wide ? "Undo it in a drop-in for cron-.service." : "Remove it.",
                   "a job cannot have this %s=, since %s", entry->key, obstacle);
    } else if (entry->type_wide)
        return;
    else if (streq(entry->section, "Timer"))
        report(review, at(job, entry), ERROR, "Schedules belong in the crontab.", "a service has no [Timer] section");
    else if (!setting_is_known(entry->key))
        review_key(review, job, entry);
    else if (!in_section)
        report(review, at(job, entry), ERROR,
               streq(section, "Unit") ? "Put it below [Unit]." : "Put it below [Service].",
               "%s= is not in its section, so systemd ignores it", entry->key);
    else if (*entry->value && !written_by_systemd(entry) && !setting_check_value(entry->key, entry->value, &fault))
        report(review, at(job, entry), DOUBTFUL, fault.fix, "systemd may ignore this line: %s", fault.cause);
    else if (!output_goes_to_journal(all) &&
             (startswith(entry->key, "Syslog") || word_in(entry->key, "LogExtraFields LogNamespace LogFilterPatterns")))
        report(review, at(job, entry), DOUBTFUL, "Add StandardOutput=journal; the output is then no longer mailed.",
               "%s= does not reach the job's output, which crontimer logs itself", entry->key);
}

static void review_timer_entry(DropInReview *review, const Job *job, const UnitEntries *all, const UnitEntry *entry) {
    const char *alternative = timer_entry_alternative(entry);

    /* On all timers of a host, Persistent= is no request of this job. */
    if (!alternative || !is_last(all, entry) || (entry->type_wide && streq(entry->key, "Persistent")))
        return;
    if (streq(entry->section, "Service"))
        report(review, at(job, entry), ERROR, alternative, "a timer has no [Service] section");
    else
        report(review, at(job, entry), ERROR, alternative,
               "%s= does not work on a job's timer, since the crontab decides when the job runs", entry->key);
}

static void review_unit(DropInReview *review, const Job *job, const char *type) {
    _cleanup_(unit_drop_ins_done) UnitDropIns found = drop_ins_find(review->index, job->name, type);
    _cleanup_(unit_entries_done) UnitEntries entries = {};
    bool service = streq(type, "service");

    if (found.replacement && !found.masked)
        report(review, (Finding){job, found.replacement}, ERROR,
               "Remove it, and make a drop-in with systemctl edit, without --full.",
               "this file hides the unit that crontimer keeps up to date");

    if (service)
        unit_entries_add_settings(&entries, job);
    exit_if_host_failed(unit_entries_read(&entries, &found), job->name); /* one may be for root's eyes only */

    FOREACH_ARRAY(entry, entries.items, entries.n) {
        if (is_extension(entry))
            continue;
        if (entry->value)
            (service ? review_service_entry : review_timer_entry)(review, job, &entries, entry);
        else if (!entry->type_wide)
            report(review, at(job, entry), ERROR, "Write KEY=VALUE.", "the line has no \"=\", so systemd ignores it");
    }
}

void drop_in_review_job(DropInReview *review, const Job *job) {
    char *const *paths = drop_ins_paths(review->index);

    if (!job->settings && (!paths || !*paths) && review->type_wide_seen == review->index)
        return;

    review_unit(review, job, "service");
    if (job->schedule.class != SCHEDULE_BOOT) {
        review_unit(review, job, "timer");
        review->type_wide_seen = review->index;
    }
}

static bool names_a_job(const Host *host, const char *stem, bool timer) {
    const Job *job = map_get(&host->jobs_by_name, stem);

    if (!endswith(stem, "-"))
        return job && !(timer && job->schedule.class == SCHEDULE_BOOT);
    FOREACH_ARRAY(other, host->jobs, host->n_jobs)
        if (startswith((*other)->name, stem))
            return true;
    return streq(stem, "cron-");
}

static void review_file_names(DropInReview *review, const Host *host, const char *directory) {
    _cleanup_free_ char *full = path_below(host->root, directory);
    _cleanup_(strv_freep) char **names = NULL;

    exit_if_host_failed(list_directory(full, &names), full);
    STRV_FOREACH(name, names) {
        _cleanup_free_ char *path = text_join(directory, "/", *name, NULL);

        if (!endswith(*name, ".conf") && !name_is_leftover(*name))
            report(review, (Finding){.path = path}, STRAY, "Rename it if it should apply.",
                   "systemd ignores this file, since its name does not end in .conf");
    }
}

void drop_in_review_strays(DropInReview *review, const Host *host) {
    _cleanup_(map_done) Map present = {};

    STRV_FOREACH(path, drop_ins_paths(review->index))
        *map_slot(&present, path_filename(*path)) = review;

    STRV_FOREACH(path, drop_ins_paths(review->index)) {
        const char *name = path_filename(*path), *suffix = strrchr(name, '.');

        /* A colon marks the copies for an overlapping run. */
        if (!suffix || !word_in(suffix, ".d .wants .requires .upholds") || strpbrk(name, ":@") ||
            !(startswith(*path, "/etc/") || startswith(*path, "/run/")))
            continue;

        /* Other packages have units whose names start like ours. */
        _cleanup_free_ char *unit = xstrndup(name, (size_t)(suffix - name));
        if (map_get(&present, unit) || endswith(unit, ".slice"))
            continue;

        const char *type = endswith(unit, ".service") ?: endswith(unit, ".timer");
        _cleanup_free_ char *stem = type ? xstrndup(unit, (size_t)(type - unit)) : NULL;
        if (!type || !names_a_job(host, stem, streq(type, ".timer")))
            report(review, (Finding){.path = *path}, STRAY,
                   "Name it after a unit that crontimer list shows, as in JOB.service.d, or remove it.",
                   "this applies to no job");
        else if (streq(suffix, ".d"))
            review_file_names(review, host, *path);
    }
}
