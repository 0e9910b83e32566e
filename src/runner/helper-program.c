/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <sys/mman.h>
#include <systemd/sd-journal.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/log.h"
#include "base/process.h"
#include "base/strv.h"
#include "base/text.h"
#include "runner/helper-program.h"
#include "selinux/job-context.h"
#include "selinux/kernel.h"

/* A job's domain can be entered only through a shell. */
void helper_execute(const char *const *argv, char *const *environment, const int *fds, size_t n_fds) {
    char **words = NULL;

    if (selinux_mode() != SELINUX_OFF)
        strv_extend(&words, WORDS("/bin/sh", "-c", "exec \"$@\"", "crontimer"));
    strv_extend(&words, argv);
    process_execute((const char *const *)words, environment, fds, n_fds);
}

void helper_execute_with_job(const char *const *argv, const StoredJob *stored, char *const *environment, int end,
                             int output) {
    _cleanup_close_ int job = memfd_create("job", MFD_CLOEXEC);

    if (job < 0 || write_all(job, stored->encoded.data, stored->encoded.size) < 0 || lseek(job, 0, SEEK_SET) < 0) {
        log_warning_errno(errno, "Cannot start %s for %s", path_filename(argv[0]), stored->job.name);
        return;
    }

    int complaints = sd_journal_stream_fd(path_filename(argv[0]), LOG_WARNING, /* level_prefix= */ false);
    helper_execute(argv, environment, (int[]){end, output, complaints, job}, 4);
}

void helper_execute_hosts(const Job *job, const char *const *argv, char *const *environment, const int *fds,
                          size_t n_fds) {
    char **plain = NULL;

    if (!program_has_own_domain(argv[0]) || selinux_set_exec_context(NULL) < 0)
        helper_execute(argv, environment, fds, n_fds);

    /* A variable such as BASH_ENV would run the user's code in that domain. */
    env_set(&plain, "HOME", env_get(environment, "HOME"));
    env_set(&plain, "LOGNAME", job->user);
    env_set(&plain, "PATH", job_default_path(job));
    process_execute(argv, job->source.format == FORMAT_USER ? plain : environment, fds, n_fds);
}

/* cron's domain may not look at users' files. */
bool helper_is_program(const char *path) {
    return *path == '/' && (selinux_mode() == SELINUX_OFF ? access(path, X_OK) >= 0 : !strpbrk(path, BLANKS));
}
