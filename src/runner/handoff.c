/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <inttypes.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <systemd/sd-login.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/process.h"
#include "base/text.h"
#include "runner/crowd.h"
#include "runner/handoff.h"
#include "systemd/scope.h"
#include "systemd/unit-text.h"

/* How long before the next slot a run leaves the service. */
#define LEAD (3 * USEC_PER_SEC)
/* When several slots are due at once, how long each run has the service before the next starts beside it. */
#define SPACING (10 * USEC_PER_SEC)
/* A slow start, as with a hanging PAM module, must not hold up another run's start of the job's service. */
#define READY_AT_LATEST (5 * USEC_PER_SEC)
#define RETRY_DELAY_MAX (60 * USEC_PER_SEC)
#define LEFTOVERS_TRIES 15

static bool is_ours(pid_t pid) {
    return process_descends_from(pid, getpid());
}

static bool is_us_or_ours(pid_t pid) {
    return pid == getpid() || is_ours(pid);
}

static int move_to_scope(const Supervisor *s, bool with_run) {
    const OwnService *own = s->firing->service;
    _cleanup_free_ char *name = xasprintf("%s:%s-%i-%" PRIi64 ".scope", s->job->name, with_run ? "run" : "left",
                                          getpid(), monotonic_now() / USEC_PER_MSEC);
    _cleanup_free_ char *description = xasprintf("%s of %s", with_run ? "Run" : "Background processes", s->job->name);
    _cleanup_free_ char *service = xasprintf("%s.service", s->job->name), *slice = unit_slice_of_user(s->job->user);
    _cleanup_free_ char *from = with_run ? xasprintf("%s.service", own->unit) : NULL;
    _cleanup_close_ int turn = crowd_queue_for_move(s->job->user);
    _cleanup_(manager_freep) Manager *manager = NULL;
    Scope scope = {.name = name, .description = description, .slice = slice};

    /* The service of a job with settings stops its run by itself, and must be able to restart without its supervisor.
     */
    if (with_run)
        *(own->kind == RUNNER_BESIDE ? &scope.before : &scope.part_of) = service;

    int r = from ? 0 : sd_pid_get_unit(0, &from);
    if (r < 0)
        return log_errno(r, "Cannot tell which unit this is");
    r = manager_connect(&manager);
    return r < 0 ? r : scope_gather(manager, &scope, from, with_run ? is_us_or_ours : is_ours);
}

/* PID 1 learns the exit status only of its own children, so the successor is made an orphan. It sends its PID, and goes
 * on when the socket is closed. */
static int fork_successor(const Supervisor *s, pid_t *ret) {
    int link[2];

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, link) < 0)
        return -errno;

    _cleanup_close_ int ours = link[0], theirs = link[1];
    (void)prctl(PR_SET_CHILD_SUBREAPER, 0);
    pid_t pid = fork();
    if (pid == 0) {
        if (fork() != 0)
            _exit(EXIT_SUCCESS);
        close_inherited(&theirs, 1);
        pid = getpid();
        (void)send(theirs, &pid, sizeof pid, MSG_NOSIGNAL);
        (void)TEMP_FAILURE_RETRY(recv(theirs, &pid, sizeof pid, 0));
        s->firing->service->said_ready = true;
        own_service_leave(s->firing->service, &s->firing->outlook, /* stopping= */ false);
    }
    if (pid > 0)
        (void)TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
    (void)prctl(PR_SET_CHILD_SUBREAPER, 1);

    closep(&theirs);
    return TEMP_FAILURE_RETRY(recv(ours, ret, sizeof *ret, 0)) == sizeof *ret ? TAKE_FD(ours) : -EAGAIN;
}

/* Returns the descriptor that holds the successor back. */
static int pass_on_service(const Supervisor *s) {
    pid_t successor = 0;

    _cleanup_close_ int link = fork_successor(s, &successor);
    if (link < 0)
        return log_errno(link, "Cannot free the service of %s", s->job->name);

    int r = own_service_pass_on(s->firing->service, successor);
    if (r < 0)
        (void)kill(successor, SIGKILL);
    return r < 0 ? r : TAKE_FD(link);
}

