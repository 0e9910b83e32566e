/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <fcntl.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "crontab/stamp.h"

bool stamp_apply(Job *job, const char *stamp, time_t now, usec_t uptime) {
    int64_t today = job_day(job, now);
    struct tm tm = {};

    if (!stamp || !strptime(stamp, "%4Y%2m%2d", &tm)) {
        job->schedule.due_day = today;
        return false;
    }

    int64_t day = days_from_date(tm.tm_year + 1900, tm.tm_mon + 1, tm.tm_mday);
    bool in_doubt = day > today && uptime < STAMP_BELIEVED_FOR;
    schedule_set_last_day(&job->schedule, in_doubt ? today : day, today);
    return in_doubt;
}

void stamp_load(Job *job, const char *root, time_t now) {
    if (job->schedule.class != SCHEDULE_PERIODIC)
        return;

    _cleanup_free_ char *directory = path_below(root, STAMP_DIR), *path = xasprintf("%s/%s", directory, job->label);
    _cleanup_(buffer_done) Buffer content = {};

    (void)read_file_at(AT_FDCWD, path, 64, &content);
    (void)stamp_apply(job, content.data, now, root ? NEVER : monotonic_now());
}

int stamp_write(const Job *job, time_t started) {
    _cleanup_(buffer_done) Buffer content = {};
    _cleanup_close_ int directory = open_directory(STAMP_DIR, 0755);
    Date date = date_from_days(job_day(job, started));

    if (directory < 0)
        return directory;
    buffer_printf(&content, "%04i%02i%02i\n", date.year, date.month, date.day);
    return replace_file_at(directory, job->label, &content, 0600, /* durable= */ true);
}
