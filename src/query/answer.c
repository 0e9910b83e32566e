/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "query/diagnose-notices.h"
#include "query/query.h"

static int answer_list(const Viewer *viewer, const Query *query, Answer *answer) {
    _cleanup_(overview_done) Overview overview = OVERVIEW_EMPTY;

    int status = overview_take(&overview, viewer, query->job, query->user);
    if (status == EXIT_SUCCESS)
        answer->data = overview_to_json(&overview, viewer);
    return status;
}

static int answer_status(const Viewer *viewer, const Query *query, Answer *answer) {
    _cleanup_(overview_done) Overview overview = OVERVIEW_EMPTY;

    int status = overview_take(&overview, viewer, query->job, query->user);
    if (status != EXIT_SUCCESS)
        return status;

    Diagnosis diagnosis = {json_array(), json_array()};
    diagnose_host(&diagnosis, &overview, viewer);
    FOREACH_ARRAY(standing, overview.standings, overview.n_standings)
        diagnose_job(&diagnosis, &overview, standing);
    diagnose_notices(&diagnosis, &overview, viewer);

    answer->data = json_pack("{s:o, s:b, s:o, s:o, s:o}", "time", json_utc(overview.now.realtime / USEC_PER_SEC),
                             "scheduled", overview.visible.scheduled, "problems", diagnosis.problems, "notes",
                             diagnosis.notes, "jobs", overview_to_json(&overview, viewer));
    return EXIT_SUCCESS;
}

int answer_query(const Viewer *viewer, const Query *query, Answer *answer) {
    static Answerer *const answerers[N_VERBS] = {
        [VERB_RUN] = answer_run,         [VERB_BACKFILL] = answer_backfill, [VERB_PAUSE] = answer_pause,
        [VERB_RESUME] = answer_resume,   [VERB_LIST] = answer_list,         [VERB_STATUS] = answer_status,
        [VERB_HISTORY] = answer_history, [VERB_NOTIFY] = answer_notify,     [VERB_FLEET] = answer_fleet,
    };

    return answerers[query->verb](viewer, query, answer);
}
