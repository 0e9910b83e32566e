/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/process.h"
#include "ipc/keeper.h"

#define NOT_STARTED W_EXITCODE(126, 0)

typedef struct Serving {
    Keeper *keeper;
    KeeperNews news;
    bool finished;
    int exit_status; /* as ordered, or -1 */
} Serving;

static void spawn(Serving *serving, const Frame *frame) {
    int fds[FRAME_FDS_MAX];
    size_t n_used = 0;
    SpawnOrder order;

    memcpy(&order, frame->body.data, sizeof order);
    for (size_t i = 0; i < FRAME_FDS_MAX; i++)
        fds[i] = (order.fds_given & BIT(i)) && n_used < frame->n_fds ? frame->fds[n_used++] : -1;
    order.child %= KEEPER_CHILDREN_MAX;

    pid_t pid = serving->keeper->spawn(serving->keeper, order.child, fds, frame->body.data + sizeof order,
                                       frame->body.size - sizeof order);
    serving->news.children[order.child] = MAX(pid, 0);
    serving->news.n_spawns++;
    if (order.child == KEEPER_SHELL)
        serving->news.shell_status = NOT_STARTED;
}

static void take_order(Serving *serving) {
    _cleanup_(frame_done) Frame frame = {};

    if (frame_receive(serving->keeper->channel, KEEPER_FRAME_MAX, NEVER, &frame) < 0) {
        closep(&serving->keeper->channel);
        serving->finished = true;
    } else if (frame.type == KEEPER_SPAWN && frame.body.size >= sizeof(SpawnOrder))
        spawn(serving, &frame);
    else if (frame.type == KEEPER_FINISH && frame.body.size == sizeof(int)) {
        memcpy(&serving->exit_status, frame.body.data, sizeof(int));
        serving->finished = true;
    }
}

static void take_signals(Serving *serving, int signal_fd) {
    const Keeper *keeper = serving->keeper;
    pid_t shell = serving->news.children[KEEPER_SHELL];

    for (struct signalfd_siginfo info; read(signal_fd, &info, sizeof info) == sizeof info;) {
        bool by_manager = info.ssi_pid <= 1; /* 0 from outside a PID namespace */

        if (info.ssi_signo == SIGCHLD)
            continue;
        serving->news.unit_signalled |= by_manager;
        if (keeper->is_main && shell > 0 && (!by_manager || keeper->signalled_alone))
            (void)kill(shell, (int)info.ssi_signo);
    }
}

static usec_t timeval_usec(struct timeval t) {
    return t.tv_sec * USEC_PER_SEC + t.tv_usec;
}

static void reap(KeeperNews *news) {
    struct rusage usage;
    int status;
    pid_t pid;

    while ((pid = wait4(-1, &status, WNOHANG, &usage)) > 0) {
        size_t child = 0;

        while (child < KEEPER_CHILDREN_MAX && news->children[child] != pid)
            child++;
        if (child < KEEPER_CHILDREN_MAX)
            news->children[child] = 0;
        if (child == KEEPER_SHELL)
            news->shell_status = status;
        if (child == KEEPER_SHELL || child == KEEPER_CHILDREN_MAX) {
            news->cpu += timeval_usec(usage.ru_utime) + timeval_usec(usage.ru_stime);
            news->peak_memory = MAX(news->peak_memory, (uint64_t)usage.ru_maxrss * 1024);
        }
    }
    news->has_children = pid == 0;
}

static bool is_done(const Serving *serving) {
    const KeeperNews *news = &serving->news;

    FOREACH_ARRAY(child, news->children, KEEPER_CHILDREN_MAX)
        if (*child != 0)
            return false;
    return serving->finished && (!serving->keeper->is_main || !news->has_children ||
                                 (news->unit_signalled && serving->keeper->signalled_alone));
}

int keeper_serve(Keeper *keeper, const Buffer *greeting) {
    _cleanup_close_ int signal_fd =
        signals_open((const int[]){SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, 0});
    Serving serving = {.keeper = keeper, .news.shell_status = NOT_STARTED, .exit_status = -1};

    (void)prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (signal_fd < 0 || frame_send(keeper->channel, &(Frame){.type = KEEPER_READY, .body = *greeting}, NEVER) < 0)
        return EXIT_FAILURE;

    while (!is_done(&serving)) {
        struct pollfd fds[] = {{keeper->channel, POLLIN, 0}, {signal_fd, POLLIN, 0}};

        (void)poll(fds, ELEMENTSOF(fds), -1);
        if (fds[0].revents)
            take_order(&serving);
        take_signals(&serving, signal_fd);
        reap(&serving.news);
        if (!serving.finished)
            (void)frame_send_data(keeper->channel, KEEPER_NEWS, &serving.news, sizeof serving.news, NEVER);
    }

    int status = serving.news.shell_status;
    return serving.exit_status >= 0 ? serving.exit_status
           : WIFEXITED(status)      ? WEXITSTATUS(status)
                                    : 128 + WTERMSIG(status);
}
