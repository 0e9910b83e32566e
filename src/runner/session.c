/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <inttypes.h>
#include <sys/socket.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/process.h"
#include "base/strv.h"
#include "config.h"
#include "runner/descendants.h"
#include "runner/environment.h"
#include "runner/helper-program.h"
#include "runner/output.h"
#include "runner/session.h"
#include "runner/shell.h"
#include "runner/stub-launch.h"

typedef struct Session {
    const Supervisor *s;
    bool has_settings;
    Account account;
    RunWindow window;
    Launch launch;
} Session;

/* Each runs in a child that is the user, and may return. `job` is as helpers are to see it. */
typedef void Helper(const Session *session, const Job *job, const int *fds);

static void be_drain(const Session *session, const Job *job, const int *fds) {
    output_drain(&(Drain){
        .job = job,
        .account = &session->account,
        .run = &session->s->run,
        .output = fds[HELPER_OUTPUT],
        .end = fds[HELPER_END],
        .forward = fds[HELPER_FORWARD],
        /* journald files an entry under its sender's unit. So the output of a job with settings first passes a logger
         * in that job's service, which has no end to wait for and no mail to send. */
        .to_journal = !session->has_settings || fds[HELPER_END] < 0,
    });
}

static void be_checkin(const Session *session, const Job *job, const int *fds) {
    const Firing *firing = session->s->firing;
    _cleanup_free_ char *usual_seconds = xasprintf("%" PRIi64, firing->file.ledger.usual_duration / USEC_PER_SEC);

    helper_execute_with_job(WORDS(PING_PATH, usual_seconds), firing->stored,
                            environment_of_run(job, &session->account, &session->s->run, session->window),
                            fds[HELPER_END],
                            /* output= */ -1);
}

static void be_fleet(const Session *session, const Job *job, const int *fds) {
    const Firing *firing = session->s->firing;
    const Run *run = &session->s->run;
    /* backfill --all is for slots that have succeeded too. */
    bool again = run->trigger == TRIGGER_BACKFILL && firing->file.ledger.backfill.all;
    _cleanup_free_ char *lateness = xasprintf("%" PRIi64, MAX(run->lateness, 0));
    struct utsname host = {};

    (void)uname(&host);
    helper_execute_with_job(
        WORDS(FLEET_PATH, "claim", host.nodename, trigger_to_string(again ? TRIGGER_REPEAT : run->trigger),
              format_utc(run->slot).text, lateness),
        firing->stored, environment_of_session(job, &session->account), fds[HELPER_END], fds[HELPER_FORWARD]);
}

static Helper *const helpers[N_SESSION_CHILDREN] = {
    [CHILD_DRAIN] = be_drain,
    [CHILD_LOGGER] = be_drain,
    [CHILD_CHECKIN] = be_checkin,
    [CHILD_FLEET] = be_fleet,
};

/* Each variable in `text` ends with a NUL. */
static void put_variables(Launch *launch, const char *text, size_t size) {
    for (const char *variable = text; variable < text + size; variable += strlen(variable) + 1)
        env_put(&launch->parts[LAUNCH_VARIABLES], variable);
}

static pid_t spawn(Keeper *keeper, unsigned child, const int *fds, const char *text, size_t size) {
    Session *session = keeper->userdata;
    const Job *job = session->s->job;

    if (child == ORDER_VARIABLES) {
        put_variables(&session->launch, text, size);
        return 0;
    }
    if (child == CHILD_SHELL)
        return shell_spawn(job, &session->account, &session->launch, fds);

    pid_t pid = fork();
    if (pid < 0)
        return log_errno(errno, "Cannot start a helper for %s", job->name);
    /* Both do it: the child before it logs, and we before the supervisor hears of it. */
    if (fds[HELPER_CGROUP] >= 0)
        (void)dprintf(fds[HELPER_CGROUP], "%i", pid);
    if (pid > 0)
        return pid;

    close_inherited(fds, HELPER_CGROUP);
    Job for_helpers = session->has_settings ? job_for_helpers(job) : *job;
    account_become(&session->account);
    helpers[child](session, &for_helpers, fds);
    _exit(EXIT_SUCCESS);
}

