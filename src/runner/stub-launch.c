/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/strv.h"
#include "base/text.h"
#include "crontab/limits.h"
#include "crontab/settings.h"
#include "runner/shell.h"
#include "runner/stub-launch.h"

Surroundings surroundings_now(void) {
    Surroundings now = {};

    (void)stat("/proc/self/ns/mnt", &now.mounts);
    (void)stat("/", &now.root);
    return now;
}

static bool is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

const char *stub_launch_obstacle(const Surroundings *before) {
    Surroundings now = surroundings_now();

    return is_same_file(&now.mounts, &before->mounts) && is_same_file(&now.root, &before->root)
               ? NULL
               : "PAM has given the session its own mounts or root directory, which a job with settings cannot share";
}

static bool names_variable(const char *text, const char *name) {
    for (const char *p = text; (p = strstr(p, name)); p++)
        if ((p == text || strchr(BLANKS "\n\"'", p[-1])) && strchr("=" BLANKS, p[strlen(name)]))
            return true;
    return false;
}

/* The stub cannot tell PID 1's default from a setting with the same value, as PATH often has. */
static bool is_set_by_settings(const char *variable, const JobSettings *settings) {
    _cleanup_free_ char *name = xstrndup(variable, strcspn(variable, "="));

    FOREACH_ARRAY(entry, settings->entries.items, settings->entries.n) {
        _cleanup_(buffer_done) Buffer file = {};

        if (entry->type_wide || isempty(entry->value))
            continue;
        if (streq(entry->key, "EnvironmentFile"))
            (void)read_file_at(AT_FDCWD, entry->value + (*entry->value == '-'), CRONTAB_SIZE_MAX, &file);
        if (names_variable(word_in(entry->key, "Environment PassEnvironment") ? entry->value : file.data ?: "", name))
            return true;
    }
    return false;
}

/* What PID 1 gives to any service, the supervisor included, is no part of cron's environment. */
static void ignore_defaults(Launch *launch, const Account *account, const JobSettings *settings) {
    _cleanup_(strv_freep) char **defaults = NULL;

    STRV_FOREACH(variable, environ)
        if (!startswith(*variable, "NOTIFY_SOCKET="))
            env_put(&defaults, *variable);
    env_set(&defaults, "USER", account->name);
    env_set(&defaults, "LOGNAME", account->name);
    env_set(&defaults, "HOME", account->home);
    env_set(&defaults, "SHELL", account->shell);
    STRV_FOREACH(variable, defaults)
        if (!is_set_by_settings(*variable, settings))
            strv_consume(&launch->parts[LAUNCH_IGNORED], xstrdup(*variable));

    strv_extend(&launch->parts[LAUNCH_IGNORED],
                WORDS("INVOCATION_ID", "SYSTEMD_EXEC_PID", "MEMORY_PRESSURE_WATCH", "MEMORY_PRESSURE_WRITE"));
    if (!job_settings_have(settings, "StandardOutput StandardError"))
        strv_extend(&launch->parts[LAUNCH_IGNORED], WORDS("JOURNAL_STREAM"));
}

static void add_unset(Launch *launch, const JobSettings *settings) {
    FOREACH_ARRAY(entry, settings->entries.items, settings->entries.n)
        if (streq(entry->key, "UnsetEnvironment") && entry->value) {
            _cleanup_free_ char *words = xstrdup(entry->value);
            char *state = NULL;

            if (!*words)
                strv_free(TAKE_PTR(launch->parts[LAUNCH_UNSET]));
            for (const char *word = strtok_r(words, BLANKS "\"'", &state); word;
                 word = strtok_r(NULL, BLANKS "\"'", &state))
                strv_consume(&launch->parts[LAUNCH_UNSET], xstrdup(word));
        }
}

static void add_options(char ***options, const JobSettings *settings) {
    _cleanup_(buffer_done) Buffer login_uid = {};
    const char *errors = job_setting(settings, "StandardError") ?: "inherit";
    bool own_output = job_setting(settings, "StandardOutput");
    mode_t mask = umask(0);

    (void)umask(mask);
    if (!job_setting(settings, "UMask"))
        strv_consume(options, xasprintf(LAUNCH_OPTION_UMASK "=%o", mask));
    if (read_file_at(AT_FDCWD, "/proc/self/loginuid", 16, &login_uid) >= 0)
        env_set(options, LAUNCH_OPTION_LOGIN_UID, login_uid.data);
    if (prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) > 0)
        env_set(options, LAUNCH_OPTION_NO_NEW_PRIVILEGES, "");
    if (own_output)
        env_set(options, LAUNCH_OPTION_OWN_OUTPUT, "");
    if (own_output || !streq(errors, "inherit"))
        env_set(options, LAUNCH_OPTION_OWN_ERRORS, "");
    if (word_in(job_setting(settings, "KillMode") ?: "control-group", "process mixed"))
        env_set(options, LAUNCH_OPTION_SIGNALLED_ALONE, "");
}

static bool gives_way(const Job *job, const JobSettings *settings) {
    return job->options.batch && !job_settings_have(settings, "CPUSchedulingPolicy IOSchedulingClass");
}

void stub_launch_complete(Launch *launch, const Job *job, const Account *account, const JobSettings *settings) {
    /* A sandbox may hide the home directory, and that is not meant to stop the job. */
    if (job_setting(settings, "WorkingDirectory"))
        strv_free(TAKE_PTR(launch->parts[LAUNCH_DIRECTORIES]));
    else
        strv_extend(&launch->parts[LAUNCH_DIRECTORIES], WORDS("/"));

    ignore_defaults(launch, account, settings);
    add_unset(launch, settings);
    add_options(&launch->parts[LAUNCH_OPTIONS], settings);
    if (gives_way(job, settings))
        env_set(&launch->parts[LAUNCH_OPTIONS], LAUNCH_OPTION_GIVES_WAY, "");
    if (account->context && !job_setting(settings, "SELinuxContext"))
        env_set(&launch->parts[LAUNCH_OPTIONS], LAUNCH_OPTION_SELINUX_CONTEXT, account->context);
}

#define LIMIT(name) [RLIMIT_##name] = "Limit" #name

void stub_pass_limits(pid_t session, pid_t stub, const Job *job, const JobSettings *settings) {
    static const char *const keys[] = {
        LIMIT(CPU),      LIMIT(FSIZE), LIMIT(DATA),   LIMIT(STACK),   LIMIT(CORE),  LIMIT(RSS),
        LIMIT(NOFILE),   LIMIT(AS),    LIMIT(NPROC),  LIMIT(MEMLOCK), LIMIT(LOCKS), LIMIT(SIGPENDING),
        LIMIT(MSGQUEUE), LIMIT(NICE),  LIMIT(RTPRIO), LIMIT(RTTIME),
    };
    struct rlimit limit;

    for (unsigned resource = 0; resource < ELEMENTSOF(keys); resource++)
        if (!job_setting(settings, keys[resource]) && prlimit(session, resource, NULL, &limit) >= 0 &&
            prlimit(stub, resource, &limit, NULL) < 0 && errno != ESRCH)
            log_warning_errno(errno, "Cannot give %s its %s", job->name, keys[resource]);

    /* A plain user's Nice= may only lower the priority that PAM gives. */
    int nice = getpriority(PRIO_PROCESS, (id_t)session);
    if (!job_setting(settings, "Nice") ||
        (settings_are_plain_users(job) && nice > 0 && nice > getpriority(PRIO_PROCESS, (id_t)stub)))
        (void)setpriority(PRIO_PROCESS, (id_t)stub, nice);
    if (gives_way(job, settings))
        shell_give_way(stub);
}
