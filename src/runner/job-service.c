/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/exit-status.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/text.h"
#include "runner/descendants.h"
#include "runner/job-service.h"
#include "runner/twin.h"
#include "systemd/start-socket.h"
#include "systemd/unit-text.h"

/* For PID 1 to be back from a re-execution, or for room in /run. */
#define FAILURES_PATIENCE (120 * USEC_PER_SEC)
#define FIRST_PAUSE (10 * USEC_PER_MSEC)
#define LONGEST_PAUSE (5 * USEC_PER_SEC)
/* A process that outlives the shell by less is not yet in the background. */
#define STRAGGLER_PATIENCE USEC_PER_SEC
#define OTHER_COMMANDS "ExecCondition ExecStartPre ExecStartPost ExecReload ExecStop ExecStopPost"

void job_service_open(JobService *service, Supervisor *s, char *job_name) {
    *service = (JobService){
        .s = s,
        .job_name = job_name,
        .settings = job_settings_read(s->job, job_name, /* index= */ NULL),
        .listener = -1,
        .caller = -1,
        .stub = KEEPER_LINK_CLOSED,
    };
    if (s->visit)
        job_settings_for_visit(&service->settings);
}

void job_service_release(JobService *service) {
    if (service->listener >= 0)
        (void)start_socket_rest(service->watch.unit, /* replace= */ true);
    service->listening = sd_event_source_disable_unref(service->listening);
    closep(&service->listener);
    closep(&service->caller);
    service_watch_disconnect(&service->watch);
    if (service->number == 0 && TAKE_VALUE(service->claimed, false))
        (void)ledger_file_claim(&service->s->firing->file, 0, /* take= */ false);
}

void job_service_done(JobService *service) {
    if (!service->s)
        return;

    job_service_release(service);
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

static bool is_at_rest(const char *state) {
    return word_in(state, "inactive failed");
}

/* 1 if the service with that number is ours now. It is in use as long as any earlier run's background processes. */
static int claim(JobService *service, unsigned number) {
    LedgerFile *file = &service->s->firing->file;

    if (!ledger_file_claim(file, number, /* take= */ true))
        return 0;
    free(service->watch.unit);
    service->watch.unit = number == 0 ? xstrdup(service->job_name) : twin_name(service->job_name, number);

    bool exists = number == 0 || twin_exists(service->watch.unit);
    _cleanup_free_ char *state = exists ? service_watch_text(&service->watch, "ActiveState") : xstrdup("inactive");
    if (!state || !is_at_rest(state)) {
        (void)ledger_file_claim(file, number, /* take= */ false);
        return state ? 0 : -ENOTCONN;
    }

    /* That also resets the start limit, and lets PID 1 forget the text of an old twin. */
    if (job_settings_restart(&service->settings) || (number > 0 && streq(state, "failed")))
        service_watch_reset_failed(&service->watch);
    service->number = number;
    service->claimed = true;
    return 1;
}

static int write_twin(JobService *service) {
    _cleanup_(service_watch_done) ServiceWatch original = {.unit = xstrdup(service->job_name)};
    bool made_up = job_setting(&service->settings, "DynamicUser") && streq(service->s->job->user, "root");
    _cleanup_free_ char *user = made_up ? service_watch_text(&original, "User") : NULL;

    if (made_up && !user)
        return -ENOTCONN;
    return twin_write(service->watch.unit, service->s->job, service->job_name, &service->settings, user);
}

/* PID 1 connects for each command of the service. All but the stub get an empty input. */
static int on_caller(sd_event_source *source, int fd, uint32_t events, void *userdata) {
    _cleanup_close_ int caller = accept4(fd, NULL, NULL, SOCK_CLOEXEC);
    JobService *service = userdata;

    if (caller < 0 || (service->stub.fd >= 0 && service->stub.ready))
        return 0;
    service->caller = TAKE_FD(caller);
    return sd_event_source_set_enabled(source, SD_EVENT_OFF);
}

static int try_start(JobService *service) {
    int r = 0;

    for (unsigned number = service->settings.for_visit; r >= 0 && !service->claimed; number++)
        r = claim(service, number);
    if (r < 0)
        return r;

    if (service->listener < 0) {
        _cleanup_free_ char *path = start_socket_path(service->watch.unit);

        r = service->number > 0 ? write_twin(service) : 0;
        if (r < 0)
            return r;
        (void)mkdir(START_SOCKET_DIR, 0700);
        service->listener = socket_listen(path);
        if (service->listener < 0)
            return log_errno(service->listener, "Cannot listen on %s", path);
        service->listening = supervisor_watch(service->s, service->listener, on_caller, service);
    }
    return service_watch_start(&service->watch);
}

bool job_service_start(JobService *service) {
    usec_t give_up = monotonic_after(FAILURES_PATIENCE);
    Supervisor *s = service->s;
    bool started = false;

    while (!service->settings.drop_ins.masked && supervisor_may_go_on(s)) {
        started = try_start(service) >= 0;
        if (started || service->watch.refusal || monotonic_now() >= give_up)
            break;
        supervisor_pause(s, USEC_PER_SEC);
    }
    own_service_ready(s->firing->service);
    return started;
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
    return !state || (streq(state, "failed") && !service->failure) ? -ENOTCONN : is_at_rest(state);
}

/* Nothing that PID 1 could say would change the result, and to connect to it costs half as much as a start. */
static bool has_ended_well(const JobService *service) {
    return service->s->run.result == RESULT_SUCCESS && service->number == 0 && service->stub.fd < 0 &&
           !service->has_logger && !service->stub.news.unit_signalled && !job_settings_restart(&service->settings) &&
           !job_settings_have(&service->settings, OTHER_COMMANDS);
}

static void take_stub(JobService *service) {
    int32_t pid;

    if (job_setting(&service->settings, "PrivatePIDs") && service_watch_number(&service->watch, "MainPID", &pid) >= 0 &&
        pid > 0)
        service->stub.pid = pid;
    service_watch_disconnect(&service->watch);
    service->stopped = false;
}

bool job_service_await(JobService *service) {
    Supervisor *s = service->s;
    usec_t give_up = NEVER;
    /* After a try, a service that is not restarted comes to rest by itself. */
    bool must_stop = s->usage.tries == 0 || job_settings_restart(&service->settings);

    if (service->caller < 0 && has_ended_well(service))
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
        supervisor_step(s, monotonic_after(pause));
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

bool job_service_end_try(JobService *service) {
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

    bool may_live_on = stub->news.has_children && !service->stopped;
    keeper_link_finish(stub, stub_exit_status(service));
    for (usec_t until = monotonic_after(may_live_on ? STRAGGLER_PATIENCE : FAILURES_PATIENCE);
         stub->fd >= 0 && monotonic_now() < until;)
        supervisor_step(s, until);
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
