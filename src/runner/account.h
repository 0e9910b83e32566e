/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The job's user: looked up at each start, let in by PAM, and become in each child. */

#include "crontab/job.h"
#include "runner/pam.h"

/* For the lookup and PAM together, and again for closing the session. */
#define ACCOUNT_PATIENCE_SECONDS 900

typedef struct Account {
    char *name, *home, *shell;
    uid_t uid;
    gid_t gid;
    char *context; /* SELinux's, for each program that a child starts; may be NULL */
    PamSession session;
    char *refusal; /* why a call below failed */
} Account;

/* Also gives the calling process the user's groups, which PAM may add to and the children inherit. */
int account_look_up(Account *account, const Job *job);
/* Where the dialect's cron would. */
int account_open_session(Account *account, const Job *job);
void account_done(Account *account);

/* Makes the process the user for good, in a session of its own. If it cannot be, it exits. */
void account_become(const Account *account);
/* Like fork(), with a child that has done that. */
pid_t account_fork(const Account *account, bool gives_way);
