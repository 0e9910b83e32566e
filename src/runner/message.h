/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The addresses, headers and choice of encoding that the dialect's cron or anacron gives a mail. */

#include "runner/account.h"
#include "runner/body.h"

typedef struct Message {
    const Job *job;
    char *to;
    char *from;         /* NULL for the dialect's default */
    char **environment; /* the job's, without CRONTIMER_* */
    char **listed;      /* those of them that the headers show */
    Body body;
    bool may_quote; /* the body, if it turns out to need that */
} Message;

/* Returns 0 if the crontab asks for no mail, and -EINVAL for a MAILTO that a mailer could take for something else.
 * Call message_done() in any case. */
int message_prepare(Message *message, const Job *job, const Account *account);
void message_done(Message *message);

/* With the empty line after them. */
void message_headers(const Message *message, const char *host, const char *charset, Buffer *out);
