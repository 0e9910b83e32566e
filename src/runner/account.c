/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/process.h"
#include "runner/account.h"
#include "selinux/job-context.h"
#include "selinux/kernel.h"

/* As systemd's EXIT_USER. */
#define EXIT_IDENTITY 217

static int refuse(Account *account, char *why) {
    account->refusal = why;
    return -EPERM;
}

int account_look_up(Account *account, const Job *job) {
    errno = 0;
    const struct passwd *entry = getpwnam(job->user);
    if (!entry)
        return refuse(account, errno == 0 || errno == ENOENT ? xasprintf("there is no user %s", job->user)
                                                             : xasprintf("cannot look up the user %s: %m", job->user));

    *account = (Account){
        .name = xstrdup(entry->pw_name),
        .home = xstrdup(entry->pw_dir),
        .shell = xstrdup(entry->pw_shell),
        .uid = entry->pw_uid,
        .gid = entry->pw_gid,
    };
    if (job->source.format == FORMAT_USER && job->source.owner != 0 && job->source.owner != account->uid)
        return refuse(account, xasprintf("%s belongs to neither %s nor root", job->source.path, job->user));
    if (initgroups(account->name, account->gid) < 0)
        return refuse(account, xasprintf("cannot set the groups of %s: %m", job->user));

    char *why = job_context_find(job, &account->context);
    return why ? refuse(account, why) : 0;
}

int account_open_session(Account *account, const Job *job) {
    bool cronie = job->source.dialect == DIALECT_CRONIE;
    PamRules rules = {PAM_DIR, cronie ? "crond" : "cron", RUNTIME_DIR "/pam.d"};

    /* anacron has no PAM, and cronie leaves it out for root's system jobs. */
    if (job->source.format == FORMAT_ANACRON || (cronie && job->source.format == FORMAT_SYSTEM && account->uid == 0))
        return 0;

    const char *why = pam_session_open(&account->session, &rules, account->name);
    return why ? refuse(account, xasprintf("PAM refused %s: %s", account->name, why)) : 0;
}

void account_done(Account *account) {
    pam_session_close(&account->session);
    free(account->name);
    free(account->home);
    free(account->shell);
    free(account->context);
    free(account->refusal);
    *account = (Account){};
}

static void become(const Account *account, bool gives_way) {
    /* A child that does not exec still holds root's memory, which the user must not get at. */
    if ((account->context && selinux_set_exec_context(account->context) < 0) || process_begin_session(gives_way) < 0 ||
        setresgid(account->gid, account->gid, account->gid) < 0 ||
        setresuid(account->uid, account->uid, account->uid) < 0 || prctl(PR_SET_DUMPABLE, 0) < 0) {
        (void)log_errno(errno, "Cannot become %s", account->name);
        _exit(EXIT_IDENTITY);
    }
}

void account_become(const Account *account) {
    become(account, /* gives_way= */ false);
}

pid_t account_fork(const Account *account, bool gives_way) {
    pid_t pid = fork();

    if (pid == 0)
        become(account, gives_way);
    return pid < 0 ? log_errno(errno, "Cannot fork") : pid;
}
