/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "systemd/placement.h"
#include "base/alloc.h"
#include "base/text.h"

#define SLICE_NAME_MAX 200
#define HEADING "# One of many:\n"
/* Whenever PID 1 starts or forgets a unit, it visits all members of its slice and of each slice above. A slice costs it
 * four times as much as a service. So a new one begins at each odd square number of jobs, from this one's. */
#define FIRST_ROOT 5

typedef struct Tally {
    unsigned n_jobs, slice;
    uint8_t starts[MINUTES_PER_DAY]; /* in UTC, on any day */
} Tally;

void placer_done(Placer *placer) {
    FOREACH_ARRAY(tally, placer->tallies, placer->n_tallies)
        free(*tally);
    free(placer->tallies);
    map_done(&placer->by_user);
}

/* The minutes of a local hour in which the job may start. Those that have no calendar may start in any. */
static uint64_t minutes_of(const Job *job, unsigned hour) {
    ScheduleClass class = job->schedule.class;

    if (class == SCHEDULE_BOOT)
        return 0;
    return class == SCHEDULE_EVERY || class == SCHEDULE_AFTER_RUN ? ALL_MINUTES : job->schedule.calendar.minutes[hour];
}

Placement placer_add(Placer *placer, const Job *job, time_t now) {
    Tally **slot = (Tally **)map_slot(&placer->by_user, job->user);

    if (!*slot) {
        *slot = xcalloc(1, sizeof(Tally));
        ARRAY_APPEND(placer->tallies, placer->n_tallies, *slot);
    }

    Tally *tally = *slot;
    unsigned root = FIRST_ROOT + 2 * tally->slice;

    if (tally->n_jobs++ == root * root)
        tally->slice++;

    Placement placement = {.slice = tally->slice};
    time_t offset = zone_offset(job->zone, now) / SEC_PER_MINUTE;

    for (unsigned hour = 0; hour < 24; hour++)
        for (uint64_t minutes = minutes_of(job, hour); minutes != 0; minutes &= minutes - 1) {
            uint8_t *starts = &tally->starts[floor_mod(hour * 60 + __builtin_ctzll(minutes) - offset, MINUTES_PER_DAY)];

            if (*starts < FIRST_STARTS_MAX)
                ++*starts;
            else
                placement.waits_turn = true;
        }
    return placement;
}

/* A dash would nest one user's slice in another's, so the name is escaped as systemd-escape(1) does it. */
static void put_slice_stem(const char *user, Buffer *out) {
    buffer_puts(out, "system-cron-");
    for (const char *p = user; *p && out->size < SLICE_NAME_MAX; p++)
        if (is_alphanumerical(*p) || *p == '_' || (*p == '.' && p > user))
            buffer_putc(out, *p);
        else
            buffer_printf(out, "\\x%02x", (unsigned char)*p);
}

char *placement_slice(Placement placement, const char *user) {
    Buffer name = {};

    put_slice_stem(user, &name);
    if (placement.slice > 0) {
        buffer_putc(&name, '-');
        buffer_put_number(&name, placement.slice, 0);
    }
    buffer_puts(&name, ".slice");
    return name.data;
}

char *unit_slice_of_user(const char *user) {
    return placement_slice((Placement){}, user);
}

void placement_put(Placement placement, const char *user, Buffer *service) {
    if (placement.slice > 0 || placement.waits_turn)
        buffer_puts(service, HEADING);
    if (placement.slice > 0) {
        _cleanup_free_ char *slice = placement_slice(placement, user);

        buffer_puts(service, "Slice=");
        buffer_puts(service, slice);
        buffer_putc(service, '\n');
    }
    if (placement.waits_turn)
        buffer_puts(service, "[Unit]\nWants=" TURN_SERVICE "\nAfter=" TURN_SERVICE "\n");
}

static size_t length_before_placement(const char *text) {
    const char *heading = strstr(text, "\n" HEADING);

    return heading ? (size_t)(heading + 1 - text) : strlen(text);
}

bool placement_aside_equal(const char *a, const char *b) {
    if (!a || !b)
        return a == b;

    size_t length = length_before_placement(a);
    return length == length_before_placement(b) && memcmp(a, b, length) == 0;
}
