/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "notify/lane.h"
#include "base/alloc.h"
#include "base/digest.h"
#include "base/log.h"
#include "base/text.h"

/* Slack takes one message a second. */
#define SPACING (1100 * USEC_PER_MSEC)
#define FIRST_DELAY 15
#define LONGEST_DELAY (15 * SEC_PER_MINUTE)
#define KEPT_DAYS 7
#define FAILURES_TO_DOUBT 3

uint64_t lane_key(const Parcel *parcel, const Route *route) {
    if (route->of_host)
        return route_id(route);
    /* A program may be allowed for one job, and not for another. */
    return digest_strings(parcel->notice.texts[NOTICE_USER], *route->target == '/' ? route->job->name : "",
                          route->target, NULL);
}

Lane lane_new(const Parcel *parcel, const Route *route) {
    return (Lane){
        .key = lane_key(parcel, route),
        .owner = route->of_host ? 0 : digest_strings(parcel->notice.texts[NOTICE_USER], NULL),
        .route = route_id(route),
        .of_host = route->of_host,
        .courier = {.fd = -1},
    };
}

static void unload(Lane *lane) {
    free(TAKE_PTR(lane->carried));
    free(TAKE_PTR(lane->description));
    courier_done(&lane->courier);
}

void lane_done(Lane *lane) {
    unload(lane);
    free(lane->probed);
    free(lane->refused);
    map_done(&lane->served);
}

/* NULL unless the notice waits for this lane. */
static const Route *route_in(const Lane *lane, const Parcel *parcel) {
    FOREACH_ARRAY(route, parcel->routes.items, parcel_awaits(parcel, lane->route) ? parcel->routes.n : 0)
        if (lane_key(parcel, route) == lane->key)
            return route;
    return NULL;
}

static Parcel *next_in_round(const Lane *lane, const Backlog *backlog) {
    FOREACH_ARRAY(parcel, backlog->parcels, backlog->n_parcels)
        if (!map_get(&lane->served, parcel->notice.texts[NOTICE_USER]) && route_in(lane, parcel))
            return parcel;
    return NULL;
}

/* It stays the same while it fails, since newer notices come after it. */
static Parcel *next_parcel(Lane *lane, const Backlog *backlog) {
    if (!next_in_round(lane, backlog))
        map_done(&lane->served);
    return next_in_round(lane, backlog);
}

static Parcel *next_probe(const Lane *lane, const Backlog *backlog) {
    FOREACH_ARRAY(parcel, backlog->parcels, backlog->n_parcels)
        if (strcmp(parcel->name, lane->probed ?: "") > 0 && !streq(parcel->name, lane->refused) &&
            route_in(lane, parcel))
            return parcel;
    return NULL;
}

void lane_start(Lane *lane, const Backlog *backlog) {
    const Parcel *parcel = lane->turn == TURN_PROBE ? next_probe(lane, backlog) : NULL;

    if (!parcel && lane->turn == TURN_PROBE)
        lane->turn = TURN_REGULAR;
    parcel = parcel ?: next_parcel(lane, backlog);
    if (!parcel)
        return;

    const Route *route = route_in(lane, parcel);
    lane->carried = xstrdup(parcel->name);
    lane->description = route_describe(route);
    lane->courier = courier_start(route, &parcel->notice);
}

static void give_up(const Lane *lane, Parcel *parcel, const char *why) {
    log_error("A notice about %s will not reach %s: %s.", parcel->notice.texts[NOTICE_JOB], lane->description, why);
    parcel_settle(parcel, lane->route);
}

static void take_success(Lane *lane, Parcel *parcel) {
    if (parcel) {
        log_info("Sent the notice \"%s\" about %s to %s.", event_to_string(parcel->notice.event),
                 parcel->notice.texts[NOTICE_JOB], lane->description);
        parcel_settle(parcel, lane->route);
    }
    lane->turn = lane->turn == TURN_PROBE ? TURN_LAST_TRY : TURN_REGULAR;
    lane->failures = 0;
    lane->not_before = monotonic_after(SPACING);
}

static void note_failure(Lane *lane, const Backlog *backlog, Parcel *parcel) {
    _cleanup_free_ char *problem = xasprintf("%s: %s", lane->description, lane->courier.problem);
    usec_t expired = moment_now().realtime - KEPT_DAYS * SEC_PER_DAY * USEC_PER_SEC;

    if (lane->failures++ == 0)
        log_warning("A notice about %s is kept for later. It cannot reach %s.", parcel->notice.texts[NOTICE_JOB],
                    problem);
    parcel_note_problem(parcel, lane->of_host, problem);

    FOREACH_ARRAY(each, backlog->parcels, backlog->n_parcels)
        if (each->notice.time < expired && route_in(lane, each))
            give_up(lane, each, "it has been tried for a week");
}

static time_t delay_after_failure(const Lane *lane) {
    time_t wait = lane->courier.wait, delay = MIN(FIRST_DELAY << MIN(MAX(lane->failures, 1) - 1, 10), LONGEST_DELAY);

    /* A busy target knows best, unless it stays busy. */
    return wait > 0 && lane->failures < FAILURES_TO_DOUBT ? wait + 1 : MAX(wait + 1, delay);
}

static void keep_name(char **kept, const char *name) {
    free(*kept);
    *kept = xstrdup(name);
}

static void take_failure(Lane *lane, const Backlog *backlog, Parcel *parcel) {
    bool probing = lane->turn == TURN_PROBE, refused = lane->courier.refused;
    bool hopeless = lane->turn == TURN_LAST_TRY && refused && streq(lane->carried, lane->refused);

    lane->turn = TURN_REGULAR;
    if (probing)
        keep_name(&lane->probed, lane->carried);
    else if (parcel && hopeless)
        give_up(lane, parcel, "it refuses that notice, and takes later ones");
    else if (parcel)
        note_failure(lane, backlog, parcel);

    if (!probing && refused && lane->failures >= FAILURES_TO_DOUBT) {
        keep_name(&lane->refused, lane->carried);
        lane->turn = next_probe(lane, backlog) ? TURN_PROBE : TURN_REGULAR;
    }
    lane->not_before =
        monotonic_after(hopeless || lane->turn == TURN_PROBE ? SPACING : delay_after_failure(lane) * USEC_PER_SEC);
}

void lane_finish(Lane *lane, const Backlog *backlog) {
    if (!lane->carried || !courier_finish(&lane->courier, /* patience= */ 0))
        return;

    Parcel *parcel = backlog_find(backlog, lane->carried);
    bool in_turn = lane->turn != TURN_PROBE;

    if (lane->courier.problem)
        take_failure(lane, backlog, parcel);
    else
        take_success(lane, parcel);
    if (parcel && in_turn && !parcel_awaits(parcel, lane->route))
        *map_slot(&lane->served, parcel->notice.texts[NOTICE_USER]) = lane; /* any pointer will do */
    unload(lane);
}
