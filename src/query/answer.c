/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "query/answer.h"
#include "query/control.h"
#include "query/diagnosis.h"
#include "query/history.h"

static int answer_list(const Viewer *viewer, const Query *query, Answer *answer) {
    _cleanup_(overview_done) Overview overview = OVERVIEW_EMPTY;

    int status = overview_take(&overview, viewer, query->job);
    if (status == EXIT_SUCCESS)
        answer->data = overview_to_json(&overview, viewer);
    return status;
}

static int answer_status(const Viewer *viewer, const Query *query, Answer *answer) {
    _cleanup_(overview_done) Overview overview = OVERVIEW_EMPTY;

    int status = overview_take(&overview, viewer, query->job);
    if (status != EXIT_SUCCESS)
        return status;

    Diagnosis diagnosis = {json_array(), json_array()};
    diagnose_host(&diagnosis, &overview, viewer);
    FOREACH_ARRAY(standing, overview.standings, overview.n_standings)
        diagnose_job(&diagnosis, &overview, standing);

    answer->data = json_object();
    json_set(answer->data, "time", json_utc(overview.now.realtime / USEC_PER_SEC));
    json_set(answer->data, "scheduled", json_boolean(overview.visible.scheduled));
    json_set(answer->data, "problems", diagnosis.problems);
    json_set(answer->data, "notes", diagnosis.notes);
    json_set(answer->data, "jobs", overview_to_json(&overview, viewer));
    return EXIT_SUCCESS;
}

int answer_query(const Viewer *viewer, const Query *query, Answer *answer) {
    static Answerer *const answerers[N_VERBS] = {
        [VERB_RUN] = answer_run,   [VERB_PAUSE] = answer_pause,   [VERB_RESUME] = answer_resume,
        [VERB_LIST] = answer_list, [VERB_STATUS] = answer_status, [VERB_HISTORY] = answer_history,
    };

    return answerers[query->verb](viewer, query, answer);
}
