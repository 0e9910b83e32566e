/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* A command is split in two. The first half answers a query for a viewer, in JSON: in this process for root, and behind
 * crontimer-user.socket for everyone else. The second half shows the answer, and needs no privilege. */

#include "base/exit-status.h"
#include "base/fs.h"
#include "base/paths.h"
#include "query/json.h"
#include "query/visible-jobs.h"
#include "state/pause.h"

#define USER_SOCKET RUNTIME_DIR "/user.socket"
#define QUERY_VERSION 2
#define QUERY_JOB_MAX 1024
#define QUERY_USER_MAX 256
#define QUERY_COUNT_MAX 100000

typedef enum Verb {
    VERB_RUN,
    VERB_PAUSE,
    VERB_RESUME,
    VERB_LIST,
    VERB_STATUS,
    VERB_HISTORY,
    VERB_NOTIFY,
    VERB_BACKFILL,
    VERB_FLEET,
    N_VERBS,
} Verb;

typedef enum QueryFlag {
    QUERY_ALL = 1 << 0,
    QUERY_SLOT = 1 << 1,
    QUERY_SINCE = 1 << 2,
    QUERY_UNTIL = 1 << 3,
    QUERY_FAILED = 1 << 4,
    QUERY_OUTPUT = 1 << 5,
    QUERY_SHELL = 1 << 6,
    QUERY_DRY_RUN = 1 << 7,
    QUERY_CANCEL = 1 << 8,
} QueryFlag;

/* Is the body of a frame of type QUERY_VERSION, as it is, so that root has nothing to parse. The reply's type is an
 * exit status, and its body the JSON {"messages", "data"}. */
typedef struct Query {
    uint32_t verb, flags, count;
    int64_t slot, since, until;
    char job[QUERY_JOB_MAX];   /* as typed; empty for none */
    char user[QUERY_USER_MAX]; /* only the jobs that run as that one; empty for all */
    char reason[PAUSE_REASON_MAX];
} Query;

typedef struct Answer {
    json_t *data;
    int fd; /* of a run's replies */
} Answer;

#define ANSWER_EMPTY ((Answer){.fd = -1})

static inline void answer_done(Answer *answer) {
    json_decref(answer->data);
    closep(&answer->fd);
}

/* An answerer says what it has to say in the log, and returns an exit status. */
typedef int Answerer(const Viewer *viewer, const Query *query, Answer *answer);
/* answer_query() picks one of the others by the verb. */
Answerer answer_query, answer_run, answer_pause, answer_resume, answer_backfill, answer_history, answer_notify,
    answer_fleet;
