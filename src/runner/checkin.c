/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <systemd/sd-journal.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/process.h"
#include "base/strv.h"
#include "base/text.h"
#include "config.h"
#include "runner/checkin.h"

pid_t checkin_start(const StoredJob *stored, const Account *account, char *const *environment, int64_t usual_seconds,
                    int *ret_outcome) {
    if (isempty(env_get(stored->job.variables, "CRON_PING")))
        return 0;

    _cleanup_free_ char *usual = xasprintf("%" PRIi64, usual_seconds);
    _cleanup_close_ int job = memfd_create("job", MFD_CLOEXEC);
    int outcome[2];

    if (job < 0 || write_all(job, stored->encoded.data, stored->encoded.size) < 0 || lseek(job, 0, SEEK_SET) < 0 ||
        pipe2(outcome, O_CLOEXEC) < 0) {
        log_warning_errno(errno, "Cannot check in for %s", stored->job.name);
        return 0;
    }

    pid_t pid = account_fork(account);
    if (pid == 0) {
        int complaints = sd_journal_stream_fd("crontimer-ping", LOG_WARNING, /* level_prefix= */ false);

        process_execute((const char *const[]){PING_PATH, usual, NULL}, environment,
                        (int[]){outcome[0], -1, complaints, job}, 4);
    }
    closep(&outcome[0]);
    *ret_outcome = outcome[1];
    return MAX(pid, 0);
}
