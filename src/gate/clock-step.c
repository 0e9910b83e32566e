/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <fcntl.h>
#include <stdlib.h>

#include "base/fs.h"
#include "base/log.h"
#include "base/paths.h"
#include "gate/clock-step.h"

#define STEP_MIN (USEC_PER_SEC / 2)
#define MARK_NAME "clock"

/* It never outlasts a boot, so it is stored as it is in memory. */
typedef struct Mark {
    Moment seen;
    usec_t latest;
} Mark;

usec_t step_between(Moment earlier, Moment later) {
    usec_t step = moment_step(earlier, later);

    return llabs(step) < STEP_MIN ? 0 : step;
}

bool step_is_correction(usec_t step) {
    return llabs(step) > CORRECTION_SECONDS * USEC_PER_SEC;
}

bool step_back_is_correction(usec_t step, time_t watermark, time_t now) {
    return step_is_correction(MIN(step, 0)) || watermark > now + CORRECTION_SECONDS;
}

static Mark read_mark(Moment now) {
    _cleanup_(buffer_done) Buffer content = {};

    if (read_file_at(AT_FDCWD, RUNTIME_DIR "/" MARK_NAME, sizeof(Mark), &content) < 0 || content.size != sizeof(Mark))
        return (Mark){.seen = now};
    return *(const Mark *)(const void *)content.data;
}

usec_t step_latest(Moment now) {
    Mark mark = read_mark(now);

    return step_between(mark.seen, now) ?: mark.latest;
}

usec_t step_unnoted(Moment now) {
    return step_between(read_mark(now).seen, now);
}

void step_note(Moment now) {
    Mark mark = read_mark(now);
    usec_t step = step_between(mark.seen, now);
    _cleanup_(buffer_done) Buffer content = {};
    _cleanup_close_ int directory = open_directory(RUNTIME_DIR, 0755);

    buffer_append(&content, &(Mark){.seen = now, .latest = step ?: mark.latest}, sizeof(Mark));
    int r = directory < 0 ? directory : rewrite_file_at(directory, MARK_NAME, &content, 0644);
    if (r < 0)
        log_warning_errno(r, "Cannot write %s/%s", RUNTIME_DIR, MARK_NAME);
}
