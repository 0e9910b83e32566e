/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* crontimer-run JOB: the main process of a job's service. It asks the gate, and forks a supervisor for each run that
 * is due. A timer cannot start a service that is active, so when the next slot comes near, it moves the run to a scope
 * and exits. */

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/process.h"
#include "base/text.h"
#include "config.h"
#include "crontab/names.h"
#include "runner/firing.h"
#include "runner/scope.h"
#include "runner/supervisor.h"
#include "state/journal.h"

/* How long before the next slot a run is moved out of the service. */
#define HANDOFF_LEAD (3 * USEC_PER_SEC)
/* A slot closer than this might come before PID 1 has seen us exit, so we stay for it. */
#define EXIT_MARGIN (250 * USEC_PER_MSEC)

/* When several slots are due at once, how long each run has the service before the next starts beside it. */
#define BACKLOG_SPACING (10 * USEC_PER_SEC)

typedef struct Service {
    const char *name;
    int signal_fd;
    bool stopping;
    int exit_status;
} Service;

static void take_signals(Service *service) {
    for (int signal; (signal = signals_read(service->signal_fd)) > 0;)
        service->stopping |= signal == SIGTERM || signal == SIGINT;
}

/* Fires at `t` on the wall clock, and when that clock is set. */
static int open_alarm(usec_t t) {
    struct itimerspec when = {.it_value = {.tv_sec = MAX(t / USEC_PER_SEC, 1), .tv_nsec = t % USEC_PER_SEC * 1000}};
    _cleanup_close_ int fd = timerfd_create(CLOCK_REALTIME, TFD_CLOEXEC);

    if (fd < 0 || timerfd_settime(fd, TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET, &when, NULL) < 0)
        return log_errno(errno, "Cannot set a timer");
    return TAKE_FD(fd);
}

static void take_report(Service *service, const Firing *firing, pid_t supervisor, int link, bool moved) {
    Report report;

    if (TEMP_FAILURE_RETRY(recv(link, &report, sizeof report, 0)) != sizeof report) {
        log_error("The supervisor of %s ended without a report.", service->name);
        (void)waitpid(supervisor, NULL, 0);
        firing_close_interrupted(service->name);
        service->exit_status = EXIT_FAILURE;
        return;
    }

    service->exit_status = report.exit_status;
    /* Whatever is in the service when we exit gets killed. */
    if (!report.leftovers || service->stopping || moved ||
        scope_adopt(&firing->stored->job, SCOPE_LEFTOVERS, supervisor, getpid()) < 0) {
        (void)shutdown(link, SHUT_RDWR);
        if (!report.leftovers && !moved)
            (void)waitpid(supervisor, NULL, 0);
    }
}

static int open_handoff_alarm(const Firing *firing) {
    usec_t now = moment_now().realtime, t = firing->next - MIN(HANDOFF_LEAD, (firing->next - now) / 2);

    if (firing->next == 0)
        return -1;
    return open_alarm(firing->verdict.more ? MIN(t, now + BACKLOG_SPACING) : t);
}

/* A step of the clock that changes nothing for the job is no reason to leave the service. */
static bool alarm_has_rung(const Firing *firing, int *alarm) {
    uint64_t count;
    bool rung = read(*alarm, &count, sizeof count) > 0;

    closep(alarm);
    if (rung || !firing_next_holds(firing))
        return true;
    *alarm = open_handoff_alarm(firing);
    return false;
}

/* Returns once the run has ended, or has left the service. */
static void mind_run(Service *service, const Firing *firing, pid_t supervisor, int link) {
    _cleanup_close_ int alarm = open_handoff_alarm(firing);
    bool moved = false;

    for (bool wanted = false; !service->stopping && !moved;) {
        struct pollfd fds[] = {{link, POLLIN, 0}, {service->signal_fd, POLLIN, 0}, {alarm, POLLIN, 0}};

        /* A move that has failed is tried again, since PID 1 may be re-executing. */
        (void)poll(fds, ELEMENTSOF(fds), wanted ? 1000 : -1);
        take_signals(service);
        if (fds[0].revents || service->stopping)
            break;

        wanted |= fds[1].revents || (fds[2].revents && alarm_has_rung(firing, &alarm));
        moved = wanted && scope_adopt(&firing->stored->job, SCOPE_RUN, supervisor, getpid()) >= 0;
    }

    /* From here on the supervisor's send() fails, so each report is either read or known to be unheard. */
    if (moved && (shutdown(link, SHUT_RD) < 0 || recv(link, &(char){0}, 1, MSG_PEEK) <= 0))
        return;
    /* Only we may have been told. If it was PID 1, its own signal to the supervisor comes first. */
    if (service->stopping && poll(&(struct pollfd){link, POLLIN, 0}, 1, 1000) <= 0)
        (void)kill(supervisor, SIGTERM);
    take_report(service, firing, supervisor, link, moved);
}

