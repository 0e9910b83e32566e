/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <inttypes.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/log.h"
#include "base/text.h"
#include "config.h"
#include "ipc/request.h"
#include "runner/own-service.h"
#include "systemd/unit-text.h"

/* A slot closer than this might come before PID 1 has seen us exit, so we stay for it. */
#define EXIT_MARGIN (250 * USEC_PER_MSEC)
/* A runner that winds down has gone by then, and so is not in the timer's way. */
#define WIND_DOWN_SPAN (30 * USEC_PER_SEC)
#define MANAGER_PATIENCE (300 * USEC_PER_SEC)
/* The cause and `since` of the wake, and the service's exit status so far. */
#define AGAIN_VARIABLE "CRONTIMER_AGAIN"

static bool take_signal(int number) {
    sigset_t set;

    (void)sigemptyset(&set);
    (void)sigaddset(&set, number);
    return sigtimedwait(&set, NULL, &(struct timespec){}) > 0;
}

Wake own_service_enter(OwnService *service) {
    char *again = getenv(AGAIN_VARIABLE);
    Wake wake = {.cause = CAUSE_UNKNOWN};
    sigset_t set;

    service->unit = text_join(service->kind == RUNNER_BESIDE ? RUNNER_TEMPLATE : "", service->job_name, NULL);
    service->held = true;
    /* PID 1 leaves it out if it has yet to read the unit that an upgrade brings. */
    (void)setenv("NOTIFY_SOCKET", "/run/systemd/notify", /* replace= */ false);

    (void)sigemptyset(&set);
    (void)sigaddset(&set, SIGTERM);
    (void)sigaddset(&set, SIGINT);
    (void)sigaddset(&set, REQUEST_SIGNAL);
    (void)sigprocmask(SIG_BLOCK, &set, NULL);
    (void)take_signal(REQUEST_SIGNAL); /* the gate is yet to look for requests */

    if (again) {
        service->executed_anew = true;
        wake.cause = strtol(again, &again, 10) == CAUSE_KICK ? CAUSE_KICK : CAUSE_LOOK;
        wake.since = strtoll(again, &again, 10);
        service->exit_status = (int)strtol(again, NULL, 10);
        (void)unsetenv(AGAIN_VARIABLE);
        (void)take_signal(SIGUSR1); /* meant for the run that this process had before */
    }
    return wake;
}

/* The start may have to wait for us. */
static void have_runner_look(const OwnService *service, const char *unit) {
    _cleanup_(manager_freep) Manager *manager = NULL;

    if (manager_connect(&manager) >= 0 && request_leave_kick(service->job_name, KICK_TO_LOOK) >= 0)
        (void)manager_start(manager, unit, ".service");
}

static bool job_has_turned_plain(const OwnService *service) {
    int r = unit_has_runner_beside(service->job_name);
    if (r >= 0)
        return r == 0;

    /* This lasts until the end of a reload. */
    (void)sd_notify_barrier(/* unset_environment= */ false, MANAGER_PATIENCE);
    return unit_has_runner_beside(service->job_name) == 0;
}

void own_service_ready(OwnService *service) {
    if (service->kind != RUNNER_BESIDE || TAKE_VALUE(service->said_ready, true))
        return;

    /* A plain runner would take the start that was queued with ours for one by hand. */
    service->superseded = job_has_turned_plain(service);
    if (service->superseded)
        have_runner_look(service, service->job_name);
    (void)sd_notify(/* unset_environment= */ false, "READY=1");
}

void own_service_wind_down(OwnService *service, const Outlook *outlook) {
    bool slot_is_near = outlook->next != 0 && outlook->next - moment_now().realtime < WIND_DOWN_SPAN;

    if (service->held && service->said_ready && !slot_is_near && outlook->more_after == 0)
        service->said_stopping = sd_notify(/* unset_environment= */ false, "STOPPING=1") > 0;
}

int own_service_pass_on(OwnService *service, pid_t successor) {
    own_service_ready(service);

    int r = sd_notifyf(/* unset_environment= */ false, "MAINPID=%i", successor);
    if (r < 0)
        return log_errno(r, "Cannot hand on %s.service", service->unit);

    /* PID 1 takes no process that has ended already. */
    (void)sd_notify_barrier(/* unset_environment= */ false, MANAGER_PATIENCE);
    service->held = false;
    return 0;
}

/* Whether something came up while we held the service. If so, sets the wake for it. */
static bool look_again(const OwnService *service, const Outlook *outlook, Wake *wake) {
    Moment now = moment_now();
    usec_t step = step_between(outlook->decided, now);

    *wake = (Wake){.cause = CAUSE_LOOK, .since = (outlook->decided.realtime + MIN(step, 0)) / USEC_PER_SEC};
    if (outlook->more_after != 0)
        *wake = (Wake){.cause = CAUSE_KICK, .since = outlook->more_after};
    else if (outlook->next != 0 && outlook->next - now.realtime < EXIT_MARGIN)
        sleep_usec(outlook->next - now.realtime);
    else if (step == 0 && !outlook->backlog_waits && !request_is_pending(service->job_name))
        return false;
    return !take_signal(SIGTERM) && !take_signal(SIGINT);
}

void own_service_leave(OwnService *service, const Outlook *outlook, bool stopping) {
    Wake wake;
    bool has_more = !stopping && !service->superseded && look_again(service, outlook, &wake);

    if (has_more && service->said_stopping)
        have_runner_look(service, service->unit);
    else if (has_more) {
        _cleanup_free_ char *again =
            xasprintf("%i %" PRIi64 " %i", wake.cause, (int64_t)wake.since, service->exit_status);

        if (setenv(AGAIN_VARIABLE, again, /* replace= */ true) >= 0)
            (void)execv(RUNNER_PATH, service->argv);
        log_warning_errno(errno, "Cannot execute " RUNNER_PATH " again");
    }
    own_service_ready(service);
    _exit(service->exit_status);
}
