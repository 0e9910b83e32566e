/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <pwd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/exit-status.h"
#include "cli/control/fleet.h"
#include "cli/fleet.h"

static json_t *describe_pause(const Query *query) {
    const struct passwd *user = getpwuid(geteuid());
    struct utsname host = {};

    (void)uname(&host);
    _cleanup_free_ char *by = xasprintf("%s on %s", user ? user->pw_name : "someone", host.nodename);
    return json_pack("{s:o, s:o*, s:o*}", "by", json_text(by), "until",
                     query->flags & QUERY_UNTIL ? json_utc(query->until) : NULL, "reason",
                     *query->reason ? json_text(query->reason) : NULL);
}

static int change_whole_fleet(const json_t *fleet, const json_t *answer, bool pausing) {
    log_info(pausing ? "Paused all jobs in the fleet of %s, also those added later. Runs that are under way go on."
                     : "Ended the pause of all jobs in the fleet of %s.",
             fleet_first_job(fleet));
    JSON_FOREACH(job, pausing ? NULL : json_object_get(answer, "paused")) {
        log_info("%s has a pause of its own, and keeps it.", json_string_value(job) ?: "");
    }
    return EXIT_SUCCESS;
}

static int change_jobs(const json_t *fleet, const json_t *answer, bool pausing) {
    if (!pausing && json_is_object(json_object_get(answer, "pause")))
        return command_error("%s stays paused with all other jobs, until root runs crontimer resume --fleet --all.",
                             fleet_first_job(fleet));
    JSON_FOREACH(job, json_object_get(fleet, "jobs")) {
        log_info("%s %s on all hosts.", pausing ? "Paused" : "Resumed", json_string_value(job));
    }
    return EXIT_SUCCESS;
}

int fleet_set_pause(const Query *query, const char *job) {
    _cleanup_(json_decrefp) json_t *fleets = NULL, *pause = query->verb == VERB_PAUSE ? describe_pause(query) : NULL;
    bool whole = !job && !*query->user && geteuid() == 0;

    if ((query->flags & QUERY_UNTIL) && query->until <= time_now())
        return usage_error("The pause would end at a time that has passed.");

    int status = fleets_find(job, *query->user ? query->user : NULL, /* to_control= */ true, &fleets);
    if (status != EXIT_SUCCESS)
        return status;

    /* One database that is down must not leave the others running during an incident. */
    JSON_FOREACH(fleet, fleets) {
        _cleanup_free_ char *error = NULL;
        _cleanup_(json_decrefp) json_t *request =
            json_pack("{s:O*, s:O*}", "pause", pause, "jobs", whole ? NULL : json_object_get(fleet, "jobs"));
        _cleanup_(json_decrefp) json_t *answer = fleet_ask(fleet, "pause", request, &error);

        if (!answer)
            status = command_error("Cannot ask the database of %s: %s.", fleet_first_job(fleet), error);
        else
            status = (whole ? change_whole_fleet : change_jobs)(fleet, answer, pause) ?: status;
    }
    return status;
}
