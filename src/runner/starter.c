/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "runner/starter.h"
#include "base/alloc.h"
#include "base/strv.h"
#include "base/text.h"
#include "systemd/manager.h"

static usec_t instant_in_environment(const char *name) {
    uint64_t instant = 0;

    (void)parse_unsigned(getenv(name) ?: "", INT64_MAX, &instant);
    return (usec_t)instant;
}

time_t starter_timer_fired(void) {
    return instant_in_environment("TRIGGER_TIMER_REALTIME_USEC") / USEC_PER_SEC;
}

/* On systemd 252 that variable can hold an earlier firing, and then nothing tells who made this start. If the timer is
 * being swapped at a minute's edge, the safe guess is the one that starts nothing off schedule. */
static bool swap_may_hide_firing(usec_t timer_started) {
    const usec_t nearby = 2 * USEC_PER_SEC;
    Moment now = moment_now();

    return getenv("TRIGGER_UNIT") && floor_mod(now.realtime, SEC_PER_MINUTE * USEC_PER_SEC) < nearby &&
           (timer_started == 0 || now.monotonic - timer_started < nearby);
}

/* The TRIGGER_* variables can be stale. But a timer fires only while its service is inactive, so it made this start if
 * it has fired since the service last ended. */
void starter_ask(const OwnService *service, Wake *wake) {
    _cleanup_(manager_freep) Manager *manager = NULL;
    usec_t fired = 0, ended = 0, timer_started = 0;
    const char *name = service->job_name;

    wake->cause = CAUSE_TIMER;
    if (manager_connect(&manager) < 0 ||
        manager_get_number(manager, name, ".timer", TIMER_INTERFACE, "LastTriggerUSecMonotonic", &fired) < 0 ||
        manager_get_number(manager, service->unit, ".service", UNIT_INTERFACE, "InactiveEnterTimestampMonotonic",
                           &ended) < 0 ||
        manager_get_number(manager, name, ".timer", UNIT_INTERFACE, "ActiveEnterTimestampMonotonic", &timer_started) <
            0 ||
        (fired == 0 && swap_may_hide_firing(timer_started)))
        return;

    /* PID 1 forgets when a timer fired as soon as `apply` swaps it, which a step of the clock has both of them do. */
    fired = MAX(fired, instant_in_environment("TRIGGER_TIMER_MONOTONIC_USEC"));
    wake->cause = fired > ended ? CAUSE_TIMER : CAUSE_MANUAL;
    wake->timer_started = timer_started;
}

/* systemd does not say which start was a chained one, so all are, of a service that another unit names. */
static bool is_chained(Manager *manager, const char *name) {
    _cleanup_free_ char *unit = xasprintf("%s.service", name), *path = NULL;

    if (sd_bus_path_encode(MANAGER_PATH "/unit", unit, &path) < 0)
        return false;
    STRV_FOREACH(property, WORDS("OnSuccessOf", "OnFailureOf")) {
        _cleanup_(strv_freep) char **sources = NULL;

        if (sd_bus_get_property_strv(manager_bus(manager), MANAGER_DESTINATION, path, UNIT_INTERFACE, *property, NULL,
                                     &sources) >= 0 &&
            strv_length(sources) > 0)
            return true;
    }
    return false;
}

bool starter_wants_run(const OwnService *service, LedgerFile *file, Trigger *ret) {
    _cleanup_(manager_freep) Manager *manager = NULL;
    _cleanup_free_ char *state = NULL;
    bool connected = manager_connect(&manager) >= 0;

    /* Each start of the job's service pulls in a runner beside it: also one by a supervisor, one by Restart=, and one
     * that finds the service active, and so does nothing. */
    if (service->kind == RUNNER_BESIDE) {
        if (!ledger_file_claim(file, 0, /* take= */ true))
            return false;
        (void)ledger_file_claim(file, 0, /* take= */ false);
        if (connected && manager_get_active_state(manager, service->job_name, ".service", &state) >= 0 &&
            streq(state, "active"))
            return false;
    }

    *ret = getenv("MONITOR_UNIT") || (connected && is_chained(manager, service->job_name)) ? TRIGGER_CHAINED
                                                                                           : TRIGGER_MANUAL;
    return true;
}
