/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* crontimer-ping: the check-ins of one run, or with --notice one notice. runner/helper-program.h and query/courier.h
 * say how it is started. */

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/log.h"
#include "base/text.h"
#include "notify/http.h"
#include "notify/monitor.h"
#include "notify/send.h"
#include "query/json.h"
#include "state/store.h"

#define JOB_FD 3

static int check_in(int argc, char **argv) {
    _cleanup_(stored_job_freep) StoredJob *stored = NULL;
    _cleanup_(buffer_done) Buffer encoded = {};
    _cleanup_(monitor_done) Monitor monitor = {.run_id = getenv("CRONTIMER_RUN_ID")};
    uint64_t usual;

    if (argc != 2 || parse_unsigned(argv[1], DURATION_MAX, &usual) < 0 || !monitor.run_id)
        return log_failure(EINVAL, "This program is for crontimer-run to start.");

    int r = read_all(JOB_FD, SIZE_MAX, &encoded);
    if (r >= 0)
        r = store_decode(&encoded, zone_of_host(NULL), &stored);
    if (r < 0)
        return log_errno(r, "Cannot read the job of %s", monitor.run_id);

    monitor.job = &stored->job;
    monitor.usual_duration = (time_t)usual;
    r = monitor_locate(&monitor);
    if (r < 0)
        return r;

    monitor_tell(&monitor, &(Run){});
    Run end = {};
    run_end_read(STDIN_FILENO, &end);
    monitor_tell(&monitor, &end);
    return 0;
}

int main(int argc, char **argv) {
    (void)signal(SIGPIPE, SIG_IGN);
    if (argc == 2 && streq(argv[1], "--notice")) {
        json_setup();
        return send_notice() < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
    }

    /* A run that is being stopped has its end to report. This program is gone five seconds after that. */
    (void)signal(SIGTERM, SIG_IGN);
    (void)signal(SIGHUP, SIG_IGN);

    http_set_up();
    return check_in(argc, argv) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
