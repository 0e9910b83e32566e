/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "runner/admission-rule.h"

AdmissionRuling admission_rule(const AdmissionFacts *facts) {
    bool blocked = facts->running > 0 && facts->policy != OVERLAP_ALLOW;
    bool fresh_slot = facts->scheduled && facts->first_look;
    AdmissionRuling ruling = {
        .skip = facts->give_up,
        .report_holdup = (blocked || facts->earlier_queued) && fresh_slot && facts->policy != OVERLAP_REPLACE &&
                         !facts->holdup_reported,
    };

    if (ruling.skip == SKIP_NONE && blocked && facts->policy == OVERLAP_SKIP)
        ruling.skip = SKIP_OVERLAP;
    if (ruling.skip == SKIP_NONE) {
        ruling.wait = blocked || facts->too_early;
        ruling.supersede_waiting = fresh_slot;
        ruling.replace_running = blocked && facts->policy == OVERLAP_REPLACE;
    }
    return ruling;
}
