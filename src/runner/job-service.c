/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/exit-status.h"
#include "base/fs.h"
#include "base/text.h"
#include "gate/backlog.h"
#include "runner/descendants.h"
#include "runner/job-service.h"
#include "runner/service-start.h"
#include "runner/session.h"
#include "runner/twin.h"
#include "systemd/unit-text.h"

#define FIRST_PAUSE (10 * USEC_PER_MSEC)
#define LONGEST_PAUSE (5 * USEC_PER_SEC)
/* A process that outlives the shell by less is not yet in the background. */
#define STRAGGLER_PATIENCE USEC_PER_SEC

void job_service_open(JobService *service, Supervisor *s, char *job_name) {
    *service = (JobService){
        .s = s,
        .job_name = job_name,
        .settings = job_settings_read(s->job, job_name, /* index= */ NULL),
        .is_pulled = unit_runner_pulls_service(job_name),
        .listener = -1,
        .caller = -1,
        .stub = KEEPER_LINK_CLOSED,
    };
    if (s->visit)
        job_settings_for_visit(&service->settings);
}

void job_service_end_run(JobService *service) {
    Firing *firing = service->s->firing;

    /* Or a start that comes while we write the record and the mail would find no runner for it, and be skipped. */
    if (service->claimed && service->number == 0 && backlog_is_empty(&firing->file.ledger))
        own_service_wind_down(firing->service, &firing->outlook);
    service_start_release(service);
}

void job_service_done(JobService *service) {
    if (!service->s)
        return;

    service_start_release(service);
    if (service->claimed && service->stub.fd < 0) {
        if (service->failure)
            service_watch_reset_failed(&service->watch);
        twin_remove(service->watch.unit);
    }
    keeper_link_done(&service->stub);
    service_watch_done(&service->watch);
    job_settings_done(&service->settings);
    free(service->job_name);
    free(service->failure);
    service->s = NULL;
}

/* With PrivatePIDs=, the main process is a child of the one that has connected. */
static int is_stub(JobService *service, pid_t pid) {
    bool by_elimination = job_setting(&service->settings, "PrivatePIDs");
    int32_t known;

    if (!job_settings_have(&service->settings, OTHER_COMMANDS))
        return true;

    int r = service_watch_number(&service->watch, by_elimination ? "ControlPID" : "MainPID", &known);
    return r < 0 ? r : (known == pid) != by_elimination;
}

/* PID 1 has shut the stub's side of the connection for writing, so it gets another. */
static int greet_caller(JobService *service) {
    struct ucred peer = {};
    int channel[2];

    (void)getsockopt(service->caller, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    int r = is_stub(service, peer.pid);
    if (r < 0)
        return r;

    if (r > 0 && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) >= 0) {
        (void)frame_send(service->caller, &(Frame){.type = KEEPER_CHANNEL, .fds = {channel[1]}, .n_fds = 1},
                         /* patience= */ 0);
        closep(&channel[1]);
        keeper_link_done(&service->stub);
        keeper_link_open(&service->stub, service->s, channel[0], peer.pid);
    }
    closep(&service->caller);
    return sd_event_source_set_enabled(service->listening, SD_EVENT_ON);
}

static int has_come_to_rest(JobService *service) {
    bool may_restart = service->s->run.result != RESULT_SUCCESS || job_settings_restart(&service->settings);

    if (service_watch_is_starting(&service->watch))
        return 0;

    /* A restart's job ends only once the service is under way again, so the job is asked for first. */
    int r = may_restart ? service_watch_has_job(&service->watch) : 0;
    if (r != 0)
        return MIN(r, 0);

    _cleanup_free_ char *state = service_watch_text(&service->watch, "ActiveState");
    if (streq_ptr(state, "failed"))
        service->failure = service_watch_text(&service->watch, "Result");
    return !state || (streq(state, "failed") && !service->failure) ? -ENOTCONN : state_is_at_rest(state);
}

/* Nothing that PID 1 could say would change the result, and to connect to it costs half as much as a start. */
static bool has_ended_plainly(const JobService *service) {
    const JobSettings *settings = &service->settings;
    Result result = service->s->run.result;
    bool is_final = result == RESULT_SUCCESS || result == RESULT_IDLE ||
                    (result == RESULT_FAILURE && !job_settings_have(settings, "SuccessExitStatus OOMPolicy"));

    return is_final && service->number == 0 && service->stub.fd < 0 && !service->has_logger &&
           !service->stub.news.unit_signalled && !job_settings_restart(settings) &&
           !job_settings_have(settings, OTHER_COMMANDS);
}

static void take_stub(JobService *service) {
    int32_t pid;

    if (job_setting(&service->settings, "PrivatePIDs") && service_watch_number(&service->watch, "MainPID", &pid) >= 0 &&
        pid > 0)
        service->stub.pid = pid;
    service_watch_disconnect(&service->watch);
    service->stopped = service->is_last_try = false;
}

/* Once we have left our own service, the next runner may bring a start of the job's, which is no try of this run. */
static void refuse_foreign_starts(JobService *service) {
    if (service->is_last_try && !service->s->firing->service->held)
        service_start_stop_listening(service);
}

static void step(JobService *service, usec_t until) {
    supervisor_step(service->s, until);
    refuse_foreign_starts(service);
}

