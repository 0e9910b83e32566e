/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* A machine with one job, as the gate sees it. */

#include "gate/gate.h"
#include "support.h"

typedef struct Machine {
    Crontab *crontab;
    const Job *job;
    Arming arming;
    Ledger ledger;
    Wake wake; /* the clocks, the boot and the last step */
} Machine;

static inline time_t machine_time(const Machine *m) {
    return m->wake.now.realtime / USEC_PER_SEC;
}

/* `lines` are a crontab, less the command. */
static inline void machine_edit(Machine *m, const char *lines) {
    _cleanup_free_ char *text = xasprintf("%s true\n", lines);

    crontab_freep(&m->crontab);
    m->crontab = parse_user(text);
    assert_int_equal(m->crontab->n_jobs, 1);
    m->job = m->crontab->jobs;
    m->arming.since = m->wake.now;
}

static inline void machine_boot(Machine *m, time_t clock) {
    m->wake.boot.qwords[0]++;
    m->wake.last_step = 0;
    m->arming.since = m->wake.now = (Moment){clock * USEC_PER_SEC, 5 * USEC_PER_SEC};
}

static inline void machine_done(Machine *m) {
    crontab_freep(&m->crontab);
}

static inline void machine_wait_until(Machine *m, time_t t) {
    assert_true(t >= machine_time(m));
    m->wake.now.monotonic += t * USEC_PER_SEC - m->wake.now.realtime;
    m->wake.now.realtime = t * USEC_PER_SEC;
}

static inline void machine_step(Machine *m, time_t seconds) {
    m->wake.last_step = seconds * USEC_PER_SEC;
    m->wake.now.realtime += m->wake.last_step;
}

/* As the runner does it: whether a timer or a person started the service is told only if the gate asks. */
static inline Verdict machine_wake(Machine *m, Cause cause, time_t since) {
    Wake wake = m->wake;

    wake.since = since;
    wake.cause = cause == CAUSE_TIMER || cause == CAUSE_MANUAL ? CAUSE_UNKNOWN : cause;
    Verdict verdict = gate_decide(m->job, &m->arming, &wake, &m->ledger);
    wake.cause = cause;
    return verdict.decision == DECISION_ASK ? gate_decide(m->job, &m->arming, &wake, &m->ledger) : verdict;
}
