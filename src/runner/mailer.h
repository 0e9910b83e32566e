/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The host's sendmail, called as the dialect's cron or anacron calls it. */

#include "runner/message.h"

bool mailer_exists(const Job *job);

/* Hands over the text in the file `fd`, and waits, for which SIGCHLD must be blocked. A failure is logged. */
void mailer_send(const Message *message, int fd);