/* Returns the reason for a refusal, or NULL. */
static const char *open_account(Account *account, const Job *job, bool has_settings) {
    Surroundings before = has_settings ? surroundings_now() : (Surroundings){};

    if (account_look_up(account, job) < 0 || account_open_session(account, job) < 0)
        return account->refusal;
    return has_settings ? stub_launch_obstacle(&before) : NULL;
}

_noreturn_ static void be_session(const Supervisor *s, const JobSettings *settings, int channel) {
    Window window = {s->firing->verdict.window_start, s->run.slot};
    Session session = {
        .s = s,
        .has_settings = settings,
        .window = {.start = window.after, .last_success = ledger_last_success(&s->firing->file.ledger, window)},
    };
    Account *account = &session.account;
    Buffer greeting = {};

    close_inherited(&channel, 1);
    (void)alarm(2 * ACCOUNT_PATIENCE_SECONDS); /* in case the supervisor is killed */
    const char *refusal = open_account(account, s->job, settings);
    (void)alarm(0);

    if (refusal)
        (void)frame_send_data(channel, KEEPER_REFUSED, refusal, strlen(refusal), NEVER);
    else {
        session.launch = shell_launch(s->job, environment_of_run(s->job, account, &s->run, session.window));
        if (s->visit)
            shell_launch_visit(&session.launch, &s->visit->body);
        if (settings) {
            stub_launch_complete(&session.launch, s->job, account, settings);
            launch_encode(&session.launch, &greeting);
        }
        (void)keeper_serve(&(Keeper){.channel = channel, .spawn = spawn, .userdata = &session}, &greeting);
    }

    (void)alarm(ACCOUNT_PATIENCE_SECONDS);
    account_done(account);
    _exit(EXIT_SUCCESS);
}

bool session_start(KeeperLink *session, Supervisor *s, const JobSettings *settings) {
    usec_t give_up = monotonic_after(ACCOUNT_PATIENCE_SECONDS * USEC_PER_SEC);
    int link[2] = {-1, -1};

    pid_t pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, link) < 0 ? -1 : fork();
    if (pid == 0)
        be_session(s, settings, link[1]);
    closep(&link[1]);
    if (pid < 0) {
        closep(&link[0]);
        buffer_printf(&session->greeting, "cannot start a process: %m");
        return false;
    }

    keeper_link_open(session, s, link[0], pid);
    while (!session->greeting.data && session->fd >= 0 && supervisor_may_go_on(s) && monotonic_now() < give_up)
        supervisor_step(s, give_up);
    if (session->greeting.data)
        return session->ready;

    if (session->fd >= 0) {
        (void)kill(pid, SIGSTOP); /* or the end of a module's program would let it go on */
        (void)descendants_signal(pid, SIGKILL, REACH_ALL, NULL, 0);
        (void)kill(pid, SIGKILL);
    }
    buffer_puts(&session->greeting,
                session->fd >= 0 ? "the user lookup or PAM hangs" : "the user lookup or PAM has crashed");
    return false;
}

void session_put_variables(KeeperLink *session, char **variables) {
    _cleanup_(buffer_done) Buffer text = {};
    _cleanup_(launch_done) Launch launch = {};

    STRV_FOREACH(variable, variables)
        buffer_append(&text, *variable, strlen(*variable) + 1);
    if (session->greeting.size == 0)
        keeper_link_spawn(session, ORDER_VARIABLES, (int[]){-1, -1, -1, -1}, &text);
    else if (launch_decode(session->greeting.data, session->greeting.size, &launch) >= 0) {
        put_variables(&launch, text.data, text.size);
        session->greeting.size = 0;
        launch_encode(&launch, &session->greeting);
    }
}
