/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "runner/crowd.h"
#include "runner/service-start.h"
#include "runner/twin.h"
#include "systemd/start-socket.h"
#include "systemd/unit-text.h"

/* How long a start may take to bring a caller, before PID 1 is asked about it. */
#define CALLER_PATIENCE (3 * USEC_PER_SEC)
/* A start that takes longer waits for something, and must not hold up those of other jobs. */
#define LONGEST_TURN (200 * USEC_PER_MSEC)

void service_start_stop_listening(JobService *service) {
    if (service->listener >= 0)
        (void)start_socket_rest(service->watch.unit, /* replace= */ true);
    service->listening = sd_event_source_disable_unref(service->listening);
    closep(&service->listener);
    closep(&service->caller);
}

void service_start_release(JobService *service) {
    service_start_stop_listening(service);
    service_watch_disconnect(&service->watch);
    if (service->number == 0 && TAKE_VALUE(service->claimed, false))
        (void)ledger_file_claim(&service->s->firing->file, 0, /* take= */ false);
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
    if (!state || !state_is_at_rest(state)) {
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
    /* If the job has lost its settings meanwhile, its own service would start a second runner. */
    bool needs_twin = service->settings.for_visit || unit_has_runner_beside(service->job_name) == 0;
    int r = 0;

    for (unsigned number = needs_twin; r >= 0 && !service->claimed; number++)
        r = claim(service, number);
    if (r >= 0 && service->listener < 0 && service->number > 0)
        r = write_twin(service);
    if (r >= 0 && service->listener < 0)
        r = start_listening(service);
    return r < 0 ? r : service_watch_start(&service->watch);
}

/* Returns false if it has waited in vain. */
static bool await_caller(JobService *service) {
    for (usec_t until = monotonic_after(CALLER_PATIENCE); service->caller < 0 && supervisor_may_go_on(service->s);) {
        if (monotonic_now() >= until)
            return false;
        supervisor_step(service->s, until);
    }
    return true;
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
    _cleanup_close_ int turn = crowd_try_for_start();
    ServiceWatch *watch = &service->watch;

    /* PID 1 may just be busy with a crowd of starts. */
    if (turn == -EAGAIN)
        return -EAGAIN;

    /* In this order, a service that is busy although it has not been tried is busy with an earlier run. */
    _cleanup_free_ char *state = service_watch_has_job(watch) == 0 ? service_watch_text(watch, "ActiveState") : NULL;
    int tried = state ? service_watch_was_tried(watch, since) : -EAGAIN;

    if (tried == 0 && !state_is_at_rest(state))
        service_start_release(service);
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
        service_start_release(service);
        return false;
    }

    usec_t since = monotonic_now();
    own_service_ready(s->firing->service);
    while (!await_caller(service) && monotonic_now() < since + FAILURES_PATIENCE) {
        int r = ask_about_queued_start(service, since);
        if (r >= 0)
            return r;
    }
    return true;
}

/* The connection stays only if the start has not simply gone through. */
static int start_in_turn(JobService *service) {
    _cleanup_close_ int turn = crowd_queue_for_start(service->s);
    ServiceWatch *watch = &service->watch;

    int r = supervisor_may_go_on(service->s) ? try_start(service) : -ECANCELED;
    if (r < 0)
        return r;

    own_service_ready(service->s->firing->service);
    _cleanup_free_ char *state =
        service_watch_await_start(watch, LONGEST_TURN) ? service_watch_text(watch, "ActiveState") : NULL;
    if (streq_ptr(state, "active") && !job_settings_have(&service->settings, OTHER_COMMANDS)) {
        service_watch_disconnect(watch);
        closep(&turn);
        (void)await_caller(service);
    }
    return 0;
}

bool service_start(JobService *service) {
    if (start_seems_queued(service) && use_queued_start(service))
        return true;

    usec_t give_up = monotonic_after(FAILURES_PATIENCE);
    Supervisor *s = service->s;

    while (!service->settings.drop_ins.masked && supervisor_may_go_on(s)) {
        if (start_in_turn(service) >= 0)
            return true;
        if (service->watch.refusal || monotonic_now() >= give_up)
            break;
        supervisor_pause(s, USEC_PER_SEC);
    }
    own_service_ready(s->firing->service);
    return false;
}
