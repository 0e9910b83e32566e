/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A problem is put down in the oldest notice for a target, and the later ones wait behind that. */

#include "query/diagnose-notices.h"
#include "base/strv.h"
#include "base/text.h"
#include "query/host-targets.h"
#include "state/notice-queue.h"

/* By then a notice has had five tries, and the longest queue of one user has been sent. */
#define PATIENCE (5 * SEC_PER_MINUTE * USEC_PER_SEC)
#define TEST_ADVICE "They are kept for a week, and tried again. To try the targets now: crontimer notify --test JOB"

static const Job *job_named(const Overview *overview, const char *name) {
    FOREACH_ARRAY(standing, overview->standings, overview->n_standings)
        if (streq(standing->job->name, name))
            return standing->job;
    return NULL;
}

static void report(Diagnosis *diagnosis, const Overview *overview, const Notice *notice, NoticeText problem,
                   Map *seen) {
    const Job *job = job_named(overview, notice->texts[NOTICE_JOB]);
    void **slot = map_slot(seen, problem == NOTICE_PROBLEM ? notice->texts[NOTICE_JOB] : notice->texts[problem]);

    if (*slot || !*notice->texts[problem])
        return;
    *slot = seen;
    diagnosis_add(diagnosis, KIND_UNDELIVERED, job && problem == NOTICE_PROBLEM ? place_of(job) : (Place){},
                  TEST_ADVICE, "Notices since %s have not reached %s.",
                  zone_format(overview->zone, notice->time / USEC_PER_SEC).text, notice->texts[problem]);
}

void diagnose_notices(Diagnosis *diagnosis, const Overview *overview, const Viewer *viewer) {
    bool sees_host = viewer->uid == 0 && !viewer->name && !overview->one_job, explained = false;
    _cleanup_(host_targets_done) HostTargets host = sees_host ? host_targets_load(viewer->root) : (HostTargets){};
    _cleanup_(strv_freep) char **names = NULL;
    _cleanup_(map_done) Map seen = {};
    unsigned n_overdue = 0;

    if (host.problem)
        diagnosis_add(diagnosis, KIND_UNDELIVERED, (Place){}, "Notices for them are kept for a week.",
                      "The host's targets get no notices: %s.", host.problem);

    (void)notice_queue_list(viewer->root, &names);
    STRV_FOREACH(name, names) {
        _cleanup_(notice_done) Notice notice = {};

        if (notice_queue_read(viewer->root, *name, &notice) < 0)
            continue;
        explained |= *notice.texts[NOTICE_PROBLEM] || *notice.texts[NOTICE_HOST_PROBLEM];
        if (overview->now.realtime - notice.time < PATIENCE)
            continue;

        n_overdue++;
        if (overview->one_job ? !!job_named(overview, notice.texts[NOTICE_JOB])
                              : viewer_sees(viewer, notice.texts[NOTICE_USER]))
            report(diagnosis, overview, &notice, NOTICE_PROBLEM, &seen);
        if (sees_host && !host.problem)
            report(diagnosis, overview, &notice, NOTICE_HOST_PROBLEM, &seen);
    }

    if (sees_host && n_overdue > 0 && !explained && !overview->cron_stopped)
        diagnosis_add(diagnosis, KIND_UNDELIVERED, (Place){},
                      "To see why: systemctl status crontimer-notify.path crontimer-notify.service",
                      "Notices have been waiting for over five minutes without a try, %u in all.", n_overdue);
}
