/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* A run's session: a child of the supervisor that looks up the user and opens PAM, either of which may hang. It then
 * keeps the run's helpers, and a plain job's shell, so that they have all that PAM has set up. It closes PAM when the
 * last helper has ended, which may be long after the supervisor. */

#include "runner/keeper-link.h"
#include "systemd/job-settings.h"

typedef enum SessionChild {
    CHILD_SHELL = KEEPER_SHELL, /* with its input and its output */
    CHILD_DRAIN,
    CHILD_LOGGER,
    CHILD_CHECKIN,
    CHILD_FLEET,
    N_SESSION_CHILDREN,
    ORDER_VARIABLES = N_SESSION_CHILDREN, /* starts nothing; see session_put_variables() */
} SessionChild;

/* The descriptors of a helper, of which any may be -1. */
enum {
    HELPER_END,     /* gives the end of the run; see run_end_read() */
    HELPER_OUTPUT,  /* gives the job's output */
    HELPER_FORWARD, /* takes a copy of that, or what crontimer-fleet has to say */
    HELPER_CGROUP,  /* the cgroup.procs that it is to enter */
};

/* Returns once the session is ready or is not to be: then `greeting` has the reason, unless the run had to give up.
 * With `settings`, a ready session's greeting is the launch for the stub. */
bool session_start(KeeperLink *session, Supervisor *s, const JobSettings *settings);

/* Adds to the environment of the shell of a session that is ready. */
void session_put_variables(KeeperLink *session, char **variables);
