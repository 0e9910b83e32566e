/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The job store: one root-only file for each scheduled job, which `apply` writes and the runner reads. It holds the
 * job's text; the schedule and options are worked out again from that, by the code that read the crontab. */

#include "base/buffer.h"
#include "crontab/names.h"

#define HOST_ZONE_NAME_MAX 80

/* Since when a job has been scheduled as it is. */
typedef struct Arming {
    Moment since;   /* starts up to here are not this job's to make */
    time_t renewal; /* see plan_renewal() */
    char host_zone[HOST_ZONE_NAME_MAX];

    /* The rest are 0 unless they apply. */
    time_t away_since; /* the starts after this, up to `since`, came while its line was gone */
    /* A new random delay or "~" moves the starts. One that was made at `made` has moved to `made_until`, and one that
     * was still to come has moved into the past, to `owed`. */
    time_t made, made_until, owed;
    char drop_ins_from[JOB_NAME_MAX + 1]; /* a former name, under which it still has drop-ins */
} Arming;

typedef struct StoredJob {
    Job job;
    Arming arming;
    Buffer encoded; /* holds the job's strings */
    char **variables, **settings;
    char *file_name;
} StoredJob;

void stored_job_free(StoredJob *stored);
DEFINE_CLEANUP(StoredJob *, stored_job_free);

void store_encode(const Job *job, const Arming *arming, Buffer *out);
/* Takes over `encoded`. -EBADMSG if it is not a job. */
int store_decode(Buffer *encoded, const Zone *host_zone, StoredJob **ret);

/* Where the next of several encoded jobs starts, or `end`. */
const char *store_list_next(const char *start, const char *end);

/* Opens the store and locks it until the descriptor is closed. `apply` holds it exclusively while it moves names, so
 * that a job and its ledger are always seen together. */
int store_open(bool exclusive);
/* Likewise, but after those who came earlier, so that commands whose reads overlap cannot keep `apply` out for good.
 * Not for the runner, which must not wait for a slow command. */
int store_open_in_turn(bool exclusive);
/* The job is called as its file is, also if a rename has been cut short. */
int store_load(int store_fd, const char *name, const Zone *host_zone, StoredJob **ret);
/* Sorted by name. A file that is no job is reported and left out. */
int store_load_all(int store_fd, const Zone *host_zone, StoredJob ***ret, size_t *ret_n);
/* Likewise for a directory of jobs that are not scheduled. */
int store_load_directory(int fd, const char *path, const Zone *host_zone, StoredJob ***ret, size_t *ret_n);
void stored_jobs_free(StoredJob **jobs, size_t n);
