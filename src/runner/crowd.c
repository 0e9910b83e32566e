/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>

#include "base/byte-lock.h"
#include "base/clock.h"
#include "base/digest.h"
#include "base/fs.h"
#include "base/paths.h"
#include "runner/crowd.h"

/* For the runners that PID 1 has started just before to show themselves. */
#define HEAD_START (50 * USEC_PER_MSEC)
#define GIVE_WAY_SECONDS 2
/* Runners that systemd is still setting up hold no lock yet. They show only in that they have made a run this late. */
#define CROWDED_LATENESS (100 * USEC_PER_MSEC)
#define EXIT_DELAY USEC_PER_SEC
/* Any nearer to its next slot, a run might have to make room for that. */
#define EXIT_DELAY_CLEARANCE (10 * USEC_PER_SEC)
#define USER_QUEUE_SECONDS 20
#define USER_START_QUEUE_SECONDS 60
#define HOST_QUEUE_SECONDS 2

enum {
    BYTE_STARTING,
    BYTE_MOVING,
    BYTE_ASKING_FOR_START,
    FIRST_BYTE_OF_USERS,
};

static int open_locks(void) {
    return open(RUNTIME_DIR "/crowd.lock", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
}

int crowd_begin_start(void) {
    int fd = open_locks();

    (void)byte_lock_try(fd, F_RDLCK, BYTE_STARTING, 1);
    return fd;
}

void crowd_give_way(void) {
    _cleanup_close_ int fd = open_locks();

    sleep_usec(HEAD_START);
    (void)byte_lock_take_within(fd, BYTE_STARTING, GIVE_WAY_SECONDS);
}

static bool was_quick_run_in_crowd(const Run *run) {
    return run->trigger == TRIGGER_TIMER && run->result == RESULT_SUCCESS && run->lateness >= CROWDED_LATENESS &&
           run->duration < EXIT_DELAY;
}

/* The timer of "@300" names no next slot, and a job with settings needs its runner's service for each start. */
static bool service_can_be_spared(const Firing *firing) {
    const Outlook *outlook = &firing->outlook;

    return firing->service->held && firing->service->kind == RUNNER_OF_JOB && outlook->more_after == 0 &&
           !outlook->backlog_waits && outlook->next - moment_now().realtime > EXIT_DELAY_CLEARANCE;
}

void crowd_put_off_exit(Supervisor *s) {
    if (was_quick_run_in_crowd(&s->run) && service_can_be_spared(s->firing))
        supervisor_pause(s, EXIT_DELAY);
}

/* Each user has two: one for moves, and the next for starts. */
static off_t first_byte_of(const char *user) {
    return FIRST_BYTE_OF_USERS + 2 * (off_t)(uint32_t)digest_strings(user, NULL);
}

int crowd_queue_for_move(const char *user) {
    int fd = open_locks();

    (void)byte_lock_take_within(fd, first_byte_of(user), USER_QUEUE_SECONDS);
    (void)byte_lock_take_within(fd, BYTE_MOVING, HOST_QUEUE_SECONDS);
    return fd;
}

int crowd_queue_for_start(Supervisor *s) {
    off_t own = first_byte_of(s->job->user) + 1;
    int fd = open_locks();

    for (int second = 0; second < USER_START_QUEUE_SECONDS && byte_lock_take_within(fd, own, 1) == -EINTR; second++) {
        supervisor_step(s, /* until= */ 0);
        if (!supervisor_may_go_on(s))
            return fd;
    }
    (void)byte_lock_take_within(fd, BYTE_ASKING_FOR_START, HOST_QUEUE_SECONDS);
    return fd;
}

int crowd_try_for_start(void) {
    _cleanup_close_ int fd = open_locks();

    int r = fd < 0 ? -errno : byte_lock_try(fd, F_WRLCK, BYTE_ASKING_FOR_START, 1);
    return r < 0 ? r : TAKE_FD(fd);
}
