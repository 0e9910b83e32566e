/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <unistd.h>

#include "base/alloc.h"
#include "base/strv.h"
#include "base/text.h"
#include "crontab/fleet.h"
#include "runner/environment.h"
#include "systemd/cron-unit.h"
#include "systemd/drop-ins.h"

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
        if (!startswith(*variable, FLEET_VARIABLE "="))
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
    _cleanup_(strv_freep) char **pams = pam_session_variables(&account->session);
    _cleanup_(unit_entries_done) UnitEntries cron = cron_unit_read_for_run(/* index= */ NULL, job->source.dialect);
    char **env = cron_unit_variables(&cron, /* root= */ NULL);

    STRV_FOREACH(variable, pams)
        env_put(&env, *variable);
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

Job job_for_helpers(const Job *job) {
    static char **harmless;
    Job copy = *job;

    if (!job->variables || !job_is_confined_by_admin(job))
        return copy;
    STRV_FOREACH(variable, job->variables)
        STRV_FOREACH(start,
                     WORDS("CRON", "MAILTO=", "MAILFROM=", "CONTENT_", "LANG", "LC_", "CURL_CA_BUNDLE=", "SSL_CERT_",
                           "PG", "http_proxy=", "https_proxy=", "no_proxy=", "HTTPS_PROXY=", "NO_PROXY="))
            if (startswith(*variable, *start))
                env_put(&harmless, *variable);
    copy.variables = harmless;
    return copy;
}
