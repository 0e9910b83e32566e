/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/process.h"
#include "runner/supervisor.h"

/* The loop fails only for want of memory or descriptors. The run's processes then go on unwatched. */
static void must_succeed(int r) {
    if (r < 0) {
        (void)log_errno(r, "Cannot watch the run");
        _exit(EXIT_FAILURE);
    }
}

static void end_because(Supervisor *s, Result reason) {
    if (s->ending == RESULT_NONE)
        s->ending = reason;
}

void supervisor_take_signals(Supervisor *s) {
    int status;
    pid_t pid;

    for (struct signalfd_siginfo info; read(s->signal_fd, &info, sizeof info) == sizeof info;)
        if (info.ssi_signo == SIGNAL_MAKE_WAY)
            end_because(s, RESULT_REPLACED);
        else if (info.ssi_signo == SIGTERM || info.ssi_signo == SIGINT) {
            end_because(s, RESULT_STOPPED);
            s->stopping = true;
            s->unit_signalled |= s->in_scope && info.ssi_pid == 1;
        }

    while ((pid = waitpid(-1, &status, WNOHANG)) > 0)
        if (pid == s->orphan) {
            s->orphan = 0;
            s->orphan_status = status;
        }
    s->has_children = pid == 0;
}

static int on_signal(sd_event_source *source, int fd, uint32_t events, void *userdata) {
    supervisor_take_signals(userdata);
    return 0;
}

static int on_client_gone(sd_event_source *source, int fd, uint32_t events, void *userdata) {
    end_because(userdata, RESULT_STOPPED);
    return sd_event_source_set_enabled(source, SD_EVENT_OFF);
}

static int on_alarm(sd_event_source *source, uint64_t now, void *userdata) {
    return 0;
}

int supervisor_open(Supervisor *s, Firing *firing) {
    *s = (Supervisor){
        .firing = firing,
        .job = &firing->stored->job,
        .run = firing->verdict.run,
        .timeout = NEVER,
        .start_by = NEVER,
        .signal_fd = signals_open((const int[]){SIGTERM, SIGINT, SIGCHLD, SIGNAL_MAKE_WAY, SIGNAL_RUN_ENDED, 0}),
    };
    s->run.pid = getpid();
    /* Orphans come to us, so having no children means that nothing of the run is left. */
    (void)prctl(PR_SET_CHILD_SUBREAPER, 1);

    int r = s->signal_fd < 0 ? s->signal_fd : sd_event_new(&s->event);
    if (r >= 0)
        r = sd_event_add_io(s->event, NULL, s->signal_fd, EPOLLIN, on_signal, s);
    if (r >= 0 && firing->client >= 0)
        r = sd_event_add_io(s->event, NULL, firing->client, EPOLLRDHUP, on_client_gone, s);
    if (r >= 0)
        r = sd_event_add_time(s->event, &s->alarm, CLOCK_MONOTONIC, UINT64_MAX, 1, on_alarm, NULL);
    return r < 0 ? log_errno(r, "Cannot supervise a run of %s", s->job->name) : 0;
}

void supervisor_done(Supervisor *s) {
    sd_event_source_unref(s->alarm);
    sd_event_unref(s->event);
    closep(&s->signal_fd);
}

void supervisor_step(Supervisor *s, usec_t until) {
    if (supervisor_may_go_on(s))
        until = MIN(until, MIN(s->timeout, s->start_by));

    must_succeed(sd_event_source_set_time(s->alarm, until == NEVER ? UINT64_MAX : (uint64_t)MAX(until, 0)));
    must_succeed(sd_event_source_set_enabled(s->alarm, SD_EVENT_ONESHOT));
    must_succeed(sd_event_run(s->event, UINT64_MAX));
    if (monotonic_now() >= s->timeout)
        end_because(s, RESULT_TIMEOUT);
}

void supervisor_pause(Supervisor *s, usec_t span) {
    for (usec_t until = monotonic_after(span); !s->stopping && monotonic_now() < until;)
        supervisor_step(s, until);
}

Skip supervisor_reason_to_give_up(const Supervisor *s) {
    if (s->ending != RESULT_NONE)
        return s->ending == RESULT_REPLACED ? SKIP_SUPERSEDED : SKIP_STOPPED;
    return monotonic_now() >= s->start_by ? SKIP_DEADLINE : SKIP_NONE;
}

sd_event_source *supervisor_watch(Supervisor *s, int fd, sd_event_io_handler_t handler, void *userdata) {
    sd_event_source *source;

    must_succeed(sd_event_add_io(s->event, &source, fd, EPOLLIN, handler, userdata));
    return source;
}

void supervisor_call_later(Supervisor *s, sd_event_source **source, usec_t delay, sd_event_time_handler_t handler,
                           void *userdata) {
    sd_event_source_disable_unref(*source);
    must_succeed(
        sd_event_add_time(s->event, source, CLOCK_MONOTONIC, (uint64_t)monotonic_after(delay), 1, handler, userdata));
}

void supervisor_note(const Supervisor *s, const char *format, ...) {
    va_list arguments;

    if (s->firing->client < 0)
        return;
    va_start(arguments, format);
    _cleanup_free_ char *text = xvasprintf(format, arguments);
    va_end(arguments);
    (void)frame_send_data(s->firing->client, REPLY_NOTE, text, strlen(text), /* patience= */ 0);
}
