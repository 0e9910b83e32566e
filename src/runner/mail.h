/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Mail through the host's sendmail, in a process that is the job's user. The message gathers in a file without a
 * name, so that memory stays constant and a slow mailer never holds up the job. Failures are logged, and end there. */

#include "runner/account.h"
#include "runner/message.h"
#include "state/run.h"

typedef struct Mail {
    const Job *job;
    const Account *account;
    Message message;
    int spool;
    off_t body_start;
    bool off, truncated, has_body;
} Mail;

Mail mail_begin(const Job *job, const Account *account);
void mail_append(Mail *mail, const char *data, size_t size);
/* After either of these, the mail takes nothing more. Sending waits for the mailer, and needs SIGCHLD blocked. */
void mail_send(Mail *mail);
void mail_discard(Mail *mail);

/* Whether the crontab asks for mail about this run. */
bool mail_is_wanted(const Job *job, const Run *run, bool has_output);
