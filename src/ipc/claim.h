/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* What crontimer-fleet tells the runner about its claim to a slot, one line at a time:
 *
 *     wait DETAIL                                          any number of these, and then
 *     skip REASON DETAIL                                   this, which is the last line, or
 *     won FENCE LAST_SUCCESS EARLIER_TRIES UNTIL TROUBLE   this, and then any number of
 *     end UNTIL RESULT
 *
 * At UNTIL, on the monotonic clock, the runner must end the run, unless a later line has moved that time. So a helper
 * that is killed or stuck cannot leave a run going without its lease.
 *
 * The runner answers once, with claim_end_write(). */

#include "base/buffer.h"
#include "state/trouble.h"

#define CLAIM_LINE_MAX 512
#define FLEET_HELPER_MISSING "the package crontimer-fleet is not installed"

typedef enum ClaimStep {
    CLAIM_WAIT,
    CLAIM_SKIP,
    CLAIM_WON,
    CLAIM_END,
} ClaimStep;

typedef struct ClaimNews {
    ClaimStep step;
    Skip reason;
    char detail[CLAIM_LINE_MAX / 2];
    uint64_t fence;
    time_t last_success;    /* in the fleet, or 0 */
    unsigned earlier_tries; /* by hosts that have died */
    usec_t until;           /* NEVER for a run that need not be alone */
    Result result;          /* of a run that is ended at `until` */
    Trouble trouble;        /* what people have been told of the job, by any host */
} ClaimNews;

void claim_news_format(const ClaimNews *news, Buffer *out);
/* `line` comes from the job's user, has no newline, and is changed. */
int claim_news_parse(char *line, ClaimNews *ret);

/* As one word. */
char *claim_trouble_format(const Trouble *trouble);
/* Any other text stands for a job that is well. */
Trouble claim_trouble_parse(const char *word);

typedef struct ClaimEnd {
    Skip skip; /* if the run did not start after all */
    Trouble trouble;
    Run run;
} ClaimEnd;

/* A line "SKIP TROUBLE", and then the event that all of a run's helpers get. */
void claim_end_write(int fd, const ClaimEnd *end);
/* -EPIPE if the runner has gone without a word. */
int claim_end_read(int fd, ClaimEnd *ret);
