/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* A notice as it waits to be sent. It holds no target, command or output: those are looked up for each try, so that a
 * corrected target gets what has been kept. */

#include "base/buffer.h"
#include "crontab/job.h"
#include "state/journal.h"
#include "state/trouble.h"

/* It has targets for the notices of all jobs. */
#define HOST_TARGETS_FILE "/etc/crontimer-notify.conf"
#define NOTICE_SIZE_MAX 8192

typedef enum NoticeText {
    NOTICE_JOB,
    NOTICE_USER,
    NOTICE_FILE,
    NOTICE_SCHEDULE,
    NOTICE_ZONE,
    NOTICE_DETAIL,       /* why a slot was skipped, or how a run is stuck */
    NOTICE_SENT_TO,      /* a word for each target that has it */
    NOTICE_PROBLEM,      /* why it has not reached one of the job's targets */
    NOTICE_HOST_PROBLEM, /* or one of the host's */
    N_NOTICE_TEXTS,
} NoticeText;

typedef struct Notice {
    Event event;
    usec_t time;
    time_t since;   /* when the trouble began */
    unsigned count; /* of its bad outcomes */
    unsigned line;
    uint64_t origin; /* see notice_origin() */
    Run run;
    Skip reason;
    time_t last_slot;
    Usage usage;                 /* known if it has tries */
    char *texts[N_NOTICE_TEXTS]; /* printable, and never NULL */
} Notice;

void notice_done(Notice *notice);

/* With all that comes from the job. */
Notice notice_new(Event event, const Job *job);
/* Cuts a long text. NULL is the empty one. */
void notice_set(Notice *notice, NoticeText which, const char *text);

/* The same for all of a crontab's jobs with the same user and targets, and so also after a rename. 0 without targets.
 */
uint64_t notice_origin(const Job *job);
/* Whether anyone would hear of this job's trouble. */
bool notice_has_audience(const Job *job);

void notice_format(const Notice *notice, Buffer *out);
/* Changes `text`. -EBADMSG if it is damaged. */
int notice_parse(char *text, Notice *ret);
