/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "systemd/job-settings.h"
#include "base/alloc.h"
#include "base/text.h"
#include "crontab/settings.h"

JobSettings job_settings_read(const Job *job, const char *name, const DropIns *index) {
    JobSettings settings = {.drop_ins = drop_ins_find(index, name, "service")};
    _cleanup_(buffer_done) Buffer own = {};

    settings_put(job, &own);
    if (own.data)
        unit_entries_parse(&settings.entries, own.data, job->source.path);
    (void)unit_entries_read(&settings.entries, &settings.drop_ins); /* PID 1 reports a file that cannot be read */
    return settings;
}

void job_settings_done(JobSettings *settings) {
    unit_drop_ins_done(&settings->drop_ins);
    unit_entries_done(&settings->entries);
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
