/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/process.h"
#include "base/text.h"
#include "runner/mail.h"
#include "runner/output.h"
#include "runner/supervision.h"

/* For a child that goes on in our code: it must hold no lock, and keep no pipe from ending. */
static pid_t fork_as_user(Supervision *s) {
    pid_t pid = account_fork(&s->account);

    if (pid == 0) {
        int *fds[] = {&s->link, &s->signal_fd, &s->output[1], &s->drain_outcome, &s->checkin_outcome, &s->anacron_lock};

        FOREACH_ARRAY(fd, fds, ELEMENTSOF(fds))
            closep(*fd);
        ledger_file_close(&s->firing->file);
    }
    return pid;
}

void supervision_start_drain(Supervision *s) {
    int outcome[2];

    closep(&s->drain_outcome);
    if (pipe2(outcome, O_CLOEXEC) < 0) {
        log_warning_errno(errno, "Cannot read the output of %s", s->job->name);
        return;
    }

    s->drain_outcome = outcome[1];
    pid_t pid = fork_as_user(s);
    if (pid == 0) {
        output_drain(&(Drain){
            .job = s->job,
            .account = &s->account,
            .run = &s->run,
            .output = s->output[0],
            .outcome = outcome[0],
            .client = s->firing->client,
        });
        _exit(EXIT_SUCCESS);
    }
    closep(&outcome[0]);
    s->drain = MAX(pid, 0);
}

void supervision_report_holdup(Supervision *s, const char *what) {
    const char *name = s->job->name;
    _cleanup_free_ char *text = xasprintf("A run of %s %s.\n"
                                          "This is the only mail about that run.\n\n"
                                          "To look:    crontimer status %s\n"
                                          "To end it:  systemctl stop %s.service\n",
                                          name, what, name, name);

    log_warning("A run of %s %s.", name, what);
    if (!s->account.name && account_look_up(&s->account, s->job) < 0) {
        account_done(&s->account);
        return;
    }

    pid_t pid = fork_as_user(s);
    if (pid == 0) {
        Mail mail = mail_begin(s->job, &s->account);

        mail_append(&mail, text, strlen(text));
        mail_send(&mail);
        _exit(EXIT_SUCCESS);
    }
    s->notifier = MAX(pid, 0);
}

void supervision_note(const Supervision *s, const char *text) {
    (void)request_reply(s->firing->client, REPLY_NOTE, text, strlen(text));
}

static usec_t timeval_usec(struct timeval t) {
    return t.tv_sec * USEC_PER_SEC + t.tv_usec;
}

static void reap(Supervision *s) {
    struct rusage usage;
    int status;
    pid_t pid;

    while ((pid = wait4(-1, &status, WNOHANG, &usage)) > 0) {
        pid_t *helper = pid == s->drain ? &s->drain : pid == s->checkin ? &s->checkin : &s->notifier;

        if (*helper == pid) {
            *helper = 0;
            continue;
        }
        s->usage.cpu += timeval_usec(usage.ru_utime) + timeval_usec(usage.ru_stime);
        s->usage.peak_memory = MAX(s->usage.peak_memory, (uint64_t)usage.ru_maxrss * 1024);
        if (pid == s->shell) {
            s->shell = 0;
            s->shell_status = status;
        }
    }
    s->has_children = pid == 0;
}

static void end_because(Supervision *s, Result reason) {
    if (s->ending == RESULT_NONE)
        s->ending = reason;
}

void supervision_step(Supervision *s, usec_t deadline) {
    /* Most runs print nothing, so the drain starts with the first byte, and again if someone kills it. */
    struct pollfd fds[] = {
        {s->signal_fd, POLLIN, 0},
        {s->drain == 0 && s->output[1] >= 0 ? s->output[0] : -1, POLLIN, 0},
        {s->ending == RESULT_NONE && s->run.result == RESULT_NONE ? s->firing->client : -1, POLLRDHUP, 0},
    };
    usec_t left = MAX(deadline - monotonic_now(), 0);

    (void)ppoll(fds, ELEMENTSOF(fds),
                deadline == NEVER ? NULL : &(struct timespec){left / USEC_PER_SEC, left % USEC_PER_SEC * 1000}, NULL);

    for (struct signalfd_siginfo info; read(s->signal_fd, &info, sizeof info) == sizeof info;) {
        if (info.ssi_signo == SIGNAL_MAKE_WAY)
            end_because(s, RESULT_REPLACED);
        else if (info.ssi_signo == SIGTERM || info.ssi_signo == SIGINT)
            end_because(s, RESULT_STOPPED);
        s->unit_signalled |= info.ssi_signo == SIGTERM && info.ssi_pid == 1;
    }
    if (fds[2].revents)
        end_because(s, RESULT_STOPPED);

    if (fds[1].revents & POLLIN) {
        supervision_start_drain(s);
        if (s->drain == 0)
            sleep_usec(USEC_PER_SEC); /* out of processes; the job waits on its pipe meanwhile */
    }
    reap(s);
}
