/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "runner/admission-rule.h"

AdmissionRuling admission_rule(const AdmissionFacts *facts) {
    /* Making up the past must neither cost today's slot, nor be ended by it. */
    Overlap policy = facts->only_backlog && facts->policy != OVERLAP_ALLOW ? OVERLAP_WAIT : facts->policy;
    bool blocked = facts->running > 0 && policy != OVERLAP_ALLOW;
    bool fresh_slot = facts->scheduled && facts->first_look;
    AdmissionRuling ruling = {
        .skip = facts->give_up,
        .report_holdup = (blocked || facts->earlier_queued) && fresh_slot && policy != OVERLAP_REPLACE &&
                         !facts->only_backlog && !facts->holdup_reported,
    };

    blocked = blocked && !facts->fleet;
    if (ruling.skip == SKIP_NONE && blocked && policy == OVERLAP_SKIP)
        ruling.skip = SKIP_OVERLAP;
    if (ruling.skip == SKIP_NONE) {
        ruling.wait = blocked || facts->too_early;
        ruling.supersede_waiting = fresh_slot;
        ruling.replace_running = blocked && policy == OVERLAP_REPLACE;
    }
    return ruling;
}
