/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A timer searches each of its lines anew whenever it elapses. What a search finds depends on whether it sets out
 * before the clock change or after it, so systemd is asked both ways, and the night is then played through. */

#include <string.h>

#include "analysis/forecast.h"
#include "base/alloc.h"
#include "crontab/clock-changes.h"

#define NIGHT_LEAD (2 * SEC_PER_HOUR)
/* In Europe/Dublin, a search that walks into the gap drops the rest of the day. */
#define NIGHT_TAIL SEC_PER_DAY

typedef struct Searches {
    time_t change; /* of the line's own zone, or INSTANT_MAX */
    Instants from_before, from_after;
} Searches;

typedef struct Night {
    const TimerLines *lines;
    const Zone *zone;
    Transition change;
    time_t from, until, repeated;
    Searches *searches; /* one for each line */
    Instants due;
} Night;

static void night_done(Night *night) {
    FOREACH_ARRAY(searches, night->searches, night->lines->n) {
        instants_done(&searches->from_before);
        instants_done(&searches->from_after);
    }
    free(night->searches);
    instants_done(&night->due);
}

void forecast_done(Forecast *forecast) {
    FOREACH_ARRAY(fault, forecast->faults, forecast->n)
        instants_done(&fault->starts);
    free(forecast->faults);
    *forecast = (Forecast){};
}

size_t forecast_count_lost(const Forecast *forecast) {
    size_t n = 0;

    FOREACH_ARRAY(fault, forecast->faults, forecast->n)
        n += fault->kind == FAULT_LOST ? fault->starts.n : 0;
    return n;
}

Instants timer_lines_due(const TimerLines *lines, time_t after, time_t until) {
    Instants all = {};

    FOREACH_ARRAY(line, lines->items, lines->n_authored) {
        _cleanup_(instants_done) Instants due = timer_line_due(*line, after, until);

        instants_merge(&all, &due);
    }
    return all;
}

static Searches search_line(TimerLine *line, time_t from, time_t until) {
    Transition change;

    if (!zone_next_transition(line->zone, from, until, &change))
        return (Searches){.change = INSTANT_MAX, .from_before = timer_line_due(line, from, until)};

    _cleanup_(instants_done) Instants due = timer_line_due(line, from, until);
    _cleanup_(instants_done) Instants repeated =
        timer_line_walls(line, change.at + change.after, change.at + change.before);
    Searches searches = {.change = INSTANT_MAX, .from_before = timer_line_elapses(line, from, until)};

    /* Most lines are far from the change, and need no second question. */
    if (repeated.n > 0 || searches.from_before.n != due.n) {
        searches.change = change.at;
        searches.from_after = timer_line_elapses(line, change.at, until);
    }
    return searches;
}

static Night night_of(const TimerLines *lines, const Zone *zone, Transition change) {
    time_t repeated = MAX(change.before - change.after, 0);
    Night night = {
        .lines = lines,
        .zone = zone,
        .change = change,
        .from = change.at - repeated - NIGHT_LEAD,
        .until = change.at + NIGHT_TAIL,
        .repeated = repeated,
        .searches = xcalloc(lines->n, sizeof(Searches)),
    };

    night.due = timer_lines_due(lines, night.from, night.until);
    for (size_t i = 0; i < lines->n; i++)
        night.searches[i] = search_line(lines->items[i], night.from, night.until);
    return night;
}

static time_t next_elapse(const Night *night, time_t t) {
    time_t next = INSTANT_MAX;

    FOREACH_ARRAY(searches, night->searches, night->lines->n)
        next = MIN(next, instants_after(t < searches->change ? &searches->from_before : &searches->from_after, t));
    return next;
}

/* With `late`, the last elapse before the change is put off until just after it, if the spread allows that. */
static Instants play(const Night *night, bool late) {
    time_t at = night->change.at;
    Instants starts = {};

    for (time_t t = night->from; (t = next_elapse(night, t)) <= night->until;) {
        instants_add(&starts, t);
        if (late && t < at && t + night->lines->spread > at && next_elapse(night, t) >= at)
            t = at;
    }
    return starts;
}

static bool in_second_pass(const Night *night, time_t t) {
    return t >= night->change.at && t < night->change.at + night->repeated;
}

/* A time that is due once may start in either pass. */
static bool is_lost(const Night *night, const Instants *starts, time_t t) {
    time_t twin = t + night->repeated;

    return instants_have(&night->due, t) && !instants_have(starts, t) &&
           !(in_second_pass(night, twin) && instants_have(starts, twin) && !instants_have(&night->due, twin));
}

static bool has_fault(const Night *night, const Instants *starts, FaultKind kind, time_t t) {
    bool twin_due = in_second_pass(night, t) && instants_have(&night->due, t - night->repeated);

    if (kind == FAULT_LOST)
        return is_lost(night, starts, t);
    if (!instants_have(starts, t) || instants_have(&night->due, t))
        return false;
    return kind == FAULT_DOUBLED ? twin_due && instants_have(starts, t - night->repeated) : !twin_due;
}

