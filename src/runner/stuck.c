/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "runner/stuck.h"
#include "base/alloc.h"
#include "state/notice.h"
#include "state/outcome.h"

#define REMINDER (SEC_PER_DAY * USEC_PER_SEC)

static int on_overdue(sd_event_source *source, uint64_t due, void *userdata) {
    Supervisor *s = userdata;
    LedgerFile *file = &s->firing->file;
    Run run = s->run;
    _cleanup_free_ char *how = xasprintf("has been going for %s", format_duration(monotonic_now() - s->began).text);

    (void)due;
    run.result = RESULT_NONE; /* and not that of an earlier try */
    if (notice_has_audience(s->job)) {
        ledger_file_begin(file);
        /* If later runs have succeeded since, this one is probably a daemon. */
        if (file->ledger.trouble.since != 0 || !s->told_stuck)
            record_stuck(file, s->job, &run, how);
        ledger_file_commit(file, SAVE_NOW);
        s->told_stuck = true;
    }

    (void)sd_event_source_set_time(source, (uint64_t)monotonic_after(REMINDER));
    return sd_event_source_set_enabled(source, SD_EVENT_ONESHOT);
}

sd_event_source *stuck_watch(Supervisor *s) {
    usec_t limit = stuck_after(s->job, s->firing->file.ledger.usual_duration);
    sd_event_source *timer = NULL;

    if (limit != 0)
        supervisor_call_later(s, &timer, limit, on_overdue, s);
    return timer;
}
