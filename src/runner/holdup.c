/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <unistd.h>

#include "base/alloc.h"
#include "base/log.h"
#include "base/process.h"
#include "runner/environment.h"
#include "runner/holdup.h"
#include "runner/mail.h"

void holdup_report(const Job *job, const char *what) {
    const char *name = job->name;
    _cleanup_free_ char *text = xasprintf("A run of %s %s.\n"
                                          "This is the only mail about that run.\n\n"
                                          "To look:    crontimer status %s\n"
                                          "To end it:  systemctl stop %s.service\n",
                                          name, what, name, name);
    Account account = {};

    log_warning("A run of %s %s.", name, what);
    if (fork() != 0)
        return;

    close_inherited(NULL, 0);
    (void)alarm(ACCOUNT_PATIENCE_SECONDS);
    if (account_look_up(&account, job) < 0)
        _exit(EXIT_FAILURE);
    (void)alarm(0);

    Job for_helpers = job_for_helpers(job);
    account_become(&account);
    Mail mail = mail_begin(&for_helpers, &account);
    mail_append(&mail, text, strlen(text));
    mail_send(&mail);
    _exit(EXIT_SUCCESS);
}
