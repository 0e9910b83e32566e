/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* crontimer-errand JOB: has crontimer-ping give a notice to a program that the job's crontab names. The program gets
 * what the job would: its user, its environment, and a session that PAM has agreed to. query/courier.h has the rest.
 * With --url=JOB the notice is for a URL, and the sender gets only the job's user and SELinux context. */

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/exit-status.h"
#include "base/fs.h"
#include "base/strv.h"
#include "base/text.h"
#include "config.h"
#include "crontab/names.h"
#include "runner/environment.h"
#include "runner/helper-program.h"
#include "state/store.h"

static int load(const char *name, StoredJob **ret) {
    _cleanup_close_ int store = store_open(/* exclusive= */ false);

    return store < 0 ? store : store_load(store, name, zone_of_host(NULL), ret);
}

static int run_as_user(const Job *job, const Account *account, bool for_url) {
    _cleanup_(strv_freep) char **environment = for_url ? NULL : environment_of_session(job, account);

    env_set(&environment, "CRONTIMER_JOB", job->name);
    pid_t pid = account_fork(account, /* gives_way= */ false);
    if (pid == 0) {
        (void)!chdir(env_get(environment, "HOME") ?: "/");
        helper_execute(WORDS(PING_PATH, "--notice"), environment, (int[]){STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO},
                       3);
    }
    return pid < 0 ? pid : TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0)) < 0 ? -errno : 0;
}

int main(int argc, char **argv) {
    _cleanup_(stored_job_freep) StoredJob *stored = NULL;
    _cleanup_(account_done) Account account = {};
    const char *of_url = argc == 2 ? startswith(argv[1], "--url=") : NULL;

    if (argc != 2 || !job_name_is_valid(of_url ?: argv[1]) || !getenv("INVOCATION_ID"))
        return usage_error("systemd runs this. To send a notice, use: crontimer notify --test JOB");

    int r = load(of_url ?: argv[1], &stored);
    if (r >= 0)
        r = account_look_up(&account, &stored->job);
    if (r >= 0 && !of_url)
        r = account_open_session(&account, &stored->job);
    if (r >= 0)
        r = run_as_user(&stored->job, &account, of_url);
    if (r < 0)
        (void)dprintf(STDOUT_FILENO, "0 %s\n", account.refusal ?: strerror(-r));
    return EXIT_SUCCESS;
}
