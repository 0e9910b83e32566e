/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/log.h"
#include "base/strv.h"
#include "base/text.h"
#include "runner/cgroup.h"
#include "runner/helpers.h"
#include "runner/mail.h"
#include "runner/shell.h"

/* Whether it is needed although the job has printed nothing: at the start, when there is no result, or at the end. */
typedef bool Wanted(const Job *job, const Run *run);

static bool mail_is_due(const Job *job, const Run *run) {
    return run->result != RESULT_NONE && mail_is_wanted(job, run, /* has_output= */ false);
}

static bool checkin_is_due(const Job *job, const Run *run) {
    return run->result == RESULT_NONE && run->trigger != TRIGGER_BACKFILL &&
           !isempty(env_get(job->variables, "CRON_PING"));
}

static Wanted *const wanted[N_SESSION_CHILDREN] = {
    [CHILD_DRAIN] = mail_is_due,
    [CHILD_CHECKIN] = checkin_is_due,
};

static SessionChild child_of(const HelperState *state) {
    return (SessionChild)(state - state->helpers->states);
}

static void spawn(HelperState *state) {
    int end[2] = {-1, -1};

    if (child_of(state) != CHILD_LOGGER && pipe2(end, O_CLOEXEC) < 0) {
        log_warning_errno(errno, "Cannot start a helper for %s", state->helpers->s->job->name);
        return;
    }
    keeper_link_spawn(state->helpers->session, child_of(state),
                      (int[]){end[0], state->output[0], state->forward, state->cgroup}, NULL);
    closep(&end[0]);
    closep(&state->end);
    state->end = end[1];
}

/* Most runs print nothing, so a reader starts with the first byte, and again if someone kills it. */
static int on_output(sd_event_source *source, int fd, uint32_t events, void *userdata) {
    spawn(userdata);
    return sd_event_source_set_enabled(source, SD_EVENT_OFF);
}

static void close_output(HelperState *state) {
    state->on_output = sd_event_source_disable_unref(state->on_output);
    closep(&state->output[0]);
    closep(&state->output[1]);
}

static void on_news(void *userdata) {
    Helpers *helpers = userdata;

    FOREACH_ARRAY(state, helpers->states, N_SESSION_CHILDREN)
        if (state->on_output && helpers->session->fd < 0) {
            /* No reader can be started any more, and a pipe that we kept open would hold the job for good. */
            state->on_output = sd_event_source_disable_unref(state->on_output);
            closep(&state->output[0]);
        } else if (state->on_output && !keeper_link_has(helpers->session, child_of(state)))
            (void)sd_event_source_set_enabled(state->on_output, SD_EVENT_ON);
}

static int open_output(HelperState *state) {
    int r = shell_open_pipe(state->output);
    if (r < 0)
        return r;

    state->on_output = supervisor_watch(state->helpers->s, state->output[0], on_output, state);
    /* While no process can be made, the job waits on its pipe. */
    (void)sd_event_source_set_ratelimit(state->on_output, USEC_PER_SEC, 2);
    return state->output[1];
}

static bool has_reader(const HelperState *state) {
    return state->on_output && sd_event_source_get_enabled(state->on_output, NULL) == 0;
}

/* Whether it holds output, or a background process may yet write some. */
static bool finish_output(HelperState *state) {
    struct pollfd output = {.fd = state->output[0], .events = POLLIN};

    closep(&state->output[1]);
    return output.fd >= 0 && (poll(&output, 1, 0) <= 0 || output.revents != POLLHUP);
}

static bool is_wanted(const HelperState *state) {
    const Supervisor *s = state->helpers->s;

    return wanted[child_of(state)] && wanted[child_of(state)](s->job, &s->run);
}

/* The client gets a pipe of its own, so that one which does not read holds up the job's output, and nothing else. */
static void offer_output(int client, HelperState *drain) {
    int fds[2];

    if (client < 0 || pipe2(fds, O_CLOEXEC) < 0)
        return;
    (void)frame_send(client, &(Frame){.type = REPLY_OUTPUT, .fds = {fds[0]}, .n_fds = 1}, /* patience= */ 0);
    closep(&fds[0]);
    drain->forward = fds[1];
}

int helpers_start(Helpers *helpers, Supervisor *s, KeeperLink *session) {
    *helpers = (Helpers){.s = s, .session = session};
    session->on_news = on_news;
    session->userdata = helpers;

    FOREACH_ARRAY(state, helpers->states, N_SESSION_CHILDREN) {
        *state = (HelperState){.helpers = helpers, .output = {-1, -1}, .end = -1, .forward = -1, .cgroup = -1};
        if (is_wanted(state))
            spawn(state);
    }
    offer_output(s->firing->client, &helpers->states[CHILD_DRAIN]);
    return open_output(&helpers->states[CHILD_DRAIN]);
}

int helpers_open_logger(Helpers *helpers, pid_t stub) {
    HelperState *logger = &helpers->states[CHILD_LOGGER];

    if (!helpers->s)
        return -1;
    logger->forward = helpers->states[CHILD_DRAIN].output[1];
    logger->cgroup = cgroup_open(stub, "cgroup.procs", O_WRONLY);
    return open_output(logger);
}

void helpers_close_logger(Helpers *helpers) {
    HelperState *logger = &helpers->states[CHILD_LOGGER];

    if (!helpers->s)
        return;
    if (!has_reader(logger) && finish_output(logger))
        spawn(logger);
    close_output(logger);
    /* It must be in the cgroup before that can go. */
    keeper_link_await_spawns(helpers->session, helpers->s);
    closep(&logger->cgroup);
    logger->forward = -1;
}

void helpers_end(Helpers *helpers) {
    if (!helpers->s)
        return;

    FOREACH_ARRAY(state, helpers->states, N_SESSION_CHILDREN) {
        if (!has_reader(state) && (finish_output(state) || is_wanted(state)))
            spawn(state);
        if (state->end >= 0)
            run_end_write(state->end, &helpers->s->run);
        close_output(state);
        closep(&state->end);
        closep(&state->forward);
    }
}
