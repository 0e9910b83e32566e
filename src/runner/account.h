/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The job's user: looked up at each start, let in by PAM, and become in each child. */

#include "crontab/job.h"
#include "runner/session.h"

typedef struct Account {
    char *name, *home;
    uid_t uid;
    gid_t gid;
    Session session;
    char *refusal; /* why a call below failed */
} Account;

/* Also gives the calling process the user's groups, which PAM may add to and the children inherit. */
int account_look_up(Account *account, const Job *job);
/* Where the dialect's cron would. */
int account_open_session(Account *account, const Job *job);
void account_done(Account *account);

/* Like fork(). The child is the user for good, in a session of its own. If it cannot be, it exits. */
pid_t account_fork(const Account *account);

/* A pipe that the user may open again by name, as /dev/stdout or /dev/stdin. */
int pipe_for_account(const Account *account, int fds[2]);
