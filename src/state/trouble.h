/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Which of a job's outcomes are worth a notice. Nothing here has an effect outside its arguments.
 * docs/reference/notices.md gives the rules. */

#include "crontab/job.h"
#include "state/run.h"

typedef enum Event {
    EVENT_NONE,
    EVENT_FAILED,
    EVENT_MISSED,
    EVENT_STUCK,
    EVENT_RECOVERED,
    EVENT_TEST,
} Event;

const char *event_to_string(Event event);
/* -1 for an unknown word. */
int event_from_string(const char *s);

/* What people have been told of a job. Hosts that share a job can share this too: put the shared one into the ledger
 * before an outcome is recorded, and take it out afterwards. */
typedef struct Trouble {
    time_t since;      /* 0 while the job is well */
    time_t latest;     /* its last bad outcome; this and `relapses` outlast a recovery */
    time_t told;       /* its last notice */
    unsigned count;    /* of bad outcomes in this trouble */
    unsigned relapses; /* how often in a row trouble came back within a day */
} Trouble;

/* How long a run may last before it counts as stuck, or 0 for no limit. `usual` is 0 before the first success. */
usec_t stuck_after(const Job *job, usec_t usual);

/* What an outcome stands for. `newest_slot` is the ledger's watermark. */
Event event_of_end(const Run *run, time_t newest_slot);
Event event_of_skip(const Trouble *trouble, const Run *run, Skip reason, time_t newest_slot);
Event event_of_long_run(const Run *run, time_t newest_slot);

/* Takes in an event, and returns whether it is to be told. */
bool trouble_note(Trouble *trouble, Event event, Trigger trigger, time_t now);
