/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* crontimer-userd: answers one query of the user at the other end of standard input. */

#include <errno.h>
#include <pwd.h>
#include <signal.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "ipc/caller.h"
#include "ipc/frame.h"
#include "query/query.h"

#define CONNECTION STDIN_FILENO
#define QUERY_PATIENCE (2 * USEC_PER_SEC)
#define REPLY_PATIENCE (30 * USEC_PER_SEC)
/* MaxConnectionsPerSource= tells users apart only since systemd 256. */
#define CONNECTIONS_PER_USER 4
#define QUOTA_PREFIX REQUEST_DIR "/quota-"

static json_t *messages;

static void keep_message(int priority, const char *message) {
    (void)priority;
    json_add(messages, json_text(message));
}

static bool is_instant(int64_t t) {
    return t > -INSTANT_MAX && t <= INSTANT_MAX;
}

static bool receive_query(Query *query) {
    _cleanup_(frame_done) Frame frame = {};

    if (frame_receive(CONNECTION, sizeof *query, QUERY_PATIENCE, &frame) < 0 || frame.type != QUERY_VERSION ||
        frame.body.size != sizeof *query)
        return false;
    memcpy(query, frame.body.data, sizeof *query);
    return query->verb < N_VERBS && query->count <= QUERY_COUNT_MAX && is_instant(query->slot) &&
           is_instant(query->since) && is_instant(query->until) && memchr(query->job, '\0', sizeof query->job) &&
           memchr(query->user, '\0', sizeof query->user) && memchr(query->reason, '\0', sizeof query->reason);
}

static int answer_user(uid_t uid, int *ret_quota, Answer *answer) {
    Query query;

    /* Root's crontimer does not come here, and a root that SELinux confines must not reach root's jobs this way. */
    if (uid == 0)
        return command_error("crontimer-user.socket is not for root.");

    int r = quota_take_connection(QUOTA_PREFIX, uid, CONNECTIONS_PER_USER, ret_quota);
    if (r == QUOTA_SPENT)
        return command_error("You have %i requests under way already. Try again.", CONNECTIONS_PER_USER);
    if (r < 0)
        return r == -ENOENT ? command_error("crontimer.service has not started.")
                            : command_errno(r, "Cannot open %s%u", QUOTA_PREFIX, uid);
    if (!receive_query(&query))
        return usage_error("That is no request of this version of crontimer.");

    const struct passwd *entry = getpwuid(uid);
    if (!entry)
        return command_error("User %u has no name, and so no jobs.", uid);

    _cleanup_free_ char *name = xstrdup(entry->pw_name);
    return answer_query(&(Viewer){.uid = uid, .name = name, .dialect = dialect_default()}, &query, answer);
}

static void send_reply(int status, const Answer *answer) {
    _cleanup_(json_decrefp) json_t *body = json_pack("{s:O, s:O*}", "messages", messages, "data", answer->data);
    _cleanup_free_ char *text = must_allocate(json_dumps(body, JSON_COMPACT));
    Frame reply = {(uint32_t)status, {.data = text, .size = strlen(text)}, {answer->fd}, .n_fds = answer->fd >= 0};

    (void)frame_send(CONNECTION, &reply, REPLY_PATIENCE);
}

int main(void) {
    _cleanup_(answer_done) Answer answer = ANSWER_EMPTY;
    _cleanup_close_ int quota = -1;
    uid_t uid;

    if (geteuid() != 0 || caller_uid(CONNECTION, &uid) < 0)
        return usage_error("Only crontimer-user.socket runs this.");

    (void)signal(SIGPIPE, SIG_IGN);
    json_setup();
    messages = json_array();
    log_set_sink(keep_message);
    send_reply(answer_user(uid, &quota, &answer), &answer);
    return EXIT_SUCCESS; /* a refusal is the caller's failure, not the unit's */
}
