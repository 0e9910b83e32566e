/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/exit-status.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/text.h"
#include "gate/backlog.h"
#include "runner/descendants.h"
#include "runner/job-service.h"
#include "runner/session.h"
#include "runner/twin.h"
#include "systemd/start-socket.h"
#include "systemd/unit-text.h"

/* For PID 1 to be back from a re-execution, or for room in /run. */
#define FAILURES_PATIENCE (120 * USEC_PER_SEC)
#define FIRST_PAUSE (10 * USEC_PER_MSEC)
#define LONGEST_PAUSE (5 * USEC_PER_SEC)
/* A process that outlives the shell by less is not yet in the background. */
#define STRAGGLER_PATIENCE USEC_PER_SEC
/* How long a start that should be queued may take before PID 1 is asked about it. */
#define QUEUED_START_PATIENCE (3 * USEC_PER_SEC)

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

static void stop_listening(JobService *service) {
    if (service->listener >= 0)
        (void)start_socket_rest(service->watch.unit, /* replace= */ true);
    service->listening = sd_event_source_disable_unref(service->listening);
    closep(&service->listener);
    closep(&service->caller);
}

static void release(JobService *service) {
    stop_listening(service);
    service_watch_disconnect(&service->watch);
    if (service->number == 0 && TAKE_VALUE(service->claimed, false))
        (void)ledger_file_claim(&service->s->firing->file, 0, /* take= */ false);
}

void job_service_end_run(JobService *service) {
    Firing *firing = service->s->firing;

    /* Or a start that comes while we write the record and the mail would find no runner for it, and be skipped. */
    if (service->claimed && service->number == 0 && backlog_is_empty(&firing->file.ledger))
        own_service_wind_down(firing->service, &firing->outlook);
    release(service);
}

void job_service_done(JobService *service) {
    if (!service->s)
        return;

    release(service);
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

static int start_listening(JobService *service) {
    _cleanup_free_ char *path = start_socket_path(service->watch.unit);

    (void)mkdir(START_SOCKET_DIR, 0700);
    service->listener = socket_listen(path);
    if (service->listener < 0)
        return log_errno(service->listener, "Cannot listen on %s", path);
    service->listening = supervisor_watch(service->s, service->listener, on_caller, service);
    return 0;
}

static int try_start(JobService *service) {
    int r = 0;

    for (unsigned number = service->settings.for_visit; r >= 0 && !service->claimed; number++)
        r = claim(service, number);
    if (r >= 0 && service->listener < 0 && service->number > 0)
        r = write_twin(service);
    if (r >= 0 && service->listener < 0)
        r = start_listening(service);
    return r < 0 ? r : service_watch_start(&service->watch);
}

/* PID 1 queues no start of a service that is active, and keeps this link for journald as long as it is. A wrong guess
 * costs only time. */
static bool start_seems_queued(const JobService *service) {
    _cleanup_free_ char *link = xasprintf("/run/systemd/units/invocation:%s.service", service->job_name);
    const OwnService *own = service->s->firing->service;

    return service->is_pulled && own->kind == RUNNER_BESIDE && !own->said_ready && !own->executed_anew &&
           streq(own->job_name, service->job_name) && !service->settings.for_visit &&
           !service->settings.drop_ins.masked && faccessat(AT_FDCWD, link, F_OK, AT_SYMLINK_NOFOLLOW) < 0;
}

/* 1 if PID 1 has made the start, 0 if it has none, and -EAGAIN if that is not yet known. */
static int ask_about_queued_start(JobService *service, usec_t since) {
    _cleanup_close_ int turn = open(START_SOCKET_DIR, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    ServiceWatch *watch = &service->watch;

    /* PID 1 may just be busy with a crowd of starts, and would send the signals of each to each runner that asks. */
    if (turn >= 0 && flock(turn, LOCK_EX | LOCK_NB) < 0)
        return -EAGAIN;

    /* In this order, a service that is busy although it has not been tried is busy with an earlier run. */
    _cleanup_free_ char *state = service_watch_has_job(watch) == 0 ? service_watch_text(watch, "ActiveState") : NULL;
    int tried = state ? service_watch_was_tried(watch, since) : -EAGAIN;

    if (tried == 0 && !is_at_rest(state))
        release(service);
    if (tried != 0)
        service_watch_disconnect(watch);
    return tried;
}

/* Lets the start go ahead that was queued with the runner's. Returns false if it turns out that there was none. */
static bool use_queued_start(JobService *service) {
    Supervisor *s = service->s;

    if (!ledger_file_claim(&s->firing->file, 0, /* take= */ true))
        return false;
    service->claimed = true;
    service->watch.unit = xstrdup(service->job_name);
    if (start_listening(service) < 0) {
        release(service);
        return false;
    }

    usec_t since = monotonic_now(), ask_at = since + QUEUED_START_PATIENCE;
    own_service_ready(s->firing->service);
    while (service->caller < 0 && supervisor_may_go_on(s) && ask_at < since + FAILURES_PATIENCE)
        if (monotonic_now() < ask_at)
            supervisor_step(s, ask_at);
        else {
            int r = ask_about_queued_start(service, since);
            if (r >= 0)
                return r;
            ask_at = monotonic_after(QUEUED_START_PATIENCE);
        }
    return true;
}

bool job_service_start(JobService *service) {
    if (start_seems_queued(service) && use_queued_start(service))
        return true;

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
        stop_listening(service);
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
