/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* What a supervisor knows of the service in which its run takes place. */

#include "runner/keeper-link.h"
#include "runner/service-watch.h"
#include "systemd/job-settings.h"

/* For PID 1 to be back from a re-execution, or for room in /run. */
#define FAILURES_PATIENCE (120 * USEC_PER_SEC)

typedef struct JobService {
    Supervisor *s;
    char *job_name;
    JobSettings settings;
    ServiceWatch watch;
    unsigned number; /* of the twin; 0 for the job's own service */
    bool claimed;
    bool is_pulled; /* see unit_runner_pulls_service() */

    int listener, caller;
    sd_event_source *listening;
    KeeperLink stub;
    bool stopped; /* by PID 1, during a try */
    bool is_last_try;
    bool has_logger; /* it is no child of the stub, and may keep the service a little longer */
    char *failure;   /* the service's Result=, if it has ended as failed */
} JobService;
