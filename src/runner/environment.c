/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <unistd.h>

#include "base/alloc.h"
#include "base/strv.h"
#include "base/text.h"
#include "runner/environment.h"

static void set_default(char ***env, const char *name, const char *value) {
    if (!env_get(*env, name))
        env_set(env, name, value);
}

char **environment_of_crontab(const Job *job, const Account *account) {
    bool cronie = job->source.dialect == DIALECT_CRONIE, anacron = job->source.format == FORMAT_ANACRON;
    char **env = NULL;

    /* These pass on the locale and sender that systemd gave their daemon. Debian's cron gets it from PAM. */
    if (cronie || anacron)
        STRV_FOREACH(own, environ)
            if (startswith(*own, "LANG=") || startswith(*own, "LANGUAGE=") || startswith(*own, "LC_") ||
                startswith(*own, "MAILFROM="))
                env_put(&env, *own);

    STRV_FOREACH(variable, job->variables)
        env_put(&env, *variable);

    set_default(&env, "SHELL", "/bin/sh");
    set_default(&env, "HOME", account->home);
    set_default(&env, "PATH", job_default_path(job));
    env_set(&env, "LOGNAME", account->name);
    if (cronie)
        env_set(&env, "USER", account->name);
    return env;
}

char **environment_of_session(const Job *job, const Account *account) {
    _cleanup_(strv_freep) char **own = environment_of_crontab(job, account);
    char **env = session_variables(&account->session);

    STRV_FOREACH(variable, own)
        env_put(&env, *variable);
    return env;
}

char **environment_of_run(const Job *job, const Account *account, const Run *run, RunWindow window) {
    _cleanup_free_ char *id = run_id(job->name, run);
    char **env = environment_of_session(job, account);

    env_set(&env, "CRONTIMER_JOB", job->name);
    env_set(&env, "CRONTIMER_RUN_ID", id);
    env_set(&env, "CRONTIMER_WINDOW_START", format_utc(window.start).text);
    env_set(&env, "CRONTIMER_WINDOW_END", format_utc(run->slot).text);
    env_set(&env, "CRONTIMER_LAST_SUCCESS", window.last_success != 0 ? format_utc(window.last_success).text : "");
    return env;
}
