/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Whether a run may start now, as a function of what is known. admission.h acts on it. */

#include "crontab/options.h"
#include "state/run.h"

typedef struct AdmissionFacts {
    Overlap policy;
    bool scheduled;
    bool fleet; /* which applies the policy itself */
    bool first_look;
    unsigned running;    /* other runs of the job */
    bool only_backlog;   /* all of those are for past slots */
    bool earlier_queued; /* an earlier slot of this anacrontab job still waits for its turn */
    bool holdup_reported;
    bool too_early; /* for the delay after a boot */
    Skip give_up;   /* it is stopped, superseded or past its deadline */
} AdmissionFacts;

typedef struct AdmissionRuling {
    Skip skip; /* SKIP_NONE unless it is never to start */
    bool wait;
    bool supersede_waiting, replace_running, report_holdup;
} AdmissionRuling;

AdmissionRuling admission_rule(const AdmissionFacts *facts);
