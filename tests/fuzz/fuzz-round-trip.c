/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From a crontab's text, through the unit files and the job store, to the runner's view of each job. */

#include "base/strv.h"
#include "fuzz.h"
#include "state/store.h"
#include "systemd/unit-text.h"

static const char known_keys[] =
    "[Unit] [Service] [Timer] Description Documentation DefaultDependencies IgnoreOnIsolate "
    "StartLimitIntervalSec After Conflicts Wants ExecStart Slice OOMPolicy LogRateLimitIntervalSec StandardOutput "
    "KillMode NotifyAccess AccuracySec OnCalendar OnActiveSec OnUnitActiveSec OnUnitInactiveSec";

/* Each line is one that we meant to write, and no text of the user's is a specifier or joins two lines. */
static void check_unit(char *text, unsigned expected_commands) {
    unsigned commands = 0;

    for (char *line; (line = strsep(&text, "\n"));) {
        _cleanup_free_ char *printable = text_printable(line);

        assert(streq(printable, line) && !endswith(line, "\\"));
        if (!*line || *line == '#')
            continue;

        const char *key = strsep(&line, "=");
        assert(word_in(key, known_keys));
        if (streq(key, "ExecStart"))
            commands++;
        else
            for (const char *p = line; p && (p = strchr(p, '%')); p += 2)
                assert(p[1] == '%');
    }
    assert(commands == expected_commands);
}

static void check_job(const Job *job) {
    _cleanup_(buffer_done) Buffer service = {}, encoded = {};
    _cleanup_(stored_job_freep) StoredJob *stored = NULL;
    _cleanup_(unit_context_done) UnitContext context = {drop_ins_none(), .host_zone = fuzz_zone(), .now = FUZZ_NOW};
    _cleanup_(job_units_done) JobUnits units = job_units_begin(job, &context);

    unit_service_text(job, &service);
    check_unit(service.data, 1);
    if (units.text[UNIT_TIMER].data)
        check_unit(units.text[UNIT_TIMER].data, 0);

    store_encode(job, &(Arming){}, &encoded);
    assert(store_decode(&encoded, fuzz_zone(), &stored) == 0);

    const Job *seen = &stored->job;
    assert(streq(seen->name, job->name) && streq(seen->user, job->user) && streq(seen->command, job->command));
    assert(streq_ptr(seen->input, job->input) && strv_length(seen->variables) == strv_length(job->variables));
    for (size_t i = 0; seen->variables[i]; i++)
        assert(streq(seen->variables[i], job->variables[i]));
    assert(schedule_equal(&seen->schedule, &job->schedule) && seen->zone == job->zone && seen->quirks == job->quirks);

    const JobOptions *a = &seen->options, *b = &job->options;
    assert(a->overlap == b->overlap && a->timeout == b->timeout && a->deadline == b->deadline &&
           a->retries == b->retries && a->persistent == b->persistent && a->mail == b->mail &&
           a->boot_delay == b->boot_delay && memcmp(a->success, b->success, sizeof a->success) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    for (Format format = FORMAT_USER; format <= FORMAT_ANACRON; format++) {
        _cleanup_(crontab_freep) Crontab *crontab = fuzz_parse(data, size, format, /* public= */ format != FORMAT_USER);

        FOREACH_ARRAY(job, crontab->jobs, MIN(crontab->n_jobs, 10))
            check_job(job);
    }
    return 0;
}
