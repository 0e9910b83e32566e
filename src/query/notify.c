/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* `crontimer notify --test`. It passes the queue by, so that it can tell what each target has answered. */

#include <unistd.h>

#include "base/alloc.h"
#include "crontab/targets.h"
#include "query/courier.h"
#include "query/query.h"
#include "state/hold.h"

static int send_test(const Job *job, const Routes *routes) {
    _cleanup_(notice_done) Notice notice = notice_new(EVENT_TEST, job);
    _cleanup_free_ Courier *couriers = xcalloc(routes->n, sizeof(Courier));
    int status = EXIT_SUCCESS;

    for (size_t i = 0; i < routes->n; i++)
        couriers[i] = courier_start(&routes->items[i], &notice);

    for (size_t i = 0; i < routes->n; i++) {
        _cleanup_free_ char *target = route_describe(&routes->items[i]);

        (void)courier_finish(&couriers[i], NEVER);
        if (couriers[i].problem)
            status = command_error("Cannot reach %s: %s.", target, couriers[i].problem);
        else
            log_info("Sent a test to %s.", target);
        courier_done(&couriers[i]);
    }
    return status;
}

int answer_notify(const Viewer *viewer, const Query *query, Answer *answer) {
    _cleanup_(visible_jobs_done) VisibleJobs visible = VISIBLE_JOBS_EMPTY;
    _cleanup_(host_targets_done) HostTargets host = {};
    const Job *job;

    (void)answer;
    int status = visible_jobs_load(&visible, viewer, JOBS_TO_CONTROL, query->job);
    if (status == EXIT_SUCCESS)
        status = visible_jobs_find_own(&visible, viewer, query->job, &job);
    if (status != EXIT_SUCCESS)
        return status;

    closep(&visible.store_fd); /* the wait for the targets must not hold up `apply` */
    if (viewer->name && hold_on_job(job->name) == SKIP_STOPPED)
        return command_error("Cron is stopped, so only root can send a test.");
    if (!viewer->name)
        host = host_targets_load(/* root= */ NULL);

    _cleanup_(routes_done) Routes routes = routes_find(job, &host);
    if (routes.n == 0)
        return command_error("%s has no target%s. Set " TARGETS_VARIABLE " above its line. " TARGETS_FIX, job->name,
                             viewer->name ? " of its own" : "");
    return send_test(job, &routes);
}
