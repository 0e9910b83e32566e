/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/printable.h"
#include "base/strv.h"
#include "base/text.h"
#include "crontab/fleet.h"
#include "fleet/claim.h"
#include "fleet/database.h"
#include "fleet/request.h"
#include "ipc/claim.h"
#include "query/json.h"

/* How long a database that fails is tried again. */
#define PATIENCE (5 * SEC_PER_MINUTE * USEC_PER_SEC)
#define PATIENCE_BY_HAND (10 * USEC_PER_SEC)
/* With the time that a call may take, there is one at least every 10 s. */
#define BACKOFF_MIN (100 * USEC_PER_MSEC)
#define BACKOFF_MAX (5 * USEC_PER_SEC)

/* A host whose clock is further ahead leaves the slot to the others. */
#define EARLY_MAX (10 * SEC_PER_MINUTE * USEC_PER_SEC)

#define RENEWALS_PER_LEASE 9
/* The runner allows ten seconds between TERM and KILL. */
#define TIME_TO_END (15 * USEC_PER_SEC)

typedef struct Claim {
    const Job *job;
    const Run *run;
    json_t *request;
    usec_t backoff;
    char *error;
    usec_t asked; /* when the last call began, which is before the lease that it gave */
    usec_t lease;
    ClaimNews news; /* the last that the runner was told */
} Claim;

static void claim_done(Claim *claim) {
    json_decref(claim->request);
    free(claim->error);
}

static int64_t number_of(const json_t *answer, const char *key) {
    return MAX(get_number(answer, key), 0);
}

/* Returns false if the runner has something to say first, or has gone. */
static bool sleep_until(usec_t deadline) {
    usec_t left = MAX(deadline - monotonic_now(), 0);
    struct timespec span = {left / USEC_PER_SEC, left % USEC_PER_SEC * 1000};

    return ppoll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, &span, NULL) == 0;
}

/* By chance, so that hosts which were turned away together do not come back together. */
static usec_t next_try(Claim *claim) {
    uint32_t chance = 0;

    (void)!getrandom(&chance, sizeof chance, GRND_NONBLOCK);
    claim->backoff = MIN(MAX(2 * claim->backoff, BACKOFF_MIN), BACKOFF_MAX);
    return monotonic_after(claim->backoff / 2 + chance % (claim->backoff / 2));
}

static int call(Claim *claim, const char *function, json_t **ret) {
    free(TAKE_PTR(claim->error));
    claim->asked = monotonic_now();

    int r = database_call(env_get(claim->job->variables, FLEET_VARIABLE), function, claim->request, ret, &claim->error);
    if (r >= 0)
        claim->backoff = 0;
    return r;
}

static void tell(Claim *claim, ClaimNews news, const char *detail) {
    _cleanup_(buffer_done) Buffer line = {};

    (void)text_printable_into(detail, news.detail, sizeof news.detail);
    if (news.step == CLAIM_WAIT && streq(news.detail, claim->news.detail))
        return;
    claim->news = news;
    claim_news_format(&news, &line);
    (void)write_all(STDOUT_FILENO, line.data, line.size);
}

static void tell_skip(Claim *claim, Skip reason, const char *detail) {
    tell(claim, (ClaimNews){.step = CLAIM_SKIP, .reason = reason}, detail);
}

static void tell_wait(Claim *claim, const char *reason, const char *host) {
    _cleanup_free_ char *detail = *host                    ? xasprintf("the end of the run on %s", host)
                                  : streq(reason, "early") ? xstrdup("the database's clock to reach the slot")
                                  : streq(reason, "lock")  ? xstrdup("the fleet's lock")
                                  : streq(reason, "failover")
                                      ? xstrdup("runs from before the database's failover to report")
                                      : xstrdup("the run that is still going in the fleet");

    tell(claim, (ClaimNews){.step = CLAIM_WAIT}, detail);
}

/* When a run must be ended, so that it is gone before its lease lapses. */
static usec_t lease_limit(const Claim *claim) {
    return run_must_be_alone(claim->job) ? claim->asked + claim->lease - MIN(TIME_TO_END, claim->lease / 3) : NEVER;
}

/* Returns false if the answer has taken so long that the lease may be gone. */
static bool accept_victory(Claim *claim, const json_t *answer) {
    claim->lease = number_of(answer, "lease_usec");
    if (monotonic_now() >= lease_limit(claim))
        return false;

    /* With these, a report can restore a claim that a failover has lost. */
    json_set(claim->request, "fence", json_integer(number_of(answer, "fence")));
    json_set(claim->request, "started", json_text(get_text(answer, "started")));

    tell(claim,
         (ClaimNews){
             .step = CLAIM_WON,
             .fence = (uint64_t)number_of(answer, "fence"),
             .last_success = MAX(get_time(answer, "last_success"), 0),
             .earlier_tries = (unsigned)number_of(answer, "earlier_tries"),
             .until = lease_limit(claim),
             .trouble = claim_trouble_parse(get_text(answer, "trouble")),
         },
         "");
    return true;
}

static void accept_defeat(Claim *claim, const json_t *answer) {
    int reason = skip_from_string(get_text(answer, "reason"));

    /* Later tables may have reasons that this release lacks. */
    if (reason <= SKIP_NONE)
        tell_skip(claim, SKIP_UNCLAIMED, get_text(answer, "reason"));
    else
        tell_skip(claim, (Skip)reason, get_text(answer, "host"));
}