static time_t first_skipped_wall(const Night *night) {
    const Transition *change = &night->change;
    time_t first = INSTANT_MAX;

    FOREACH_ARRAY(line, night->lines->items, night->lines->n_authored) {
        _cleanup_(instants_done) Instants walls =
            timer_line_walls(*line, change->at + change->before, change->at + change->after);

        if ((*line)->zone == night->zone)
            first = MIN(first, instants_after(&walls, 0));
    }
    return first < INSTANT_MAX ? first : 0;
}

static bool is_reported(const Forecast *forecast, time_t t) {
    FOREACH_ARRAY(fault, forecast->faults, forecast->n)
        if (instants_have(&fault->starts, t))
            return true;
    return false;
}

static void add_faults(Forecast *forecast, const Night *night, time_t now) {
    _cleanup_(instants_done) Instants prompt = play(night, /* late= */ false), late = play(night, /* late= */ true);

    for (FaultKind kind = 0; kind < N_FAULT_KINDS; kind++) {
        /* A start that only a late elapse swallows is swallowed on any other day too. */
        const Instants *candidates[] = {kind == FAULT_LOST ? &night->due : &prompt, kind == FAULT_LOST ? NULL : &late};
        Fault faults[2] = {};

        FOREACH_ARRAY(set, candidates, ELEMENTSOF(candidates))
            for (time_t t = now; *set && (t = instants_after(*set, t)) < INSTANT_MAX;) {
                bool if_prompt = has_fault(night, &prompt, kind, t), if_late = has_fault(night, &late, kind, t);

                if ((if_prompt || (if_late && kind != FAULT_LOST)) && !is_reported(forecast, t))
                    instants_add(&faults[!(if_prompt && if_late)].starts, t);
            }

        FOREACH_ARRAY(fault, faults, ELEMENTSOF(faults)) {
            if (fault->starts.n == 0)
                continue;

            bool moved = kind == FAULT_LOST && fault->starts.items[0] == night->change.at;
            *fault = (Fault){kind,          fault == faults, night->zone,
                             night->change, fault->starts,   moved ? first_skipped_wall(night) : 0};
            ARRAY_APPEND(forecast->faults, forecast->n, *fault);
        }
    }
}

static bool is_first_in_its_zone(const TimerLines *lines, size_t index) {
    for (size_t i = 0; i < index; i++)
        if (lines->items[i]->zone == lines->items[index]->zone)
            return false;
    return true;
}

Forecast forecast_timer(const TimerLines *lines, time_t now) {
    Forecast forecast = {};

    for (size_t i = 0; i < lines->n_authored; i++) {
        const Zone *zone = lines->items[i]->zone;

        for (Transition change = {.at = now - NIGHT_TAIL};
             is_first_in_its_zone(lines, i) && zone_next_transition(zone, change.at, now + FORECAST_SPAN, &change);) {
            _cleanup_(night_done) Night night = night_of(lines, zone, change);

            add_faults(&forecast, &night, now);
        }
    }
    return forecast;
}

const char *fault_kind_to_string(FaultKind kind) {
    static const char *const names[] = {[FAULT_LOST] = "lost", [FAULT_DOUBLED] = "doubled", [FAULT_EXTRA] = "extra"};

    return names[kind];
}

/* "01:15 GMT", with seconds if it has any. */
static char *time_in_words(const Fault *fault, time_t t) {
    if (t == fault->change.at && fault->skipped_wall != 0)
        return xstrdup(wall_time_text(fault->skipped_wall).text);

    TimeText full = zone_format(fault->zone, t);
    const char *time = strchr(full.text, ':') - strlen("01");
    return xasprintf("%.*s%s", t % SEC_PER_MINUTE == 0 ? 5 : 8, time, strrchr(time, ' '));
}

char *fault_in_words(const Fault *fault) {
    static const char *const verbs[][2] = {
        [FAULT_LOST] = {"may lose", "loses"},
        [FAULT_DOUBLED] = {"may repeat", "repeats"},
        [FAULT_EXTRA] = {"may add", "adds"},
    };
    const Instants *starts = &fault->starts;
    _cleanup_free_ char *first = time_in_words(fault, starts->items[0]),
                        *last = time_in_words(fault, starts->items[starts->n - 1]),
                        *change = change_in_words(&fault->change);
    _cleanup_free_ char *which =
        starts->n > 1 ? xasprintf("%zu starts, from %s to %s", starts->n, first, last)
                      : xasprintf("%s %s", fault->kind == FAULT_LOST ? "the start for" : "a start at", first);

    return xasprintf("It %s %s%s: %s.", verbs[fault->kind][fault->certain], which,
                     fault->certain ? "" : ", depending on its delay", change);
}
