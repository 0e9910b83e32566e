/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <inttypes.h>

#include "base/alloc.h"
#include "base/digest.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/strv.h"
#include "base/text.h"
#include "notify/backlog.h"
#include "state/notice-queue.h"

static void parcel_done(Parcel *parcel) {
    free(parcel->name);
    notice_done(&parcel->notice);
    routes_done(&parcel->routes);
}

void backlog_done(Backlog *backlog) {
    FOREACH_ARRAY(parcel, backlog->parcels, backlog->n_parcels)
        parcel_done(parcel);
    free(backlog->parcels);
    map_done(&backlog->jobs_by_name);
    stored_jobs_free(backlog->jobs, backlog->n_jobs);
    host_targets_done(&backlog->host);
    *backlog = (Backlog){};
}

Parcel *backlog_find(const Backlog *backlog, const char *name) {
    FOREACH_ARRAY(parcel, backlog->parcels, backlog->n_parcels)
        if (streq(parcel->name, name))
            return parcel;
    return NULL;
}

uint64_t route_id(const Route *route) {
    return digest_strings(route->of_host ? "host" : "job", route->target, NULL);
}

bool parcel_awaits(const Parcel *parcel, uint64_t route) {
    _cleanup_free_ char *word = xasprintf("%" PRIx64, route);

    return !word_in(word, parcel->notice.texts[NOTICE_SENT_TO]);
}

static size_t count_awaited(const Parcel *parcel, bool of_host) {
    size_t n = 0;

    FOREACH_ARRAY(route, parcel->routes.items, parcel->routes.n)
        n += route->of_host == of_host && parcel_awaits(parcel, route_id(route));
    return n;
}

static bool is_delivered(const Parcel *parcel) {
    return count_awaited(parcel, /* of_host= */ false) + count_awaited(parcel, /* of_host= */ true) == 0;
}

static void write_back(Parcel *parcel) {
    parcel->unsaved = true;
    if (is_delivered(parcel)) {
        notice_queue_remove(/* root= */ NULL, parcel->name);
        return;
    }

    if (count_awaited(parcel, /* of_host= */ false) == 0)
        notice_set(&parcel->notice, NOTICE_PROBLEM, NULL);
    if (count_awaited(parcel, /* of_host= */ true) == 0)
        notice_set(&parcel->notice, NOTICE_HOST_PROBLEM, NULL);
    int r = notice_queue_update(/* root= */ NULL, parcel->name, &parcel->notice);
    if (r < 0)
        log_warning_errno(r, "Cannot write to %s", RUNTIME_NOTICE_DIR);
}

void parcel_settle(Parcel *parcel, uint64_t route) {
    _cleanup_(buffer_done) Buffer reached = {};

    FOREACH_ARRAY(each, parcel->routes.items, parcel->routes.n)
        if (route_id(each) == route || !parcel_awaits(parcel, route_id(each)))
            buffer_printf(&reached, "%s%" PRIx64, reached.size > 0 ? " " : "", route_id(each));
    notice_set(&parcel->notice, NOTICE_SENT_TO, reached.data);
    write_back(parcel);
}

void parcel_note_problem(Parcel *parcel, bool of_host, const char *problem) {
    NoticeText which = of_host ? NOTICE_HOST_PROBLEM : NOTICE_PROBLEM;

    if (streq(parcel->notice.texts[which], problem))
        return;
    notice_set(&parcel->notice, which, problem);
    write_back(parcel);
}

int backlog_save(Backlog *backlog) {
    _cleanup_(strv_freep) char **names = NULL;

    FOREACH_ARRAY(parcel, backlog->parcels, backlog->n_parcels)
        if (TAKE_VALUE(parcel->unsaved, false))
            strv_consume(&names, xstrdup(parcel->name));
    return names ? notice_queue_save_only(/* root= */ NULL, names) : 0;
}

/* Mending a command may rename its job, and the notices about it must still arrive. */
static const Job *job_with_origin(const Backlog *backlog, uint64_t origin) {
    FOREACH_ARRAY(stored, backlog->jobs, origin != 0 ? backlog->n_jobs : 0)
        if (notice_origin(&(*stored)->job) == origin)
            return &(*stored)->job;
    return NULL;
}

static void load_parcel(Backlog *backlog, const char *name) {
    _cleanup_(parcel_done) Parcel parcel = {.name = xstrdup(name)};

    int r = notice_queue_read(/* root= */ NULL, name, &parcel.notice);
    if (r == -EBADMSG || r == -EFBIG || r == -EISDIR) {
        log_warning("The notice %s is damaged, and is dropped.", name);
        notice_queue_remove(/* root= */ NULL, name);
        return;
    }

    usec_t age = moment_now().realtime - parcel.notice.time;
    if (r < 0 || (age >= 0 && age < BACKLOG_SETTLING)) {
        backlog->n_unread++;
        return;
    }

    const char *job_name = parcel.notice.texts[NOTICE_JOB];
    const Job *job = map_get(&backlog->jobs_by_name, job_name) ?: job_with_origin(backlog, parcel.notice.origin);
    parcel.routes = routes_find(job, &backlog->host);
    if (!is_delivered(&parcel)) {
        ARRAY_APPEND(backlog->parcels, backlog->n_parcels, TAKE_VALUE(parcel, (Parcel){}));
        return;
    }
    if (parcel.routes.n == 0)
        log_info("A notice about %s is dropped, since it has no target any more.", job_name);
    notice_queue_remove(/* root= */ NULL, name);
}

int backlog_load(Backlog *backlog) {
    _cleanup_(strv_freep) char **names = NULL;
    _cleanup_close_ int store = store_open_in_turn(/* exclusive= */ false);

    backlog_done(backlog);
    int r = store < 0 ? store : store_load_all(store, zone_of_host(NULL), &backlog->jobs, &backlog->n_jobs);
    if (r < 0)
        return log_errno(r, "Cannot read %s", JOB_STORE_DIR);
    closep(&store);
    FOREACH_ARRAY(stored, backlog->jobs, backlog->n_jobs)
        *map_slot(&backlog->jobs_by_name, (*stored)->job.name) = &(*stored)->job;

    r = notice_queue_list(/* root= */ NULL, &names);
    if (r < 0)
        return log_errno(r, "Cannot read %s", RUNTIME_NOTICE_DIR);

    backlog->host = host_targets_load(/* root= */ NULL);
    STRV_FOREACH(name, names)
        load_parcel(backlog, *name);
    return 0;
}