static int on_retry(sd_event_source *source, uint64_t now, void *userdata) {
    handoff_now(userdata);
    return 0;
}

void handoff_now(Handoff *handoff) {
    Supervisor *s = handoff->s;

    if (s->stopping || s->in_scope || s->firing->service->said_stopping)
        return;

    _cleanup_close_ int successor = s->firing->service->held ? pass_on_service(s) : -1;
    s->in_scope = !s->firing->service->held && move_to_scope(s, /* with_run= */ true) >= 0;
    if (!s->in_scope) {
        handoff->retry_delay = MIN(MAX(2 * handoff->retry_delay, USEC_PER_SEC), RETRY_DELAY_MAX);
        supervisor_call_later(s, &handoff->retry, handoff->retry_delay, on_retry, handoff);
    }
}

/* It rings on the wall clock, and when that clock is set. */
static int set_alarm(const Handoff *handoff) {
    const Outlook *outlook = &handoff->s->firing->outlook;
    usec_t now = moment_now().realtime, t = outlook->next - MIN(LEAD, (outlook->next - now) / 2);

    if (outlook->more_after != 0)
        t = MIN(t, now + SPACING);

    struct itimerspec when = {.it_value = {.tv_sec = MAX(t / USEC_PER_SEC, 1), .tv_nsec = t % USEC_PER_SEC * 1000}};
    return timerfd_settime(handoff->alarm_fd, TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET, &when, NULL);
}

/* A step of the clock that changes nothing for the job is no reason to leave the service. */
static int on_alarm(sd_event_source *source, int fd, uint32_t events, void *userdata) {
    Handoff *handoff = userdata;
    uint64_t count;

    if (read(fd, &count, sizeof count) < 0 && firing_next_holds(handoff->s->firing) && set_alarm(handoff) >= 0)
        return 0;
    handoff_now(handoff);
    return sd_event_source_set_enabled(source, SD_EVENT_OFF);
}

static int on_request(sd_event_source *source, const struct signalfd_siginfo *info, void *userdata) {
    handoff_now(userdata);
    return 0;
}

static int on_slow_start(sd_event_source *source, uint64_t now, void *userdata) {
    own_service_ready(userdata);
    return 0;
}

void handoff_arm(Handoff *handoff, Supervisor *s) {
    *handoff = (Handoff){.s = s, .alarm_fd = -1};

    (void)sd_event_add_signal(s->event, &handoff->request, REQUEST_SIGNAL, on_request, handoff);
    if (s->firing->service->kind == RUNNER_BESIDE)
        supervisor_call_later(s, &handoff->ready, READY_AT_LATEST, on_slow_start, s->firing->service);
    if (s->firing->outlook.next == 0)
        return;

    handoff->alarm_fd = timerfd_create(CLOCK_REALTIME, TFD_CLOEXEC | TFD_NONBLOCK);
    if (handoff->alarm_fd >= 0 && set_alarm(handoff) >= 0)
        handoff->alarm = supervisor_watch(s, handoff->alarm_fd, on_alarm, handoff);
    else
        supervisor_call_later(s, &handoff->retry, USEC_PER_SEC, on_retry, handoff);
}

void handoff_done(Handoff *handoff) {
    sd_event_source *sources[] = {handoff->alarm, handoff->request, handoff->retry, handoff->ready};

    FOREACH_ARRAY(source, sources, ELEMENTSOF(sources))
        sd_event_source_disable_unref(*source);
    closep(&handoff->alarm_fd);
}

void handoff_leftovers(Supervisor *s) {
    for (int try = 0;
         try < LEFTOVERS_TRIES && s->has_children && !s->stopping && move_to_scope(s, /* with_run= */ false) < 0; try++)
        supervisor_pause(s, USEC_PER_SEC);
}
