/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The service in which a job with settings runs: its own, or a twin. The supervisor starts it for one run, and stays
 * until it has come to rest. Each start of its stub in between, by Restart= or by hand, is one more try of that run. */

#include "runner/service-state.h"

/* Takes over `job_name`, which is the job's present one. */
void job_service_open(JobService *service, Supervisor *s, char *job_name);
void job_service_done(JobService *service);

/* Returns true when `stub` is ready for a try, and false when the service has come to rest. */
bool job_service_await(JobService *service);
/* Has the stub exit for the run's result. Returns true if the run is over although its processes keep the service. */
bool job_service_end_try(JobService *service, const KeeperLink *session);

/* For a run whose shell never started: why. May set a sentence. */
Skip job_service_reason(const JobService *service, char **ret_detail);
/* Brings the run's result in line with what PID 1 has found. */
void job_service_judge(JobService *service);

/* Lets the next run have the service, or a twin while this one's background processes last. */
void job_service_end_run(JobService *service);
/* A twin's files must stay as long as it does. */
void job_service_outlast(JobService *service);
