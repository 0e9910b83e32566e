/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <stdlib.h>

#include "analysis/timeline.h"
#include "crontab/clock-changes.h"

#define MARGIN SEC_PER_HOUR

static time_t our_next(const Job *job, time_t after) {
    time_t next;

    return schedule_has_slots(&job->schedule) && job_next(job, after, &next) >= 0 ? next : INSTANT_MAX;
}

static Span span_around(const Job *job, const Transition *change, time_t now) {
    time_t reach = abs(change->after - change->before) + MARGIN, before = change->at - reach;

    (void)job_previous(job, before, &before);
    return (Span){MAX(before - 1, now), our_next(job, change->at + reach - 1)};
}

static int compare_spans(const void *a, const void *b) {
    time_t x = ((const Span *)a)->after, y = ((const Span *)b)->after;

    return (x > y) - (x < y);
}

Spans spans_around_changes(const Job *job, const Zone *host_zone, time_t now) {
    const Zone *zones[] = {job->zone, host_zone};
    Spans all = {}, joined = {};

    if (!schedule_has_slots(&job->schedule))
        return joined;

    FOREACH_ARRAY(zone, zones, job->zone == host_zone ? 1 : 2) {
        Changes changes = changes_ahead(*zone, now);

        FOREACH_ARRAY(change, changes.items, changes.n)
            all.items[all.n++] = span_around(job, change, now);
    }
    if (all.n == 0)
        all.items[all.n++] = (Span){now, MAX(now + SEC_PER_DAY, our_next(job, now))};

    qsort(all.items, all.n, sizeof(Span), compare_spans);
    FOREACH_ARRAY(span, all.items, all.n)
        if (joined.n > 0 && span->after <= joined.items[joined.n - 1].until)
            joined.items[joined.n - 1].until = MAX(joined.items[joined.n - 1].until, span->until);
        else
            joined.items[joined.n++] = *span;
    return joined;
}

static ForeignStart their_next(const ForeignJob *foreign, time_t after) {
    ForeignStart start;

    return foreign_job_next(foreign, after, &start) ? start : (ForeignStart){.at = INSTANT_MAX};
}

Timeline timeline_begin(const ForeignJob *foreign_jobs, size_t n_foreign_jobs, Span span) {
    Timeline timeline = {
        .foreign_jobs = foreign_jobs,
        .n_foreign_jobs = n_foreign_jobs,
        .until = MIN(span.until, INSTANT_MAX - 1),
        .ours = our_next(foreign_jobs->job, span.after),
    };

    for (size_t i = 0; i < n_foreign_jobs; i++)
        timeline.theirs[i] = their_next(&foreign_jobs[i], span.after);
    return timeline;
}

bool timeline_next(Timeline *timeline, Row *ret) {
    time_t at = timeline->ours;

    FOREACH_ARRAY(start, timeline->theirs, timeline->n_foreign_jobs)
        at = MIN(at, start->at);
    if (at > timeline->until)
        return false;

    *ret = (Row){.at = at, .ours = timeline->ours == at};
    if (ret->ours)
        timeline->ours = our_next(timeline->foreign_jobs->job, at);

    for (size_t i = 0; i < timeline->n_foreign_jobs; i++) {
        if (timeline->theirs[i].at == at) {
            ret->counts[i] = timeline->theirs[i].count;
            timeline->theirs[i] = their_next(&timeline->foreign_jobs[i], at);
        }
        ret->marks[i] = ret->ours && ret->counts[i] == 1 ? MARK_SAME : foreign_job_mark(&timeline->foreign_jobs[i], at);
    }
    return true;
}
