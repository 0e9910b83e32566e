/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* crontimer-notify: has the queued notices sent, and stays until there are none. It runs as root and has no network. */

#include <errno.h>
#include <poll.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/exit-status.h"
#include "base/fs.h"
#include "base/strv.h"
#include "notify/lane.h"
#include "query/json.h"
#include "state/notice-queue.h"

/* A user's slow targets hold up only that user's other ones. */
#define COURIERS_PER_OWNER_MAX 4
#define DISK_RETRY (SEC_PER_MINUTE * USEC_PER_SEC)

typedef struct Dispatcher {
    Backlog backlog;
    Lane *lanes;
    size_t n_lanes;
    int inotify;
    usec_t load_at, save_at; /* monotonic, or NEVER */
} Dispatcher;

static void dispatcher_done(Dispatcher *d) {
    FOREACH_ARRAY(lane, d->lanes, d->n_lanes)
        lane_done(lane);
    free(d->lanes);
    backlog_done(&d->backlog);
    closep(&d->inotify);
}

static void open_lane(Dispatcher *d, const Parcel *parcel, const Route *route) {
    uint64_t key = lane_key(parcel, route);

    FOREACH_ARRAY(lane, d->lanes, d->n_lanes)
        if (lane->key == key)
            return;
    ARRAY_APPEND(d->lanes, d->n_lanes, lane_new(parcel, route));
}

static int load(Dispatcher *d) {
    int r = backlog_load(&d->backlog);
    if (r < 0)
        return r;

    FOREACH_ARRAY(parcel, d->backlog.parcels, d->backlog.n_parcels)
        FOREACH_ARRAY(route, parcel->routes.items, parcel->routes.n)
            if (parcel_awaits(parcel, route_id(route)))
                open_lane(d, parcel, route);
    d->load_at = d->backlog.n_unread > 0 ? monotonic_after(BACKLOG_SETTLING) : NEVER;
    d->save_at = 0;
    return 0;
}

static bool may_start(const Dispatcher *d, const Lane *lane, usec_t now) {
    size_t n_busy = 0;

    if (lane->carried || lane->not_before > now)
        return false;
    FOREACH_ARRAY(other, d->lanes, d->n_lanes)
        n_busy += other->carried && other->owner == lane->owner;
    return n_busy < COURIERS_PER_OWNER_MAX;
}

/* A lane that is ready and has nothing to carry is closed. */
static void start_couriers(Dispatcher *d, usec_t now) {
    for (size_t i = 0; i < d->n_lanes;) {
        Lane *lane = &d->lanes[i];

        if (may_start(d, lane, now)) {
            lane_start(lane, &d->backlog);
            if (!lane->carried) {
                lane_done(lane);
                *lane = d->lanes[--d->n_lanes];
                continue;
            }
        }
        i++;
    }
}

/* Each new try is to use the targets as they are by then. */
static bool wants_load(const Dispatcher *d, usec_t now) {
    FOREACH_ARRAY(lane, d->lanes, d->n_lanes)
        if (lane->failures > 0 && may_start(d, lane, now))
            return true;
    return d->load_at <= now;
}

/* What happens to a notice that is loaded is our own doing. */
static void take_events(Dispatcher *d) {
    _Alignas(struct inotify_event) char events[4096];

    for (ssize_t size; (size = read(d->inotify, events, sizeof events)) > 0;)
        for (const char *next = events; next < events + size;) {
            const struct inotify_event *event = (const void *)next;

            if (event->len == 0 || !backlog_find(&d->backlog, event->name))
                d->load_at = MIN(d->load_at, monotonic_after(BACKLOG_SETTLING));
            next += sizeof *event + event->len;
        }
}

static void await_news(Dispatcher *d, usec_t now) {
    _cleanup_free_ struct pollfd *fds = xcalloc(d->n_lanes + 1, sizeof(struct pollfd));
    usec_t until = MIN(d->load_at, d->save_at);
    size_t n = 0;

    fds[n++] = (struct pollfd){.fd = d->inotify, .events = POLLIN};
    FOREACH_ARRAY(lane, d->lanes, d->n_lanes)
        if (lane->carried) {
            fds[n++] = (struct pollfd){.fd = lane->courier.fd, .events = POLLIN};
            until = MIN(until, lane->courier.deadline);
        } else if (lane->not_before > now)
            until = MIN(until, lane->not_before);

    (void)poll(fds, n, until == NEVER ? -1 : (int)(MAX(until - monotonic_now() + USEC_PER_MSEC, 0) / USEC_PER_MSEC));
    take_events(d);
}

/* crontimer-notify.path starts us again at once unless both directories are empty. */
static bool is_finished(Dispatcher *d) {
    _cleanup_(strv_freep) char **names = NULL;

    if (d->n_lanes > 0 || d->load_at != NEVER || d->save_at != NEVER)
        return false;
    if (notice_queue_list(/* root= */ NULL, &names) >= 0 && !names[0])
        return true;
    d->load_at = monotonic_after(DISK_RETRY);
    return false;
}

static int dispatch(void) {
    _cleanup_(dispatcher_done) Dispatcher d = {.inotify = inotify_init1(IN_CLOEXEC | IN_NONBLOCK)};

    int r = notice_queue_restore(/* root= */ NULL);
    if (r < 0)
        log_warning_errno(r, "Cannot take over the notices in %s", NOTICE_DIR);
    if (d.inotify < 0 || inotify_add_watch(d.inotify, RUNTIME_NOTICE_DIR, IN_MOVED_TO) < 0)
        return log_errno(errno, "Cannot watch %s", RUNTIME_NOTICE_DIR);

    for (;;) {
        FOREACH_ARRAY(lane, d.lanes, d.n_lanes)
            lane_finish(lane, &d.backlog);
        if (backlog_save(&d.backlog) < 0)
            d.save_at = MIN(d.save_at, monotonic_after(DISK_RETRY));

        usec_t now = monotonic_now();
        r = wants_load(&d, now) ? load(&d) : 0;
        if (r < 0)
            return r;

        start_couriers(&d, now);
        if (d.save_at <= now)
            d.save_at = notice_queue_save(/* root= */ NULL) < 0 ? monotonic_after(DISK_RETRY) : NEVER;
        if (is_finished(&d))
            return 0;
        await_news(&d, now);
    }
}

int main(int argc, char **argv) {
    (void)argv;
    if (argc != 1 || !getenv("INVOCATION_ID"))
        return usage_error("systemd runs this. To send a notice, use: crontimer notify --test JOB");

    json_setup();
    log_to_journal_if_stderr_leads_there();
    return dispatch() < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
