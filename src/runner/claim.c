/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/strv.h"
#include "base/text.h"
#include "config.h"
#include "runner/claim.h"
#include "runner/session.h"

/* How often a claim that waits looks whether the job has been paused or removed on this host. */
#define RECHECK (2 * USEC_PER_SEC)

static int on_limit(sd_event_source *source, uint64_t now, void *userdata) {
    Claim *claim = userdata;

    claim->s->ending = claim->s->ending ?: claim->at_limit;
    return 0;
}

static void set_limit(Claim *claim, const ClaimNews *news) {
    claim->at_limit = news->result;
    if (news->until <= monotonic_now())
        (void)on_limit(NULL, 0, claim);
    else if (news->until != NEVER)
        supervisor_call_later(claim->s, &claim->on_limit, news->until - monotonic_now(), on_limit, claim);
}

static void take_news(Claim *claim, const ClaimNews *news) {
    if (claim->verdict.step == CLAIM_WAIT && news->step != CLAIM_END)
        claim->verdict = *news;

    if (claim->verdict.step == CLAIM_WAIT) {
        supervisor_note(claim->s, "Waiting for %s.", news->detail);
        own_service_ready(claim->s->firing->service);
    } else if (claim_is_won(claim))
        set_limit(claim, news);
}

static void stop_listening(Claim *claim) {
    claim->on_news = sd_event_source_disable_unref(claim->on_news);
    closep(&claim->news);
}

static int on_news(sd_event_source *source, int fd, uint32_t events, void *userdata) {
    Claim *claim = userdata;
    char data[CLAIM_LINE_MAX];
    ssize_t n = read(fd, data, sizeof data);
    bool sound = n > 0;

    for (ssize_t i = 0; sound && i < n; i++) {
        ClaimNews news;

        buffer_append(&claim->unread, data + i, data[i] != '\n');
        sound =
            data[i] == '\n' ? claim_news_parse(claim->unread.data, &news) >= 0 : claim->unread.size < CLAIM_LINE_MAX;
        if (sound && data[i] == '\n') {
            buffer_done(&claim->unread);
            take_news(claim, &news);
        }
    }
    if (!sound)
        stop_listening(claim);
    return 0;
}

static int start_helper(Claim *claim, Supervisor *s, KeeperLink *session) {
    int end[2] = {-1, -1}, news[2] = {-1, -1};

    int r = pipe2(end, O_CLOEXEC) < 0 || pipe2(news, O_CLOEXEC) < 0 ? -errno : 0;
    *claim = (Claim){.s = s, .end = end[1], .news = news[0]};
    if (r >= 0) {
        keeper_link_spawn(session, CHILD_FLEET, (int[]){[HELPER_END] = end[0], -1, [HELPER_FORWARD] = news[1], -1},
                          NULL);
        claim->on_news = supervisor_watch(s, claim->news, on_news, claim);
    }
    closep(&end[0]);
    closep(&news[1]);
    return r;
}

static Skip unclaimed(const char *why, char **ret_detail) {
    *ret_detail = xasprintf("%s: %s", skip_describe(SKIP_UNCLAIMED), why);
    return SKIP_UNCLAIMED;
}

static Skip defeat(const Claim *claim, char **ret_detail) {
    const char *detail = claim->verdict.detail;
    Skip reason = claim->verdict.reason;

    if (reason == SKIP_UNCLAIMED)
        return unclaimed(detail, ret_detail);
    if (!*detail)
        return reason;
    if (reason == SKIP_ELSEWHERE || reason == SKIP_EARLY) {
        *ret_detail = text_join(reason == SKIP_EARLY ? skip_describe(reason) : "the fleet has given the slot to", " ",
                                detail, NULL);
        return reason;
    }

    /* Another host was the first to hear this, and it alone raises the alarm. */
    *ret_detail = xasprintf("%s, as %s found", skip_describe(reason), detail);
    return event_of_skip(&(Trouble){}, &claim->s->run, reason, 0) == EVENT_NONE ? reason : SKIP_ELSEWHERE;
}

Skip claim_slot(Claim *claim, Supervisor *s, KeeperLink *session, char **ret_detail) {
    usec_t began = monotonic_now();

    if (access(FLEET_PATH, X_OK) < 0)
        return unclaimed(FLEET_HELPER_MISSING, ret_detail);

    int r = start_helper(claim, s, session);
    if (r < 0)
        return unclaimed(strerror(-r), ret_detail);

    /* From here on, the database's clock counts. */
    s->start_by = NEVER;
    while (claim->verdict.step == CLAIM_WAIT && claim->news >= 0) {
        supervisor_step(s, monotonic_after(RECHECK));

        Skip reason = supervisor_reason_to_give_up(s);
        if (reason == SKIP_NONE && monotonic_now() >= began + RECHECK)
            reason = firing_current_hold(s->firing);
        if (reason != SKIP_NONE && claim->verdict.step != CLAIM_SKIP)
            return reason;
    }

    if (claim->verdict.step == CLAIM_WAIT)
        return unclaimed("crontimer-fleet ended without an answer", ret_detail);
    return claim_is_won(claim) ? SKIP_NONE : defeat(claim, ret_detail);
}

char **claim_variables(const Claim *claim) {
    time_t last_success = claim->verdict.last_success;
    char **variables = NULL;

    env_set(&variables, "CRONTIMER_LAST_SUCCESS", last_success != 0 ? format_utc(last_success).text : "");
    strv_consume(&variables, xasprintf("CRONTIMER_FENCE=%" PRIu64, claim->verdict.fence));
    return variables;
}

void claim_borrow_trouble(const Claim *claim, Trouble *trouble) {
    if (claim_is_won(claim) && (claim->verdict.trouble.since != 0 || trouble->since == 0))
        *trouble = claim->verdict.trouble;
}

void claim_end(Claim *claim, Skip skip, Trouble *trouble) {
    if (!claim->s)
        return;

    ClaimEnd end = {.skip = skip, .run = claim->s->run};
    if (claim_is_won(claim))
        end.trouble = TAKE_VALUE(*trouble, (Trouble){});
    claim_end_write(claim->end, &end);
    closep(&claim->end);
    stop_listening(claim);
    claim->on_limit = sd_event_source_disable_unref(claim->on_limit);
    buffer_done(&claim->unread);
}
