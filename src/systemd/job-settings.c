/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "systemd/job-settings.h"
#include "base/alloc.h"
#include "base/text.h"
#include "crontab/settings.h"
#include "systemd/cron-unit.h"

JobSettings job_settings_read_with(const Job *job, const char *name, const DropIns *index, const UnitEntries *cron) {
    JobSettings settings = {.drop_ins = drop_ins_find(index, name, "service")};
    _cleanup_(buffer_done) Buffer own = {};

    buffer_puts(&own, "[Service]\n");
    cron_unit_put(cron, HERITAGE_SANDBOX, job->source.dialect, &own);
    cron_unit_put(cron, HERITAGE_PROCESS, job->source.dialect, &settings.inherited);
    cron_unit_put(cron, HERITAGE_SANDBOX, job->source.dialect, &settings.inherited);
    settings_put(job, &own);
    unit_entries_parse(&settings.entries, own.data, job->source.path);
    (void)unit_entries_read(&settings.entries, &settings.drop_ins); /* PID 1 reports a file that cannot be read */
    return settings;
}

JobSettings job_settings_read(const Job *job, const char *name, const DropIns *index) {
    _cleanup_(unit_entries_done) UnitEntries cron = cron_unit_read_for_run(index, job->source.dialect);

    return job_settings_read_with(job, name, index, &cron);
}

void job_settings_done(JobSettings *settings) {
    unit_drop_ins_done(&settings->drop_ins);
    unit_entries_done(&settings->entries);
    buffer_done(&settings->inherited);
}

static bool is_about_runs(const char *key) {
    return startswith(key, "Condition") || startswith(key, "Restart") || startswith(key, "Standard") ||
           word_in(key,
                   "OnSuccess OnFailure SuccessAction FailureAction ExecCondition ExecStartPost ExecStop ExecStopPost "
                   "RuntimeMaxSec WatchdogSec Conflicts");
}

void job_settings_for_visit(JobSettings *settings) {
    settings->for_visit = true;
    FOREACH_ARRAY(entry, settings->entries.items, settings->entries.n)
        if (is_about_runs(entry->key))
            free(TAKE_PTR(entry->value));
}

const char *job_setting(const JobSettings *settings, const char *key) {
    const char *value = NULL;

    FOREACH_ARRAY(entry, settings->entries.items, settings->entries.n)
        if (!entry->type_wide && entry->value && streq(entry->key, key))
            value = entry->value;
    return isempty(value) ? NULL : value;
}

bool job_settings_have(const JobSettings *settings, const char *keys) {
    FOREACH_ARRAY(entry, settings->entries.items, settings->entries.n)
        if (word_in(entry->key, keys) && job_setting(settings, entry->key))
            return true;
    return false;
}

/* PID 1 acts on dependencies before it looks at a condition, and a runner must hear of a condition that is false. */
static bool acts_on_idle_start(const UnitEntry *entry, bool tells_of_failure) {
    if (streq(entry->section, "Unit"))
        return !word_in(entry->key, "Description Documentation OnSuccess OnFailure");
    /* Those such as StateDirectory= need only the mounts that every host has up, but one of them may have failed. */
    return word_in(entry->key, "WorkingDirectory RootDirectory RootImage LogNamespace Slice Sockets " OTHER_COMMANDS) ||
           (tells_of_failure && endswith(entry->key, "Directory"));
}

bool job_settings_allow_idle_start(const JobSettings *settings) {
    bool tells_of_failure = unit_entries_last(&settings->entries, "Unit", "OnFailure");

    FOREACH_ARRAY(entry, settings->entries.items, settings->entries.n)
        if (acts_on_idle_start(entry, tells_of_failure))
            return false;
    return !settings->drop_ins.replacement && !job_settings_restart(settings);
}