static void start_run(Service *service, Firing *firing) {
    int link[2];

    pid_t supervisor = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, link) < 0 ? -1 : fork();
    if (supervisor < 0) {
        log_warning_errno(errno, "Cannot start a supervisor for %s", service->name);
        firing_skip(firing, SKIP_MISSED);
        service->exit_status = EXIT_FAILURE;
        return;
    }
    if (supervisor == 0) {
        closep(&link[0]);
        closep(&service->signal_fd);
        supervise(firing, link[1]);
    }

    /* The supervisor has the ledger and its lock now. */
    closep(&link[1]);
    firing_let_go(firing);
    mind_run(service, firing, supervisor, link[0]);
    closep(&link[0]);
}

/* Whether something came up while we held the service. If so, sets the wake for it. */
static bool look_again(Service *service, const Firing *firing, Wake *wake) {
    Moment now = moment_now();
    usec_t step = step_between(firing->decided, now);

    *wake = (Wake){.cause = CAUSE_LOOK, .since = (firing->decided.realtime + MIN(step, 0)) / USEC_PER_SEC};
    if (firing->verdict.more)
        *wake = (Wake){.cause = CAUSE_KICK, .since = firing->verdict.run.slot + firing->stored->job.schedule.delay};
    else if (firing->next != 0 && firing->next - now.realtime < EXIT_MARGIN)
        sleep_usec(firing->next - now.realtime);
    else if (step == 0 && !request_is_pending(service->name))
        return false;

    take_signals(service);
    return !service->stopping;
}

static int run(const char *name) {
    Service service = {.name = name, .signal_fd = signals_open((const int[]){SIGTERM, SIGINT, REQUEST_SIGNAL, 0})};
    Wake wake = {.cause = CAUSE_UNKNOWN};

    if (service.signal_fd < 0)
        return EXIT_FAILURE;

    for (;;) {
        _cleanup_(firing_done) Firing firing = FIRING_EMPTY;

        take_signals(&service); /* a request that was signalled before now is seen below */
        int r = firing_begin(&firing, name, wake);
        if (r < 0)
            return r == -ENOENT ? EXIT_SUCCESS : EXIT_FAILURE;
        if (r > 0 && service.stopping)
            firing_skip(&firing, SKIP_STOPPED);
        else if (r > 0)
            start_run(&service, &firing);
        else if (firing.unreported != 0)
            service.exit_status = firing.unreported;
        ledger_save_unsaved();
        /* A failed service of a job that is gone would stay for good. */
        if (service.exit_status != EXIT_SUCCESS && !firing_job_exists(name))
            return EXIT_SUCCESS;
        if (service.stopping || !look_again(&service, &firing, &wake))
            return service.exit_status;
    }
}

int main(int argc, char **argv) {
    static const char usage[] = "Usage: crontimer-run JOB\nsystemd runs this. To run a job now, use: crontimer run JOB";

    if (argc == 2 && word_in(argv[1], "-h --help --version")) {
        (void)puts(streq(argv[1], "--version") ? "crontimer-run " PROJECT_VERSION : usage);
        return EXIT_SUCCESS;
    }
    if (argc != 2 || !job_name_is_valid(argv[1]) || !getenv("INVOCATION_ID")) {
        (void)fprintf(stderr, "%s\n", usage);
        return 2;
    }

    log_set_sink(log_to_journal);
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN); /* pam_limits sets the user's limits on the supervisor too */
    return run(argv[1]);
}
