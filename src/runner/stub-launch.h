/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* How the shell of a job with settings gets what PAM has given the session, wherever no setting says otherwise. */

#include <sys/stat.h>

#include "ipc/launch.h"
#include "runner/account.h"
#include "systemd/job-settings.h"

typedef struct Surroundings {
    struct stat mounts, root;
} Surroundings;

Surroundings surroundings_now(void);

/* In the session, after PAM. A confinement that the job's service cannot share is a reason to refuse it; or NULL. */
const char *stub_launch_obstacle(const Surroundings *before);
void stub_launch_complete(Launch *launch, const Job *job, const Account *account, const JobSettings *settings);

/* In the supervisor: what only root can give, and a sandbox may forbid the stub to take. */
void stub_pass_limits(pid_t session, pid_t stub, const Job *job, const JobSettings *settings);
