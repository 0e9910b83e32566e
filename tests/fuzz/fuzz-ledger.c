/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "fuzz.h"
#include "gate/gate.h"

/* Whatever loads must be written so that it loads again, and must not keep a job from running for good. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char line[] = "@hourly work";
    _cleanup_free_ char *text = memcpy(xcalloc(size + 1, 1), data, size);
    _cleanup_(buffer_done) Buffer written = {};
    bool started = false;
    _cleanup_(ledger_done) Ledger ledger = {};

    if (ledger_parse(text, &ledger) < 0)
        return 0;
    ledger_format(&ledger, &written);
    assert(ledger_parse(written.data, &ledger) == 0);

    _cleanup_(crontab_freep) Crontab *crontab = fuzz_parse((const uint8_t *)line, strlen(line), FORMAT_USER, false);
    time_t boot = FUZZ_NOW - FUZZ_NOW % SEC_PER_HOUR;
    Arming arming = {.since = {.realtime = boot * USEC_PER_SEC}};

    for (time_t hour = 1; hour <= 5; hour++) {
        usec_t uptime = hour * SEC_PER_HOUR * USEC_PER_SEC;
        Wake wake = {.now = {boot * USEC_PER_SEC + uptime, uptime}, .boot.bytes = {1}, .cause = CAUSE_TIMER};

        started |= gate_decide(crontab->jobs, &arming, &wake, &ledger).decision == DECISION_START;
    }
    assert(started);
    return 0;
}