bool job_service_await(JobService *service) {
    Supervisor *s = service->s;
    usec_t give_up = NEVER;
    /* After a try, a service that is not restarted comes to rest by itself. */
    bool must_stop = s->usage.tries == 0 || job_settings_restart(&service->settings);

    if (service->caller < 0 && has_ended_plainly(service))
        return false;
    for (usec_t pause = FIRST_PAUSE;; pause = MIN(2 * pause, LONGEST_PAUSE)) {
        int r = service->caller >= 0 ? greet_caller(service) : 0;

        if (service->stub.fd >= 0 && service->stub.ready) {
            take_stub(service);
            return true;
        }
        if (must_stop && !supervisor_may_go_on(s))
            must_stop = service_watch_stop(&service->watch) < 0;
        if (r >= 0 && service->stub.fd < 0)
            r = has_come_to_rest(service);
        else
            r = MIN(r, 0);

        give_up = r >= 0 ? NEVER : MIN(give_up, monotonic_after(FAILURES_PATIENCE));
        if (r > 0 || monotonic_now() >= give_up)
            return false;
        step(service, monotonic_after(pause));
    }
}

/* systemd starts OnSuccess= after any end that is no failure. Without that setting, being stopped, replaced or idle is
 * none.
 */
static int stub_exit_status(const JobService *service) {
    const Run *run = &service->s->run;
    bool chains = job_setting(&service->settings, "OnSuccess");

    if (run->result == RESULT_TIMEOUT && job_settings_restart(&service->settings))
        return STUB_EXIT_TIMEOUT;
    if (run->result == RESULT_SUCCESS || result_is_failure(run->result))
        return run_exit_status(run);
    return !chains ? EXIT_SUCCESS : service->stopped ? run_exit_status(run) : STUB_EXIT_CUT_OFF;
}

static bool takes_more_tries(JobService *service) {
    return !service->is_pulled || service->number > 0 ||
           (service->stopped && service_watch_is_restarting(&service->watch) > 0);
}

bool job_service_end_try(JobService *service, const KeeperLink *session) {
    KeeperLink *stub = &service->stub;
    Supervisor *s = service->s;

    if (stub->news.unit_signalled && s->ending == RESULT_NONE) {
        _cleanup_free_ char *state = stub->fd >= 0 ? service_watch_text(&service->watch, "ActiveState") : NULL;

        service->stopped = !state || streq(state, "deactivating");
    }
    if (service->stopped) {
        s->run.result = RESULT_STOPPED;
        s->run.status = 0;
        if (stub->fd >= 0)
            (void)descendants_signal(stub->pid, SIGTERM, REACH_OTHER_UNITS, NULL, 0);
    }

    service->is_last_try = !takes_more_tries(service);
    refuse_foreign_starts(service);

    bool may_live_on = stub->news.has_children && !service->stopped;
    keeper_link_finish(stub, stub_exit_status(service));
    for (usec_t until = monotonic_after(may_live_on ? STRAGGLER_PATIENCE : FAILURES_PATIENCE);
         stub->fd >= 0 && monotonic_now() < until;)
        step(service, until);
    for (usec_t until = monotonic_after(STRAGGLER_PATIENCE);
         stub->fd < 0 && session->fd >= 0 && keeper_link_has(session, CHILD_LOGGER) && monotonic_now() < until;)
        step(service, until);
    service->has_logger = keeper_link_has(session, CHILD_LOGGER);
    return stub->fd >= 0;
}

Skip job_service_reason(const JobService *service, char **ret_detail) {
    const ServiceWatch *watch = &service->watch;
    const char *result = watch->start_result;

    if (service->settings.drop_ins.masked || streq_ptr(result, "canceled"))
        return SKIP_STOPPED;
    /* A start that a condition has held back leaves an earlier failure as it was. */
    if (result && word_in(result, "done skipped") && service->stub.pid == 0)
        return SKIP_CONDITION;

    if (watch->refusal)
        *ret_detail = xasprintf("systemd refused to start its service (%s)", watch->refusal);
    else if (streq_ptr(result, "dependency"))
        return SKIP_DEPENDENCY;
    else if (service->failure)
        *ret_detail = xasprintf("its service failed before the command could start (%s)", service->failure);
    else
        *ret_detail = xasprintf("systemd did not start its service (%s)", result ?: "no reason is known");
    return SKIP_DEPENDENCY;
}

void job_service_judge(JobService *service) {
    const char *failure = service->failure ?: "none";
    bool out_of_time =
        streq(failure, "watchdog") || (streq(failure, "timeout") && job_setting(&service->settings, "RuntimeMaxSec"));
    Run *run = &service->s->run;
    int32_t signal;

    if (service->stopped && out_of_time)
        run->result = RESULT_TIMEOUT;
    else if (streq(failure, "oom-kill") && run->result != RESULT_SUCCESS)
        run->result = RESULT_OOM;
    else if (run->result == RESULT_FAILURE && !service->failure && service->stub.fd < 0 &&
             job_setting(&service->settings, "SuccessExitStatus"))
        run->result = RESULT_SUCCESS;
    else if (run->result == RESULT_INTERRUPTED && word_in(failure, "signal core-dump") &&
             service_watch_number(&service->watch, "ExecMainStatus", &signal) >= 0) {
        run->result = RESULT_SIGNAL;
        run->status = signal;
    }
}

void job_service_outlast(JobService *service) {
    Supervisor *s = service->s;

    while (service->stub.fd >= 0 && !s->stopping)
        supervisor_step(s, NEVER);
    while (!s->stopping && has_come_to_rest(service) == 0)
        supervisor_pause(s, USEC_PER_SEC);
}
