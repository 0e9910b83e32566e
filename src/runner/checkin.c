/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <systemd/sd-journal.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "config.h"
#include "runner/checkin.h"
#include "runner/helper-program.h"

void checkin_execute(const StoredJob *stored, char *const *environment, int64_t usual_seconds, int end) {
    _cleanup_free_ char *usual = xasprintf("%" PRIi64, usual_seconds);
    _cleanup_close_ int job = memfd_create("job", MFD_CLOEXEC);

    if (job < 0 || write_all(job, stored->encoded.data, stored->encoded.size) < 0 || lseek(job, 0, SEEK_SET) < 0) {
        log_warning_errno(errno, "Cannot check in for %s", stored->job.name);
        return;
    }

    int complaints = sd_journal_stream_fd("crontimer-ping", LOG_WARNING, /* level_prefix= */ false);
    helper_execute((const char *const[]){PING_PATH, usual, NULL}, environment, (int[]){end, -1, complaints, job}, 4);
}
