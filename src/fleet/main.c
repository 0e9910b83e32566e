/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* crontimer-fleet: the one program that talks to the fleet's database. It runs as the job's user. */

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/text.h"
#include "fleet/claim.h"
#include "fleet/database.h"
#include "query/json.h"
#include "state/store.h"

#define JOB_FD 3
#define USAGE "This program is for crontimer and crontimer-run to start."

/* claim HOST TRIGGER SLOT LATENESS_USEC, with the stored job on a descriptor. */
static int claim(char **words) {
    _cleanup_(stored_job_freep) StoredJob *stored = NULL;
    _cleanup_(buffer_done) Buffer encoded = {};
    int trigger = trigger_from_string(words[1]);
    uint64_t lateness;
    time_t slot;

    if (trigger < 0 || parse_utc(words[2], &slot) < 0 ||
        parse_unsigned(words[3], INSTANT_MAX * USEC_PER_SEC, &lateness) < 0)
        return log_failure(EINVAL, USAGE);

    int r = read_all(JOB_FD, SIZE_MAX, &encoded);
    (void)close(JOB_FD);
    if (r >= 0)
        r = store_decode(&encoded, zone_of_host(NULL), &stored);
    if (r < 0)
        return log_errno(r, "Cannot read the job");
    if (!stored->job.options.fleet)
        return log_failure(EINVAL, USAGE);

    /* A run that is being stopped has its end to report. */
    (void)signal(SIGTERM, SIG_IGN);
    (void)signal(SIGHUP, SIG_IGN);
    return claim_and_follow(&stored->job,
                            &(Run){.slot = slot, .trigger = (Trigger)trigger, .lateness = (usec_t)lateness}, words[0]);
}

/* Reads {"database", "function", "request"}, and prints {"answer"} or {"error"}. */
static int ask(void) {
    _cleanup_(json_decrefp) json_t *question = json_loadf(stdin, 0, NULL), *reply = json_object();
    _cleanup_free_ char *error = NULL;
    const char *conninfo, *function;
    json_t *request, *answer;

    if (json_unpack(question, "{s:s, s:s, s:o}", "database", &conninfo, "function", &function, "request", &request) <
            0 ||
        !json_is_object(request) || !word_in(function, "list_jobs list_runs pause"))
        return log_failure(EINVAL, USAGE);

    if (database_call(conninfo, function, request, &answer, &error) < 0)
        json_set(reply, "error", json_text(error));
    else
        json_set(reply, "answer", answer);
    return json_dumpf(reply, stdout, JSON_COMPACT) < 0 || fflush(stdout) != 0 ? -EIO : 0;
}

int main(int argc, char **argv) {
    /* The connection string is not for the job to read, nor for a core dump. */
    (void)prctl(PR_SET_DUMPABLE, 0);
    (void)signal(SIGPIPE, SIG_IGN);
    json_setup();

    int r = argc == 6 && streq(argv[1], "claim") ? claim(argv + 2)
            : argc == 2 && streq(argv[1], "ask") ? ask()
                                                 : log_failure(EINVAL, USAGE);
    return r < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