/* For how long after the slot a database that fails is tried again. */
static usec_t patience(const Claim *claim) {
    const Job *job = claim->job;
    time_t start = claim->run->slot + job->schedule.delay, next = start;

    if (!trigger_is_scheduled(claim->run->trigger))
        return PATIENCE_BY_HAND;
    if (job->options.deadline > 0)
        return job->options.deadline * USEC_PER_SEC;
    (void)job_next(job, start, &next);
    return MIN((next - start) * USEC_PER_SEC, PATIENCE);
}

static bool win(Claim *claim) {
    _cleanup_free_ char *winner = NULL;
    bool has_deadline = claim->job->options.deadline > 0 && trigger_is_scheduled(claim->run->trigger);
    usec_t give_up = monotonic_after(patience(claim) - (has_deadline ? claim->run->lateness : 0));

    for (usec_t again = 0; sleep_until(again);) {
        _cleanup_(json_decrefp) json_t *answer = NULL;

        int r = call(claim, "claim", &answer);
        if (r == -EINVAL || (r < 0 && monotonic_now() >= give_up)) {
            tell_skip(claim, winner ? SKIP_ELSEWHERE : SKIP_UNCLAIMED, winner ?: claim->error);
            return false;
        }
        if (r < 0) {
            again = next_try(claim);
            again = MIN(again, give_up);
            continue;
        }

        const char *verdict = get_text(answer, "verdict"), *reason = get_text(answer, "reason");
        usec_t wait = MIN(number_of(answer, "again_usec"), DURATION_MAX * USEC_PER_SEC);

        (void)json_object_del(claim->request, "schedule");
        if (streq(verdict, "won")) {
            if (accept_victory(claim, answer))
                return true;
            continue;
        }
        if (!streq(verdict, "wait")) {
            accept_defeat(claim, answer);
            return false;
        }
        if (streq(reason, "early") && wait > EARLY_MAX) {
            _cleanup_free_ char *detail = xasprintf("by %s", format_duration(wait - wait % USEC_PER_SEC).text);

            tell_skip(claim, SKIP_EARLY, detail);
            return false;
        }

        if (streq(reason, "elsewhere")) {
            free(winner);
            winner = xstrdup(get_text(answer, "host"));
        }
        tell_wait(claim, reason, get_text(answer, "host"));
        again = monotonic_after(wait);
        give_up = again + patience(claim);
    }
    return false;
}

static void keep_lease(Claim *claim) {
    for (usec_t again = claim->asked + claim->lease / RENEWALS_PER_LEASE; sleep_until(again);) {
        _cleanup_(json_decrefp) json_t *answer = NULL;
        bool failed_before = claim->backoff > 0;

        if (call(claim, "report", &answer) < 0) {
            if (!failed_before)
                log_warning("Cannot renew the lease of %s: %s", claim->job->name, claim->error);
            again = next_try(claim);
            again = MIN(again, monotonic_after(claim->lease / RENEWALS_PER_LEASE));
            continue;
        }

        int end = result_from_string(get_text(answer, "end"));
        claim->lease = number_of(answer, "lease_usec") ?: claim->lease;
        again = claim->asked + claim->lease / RENEWALS_PER_LEASE;
        if (end > RESULT_NONE)
            tell(claim, (ClaimNews){.step = CLAIM_END, .until = 0, .result = (Result)end}, "");
        else if (run_must_be_alone(claim->job))
            tell(claim, (ClaimNews){.step = CLAIM_END, .until = lease_limit(claim), .result = RESULT_INTERRUPTED}, "");
    }
}

static int report_end(Claim *claim, const ClaimEnd *end) {
    _cleanup_free_ char *trouble = claim_trouble_format(&end->trouble);
    bool ran = end->skip == SKIP_NONE;
    /* A run may be stopped for a shutdown, which must not wait. */
    usec_t give_up = monotonic_after(end->run.result == RESULT_STOPPED ? PATIENCE_BY_HAND : PATIENCE);

    json_set(claim->request, "state", json_text(ran ? "ended" : "skipped"));
    json_set(claim->request, "outcome", json_text(ran ? result_to_string(end->run.result) : skip_to_string(end->skip)));
    json_set(claim->request, "status", json_integer(end->run.status));
    json_set(claim->request, "duration_usec", json_integer(end->run.duration));
    /* A runner that gave up just as the claim was won has not heard of the fleet's trouble. */
    if (ran || end->trouble.latest != 0)
        json_set(claim->request, "trouble", json_text(trouble));

    for (;;) {
        _cleanup_(json_decrefp) json_t *answer = NULL;

        if (call(claim, "report", &answer) >= 0)
            return 0;
        if (monotonic_now() >= give_up)
            return log_failure(EIO, "Cannot tell the fleet how %s ended: %s", claim->job->name, claim->error);

        (void)signal(SIGTERM, SIG_DFL);
        usec_t again = next_try(claim);
        sleep_usec(MIN(again - monotonic_now(), claim->lease / RENEWALS_PER_LEASE));
    }
}

int claim_and_follow(const Job *job, const Run *run, const char *host) {
    _cleanup_(claim_done) Claim claim = {.job = job, .run = run, .request = request_for_run(job, run, host)};
    ClaimEnd end;

    if (trigger_is_scheduled(run->trigger))
        (void)json_object_update_new(claim.request, request_about_host(job, moment_now()));
    if (!win(&claim))
        return 0;

    keep_lease(&claim);
    /* If the runner was killed, the job may be going on. Letting the lease lapse gives it the most time. */
    return claim_end_read(STDIN_FILENO, &end) < 0 ? 0 : report_end(&claim, &end);
}
