/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* crontimer-userd: answers one query of the user at the other end of standard input. */

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pwd.h>
#include <signal.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/text.h"
#include "query/answer.h"
#include "state/journal.h"

#define CONNECTION STDIN_FILENO
#define QUERY_PATIENCE_MSEC 2000
#define REPLY_PATIENCE_SECONDS 10
/* MaxConnectionsPerSource= tells users apart only since systemd 256. */
#define CONNECTIONS_PER_USER 4
#define TURNS_FILE REQUEST_DIR "/users.lock"

static json_t *messages;

static void keep_message(int priority, const char *message) {
    (void)priority;
    json_add(messages, json_text(message));
}

/* Each user has a few bytes of one file to lock. The lock lasts as long as the descriptor. */
static int take_turn(uid_t uid) {
    _cleanup_close_ int fd = open(TURNS_FILE, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return errno == ENOENT ? log_failure(ENOENT, "crontimer.service has not started.")
                               : log_errno(errno, "Cannot open %s", TURNS_FILE);

    for (off_t turn = 0; turn < CONNECTIONS_PER_USER; turn++) {
        struct flock lock = {.l_type = F_WRLCK, .l_start = (off_t)uid * CONNECTIONS_PER_USER + turn, .l_len = 1};

        if (fcntl(fd, F_OFD_SETLK, &lock) >= 0)
            return TAKE_FD(fd);
    }
    return log_failure(EBUSY, "You have %i requests under way already. Try again.", CONNECTIONS_PER_USER);
}

static bool is_instant(int64_t t) {
    return t > -INSTANT_MAX && t <= INSTANT_MAX;
}

static int receive_query(Query *query) {
    /* A query is sent in one piece, so no caller can hold us by sending it slowly. */
    if (poll(&(struct pollfd){.fd = CONNECTION, .events = POLLIN}, 1, QUERY_PATIENCE_MSEC) <= 0 ||
        recv(CONNECTION, query, sizeof *query, MSG_DONTWAIT) != sizeof *query || query->version != QUERY_VERSION ||
        query->verb >= N_VERBS || query->count > QUERY_COUNT_MAX || !is_instant(query->slot) ||
        !is_instant(query->since) || !is_instant(query->until) || !memchr(query->job, '\0', sizeof query->job))
        return log_failure(EBADMSG, "That is no request of this version of crontimer.");
    return 0;
}

static int answer_user(uid_t uid, Answer *answer) {
    Query query;

    if (receive_query(&query) < 0)
        return EXIT_USAGE;

    const struct passwd *entry = getpwuid(uid);
    if (!entry) {
        log_error("User %u has no name, and so no jobs.", uid);
        return EXIT_FAILURE;
    }

    _cleanup_free_ char *name = xstrdup(entry->pw_name);
    return answer_query(&(Viewer){.uid = uid, .name = name, .dialect = dialect_default()}, &query, answer);
}

static void send_reply(int status, Answer *answer) {
    _cleanup_(json_decrefp) json_t *reply = json_object();
    struct timeval patience = {.tv_sec = REPLY_PATIENCE_SECONDS};
    PassedFd passed = {{.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS}};

    json_set(reply, "status", json_integer(status));
    json_set(reply, "messages", TAKE_PTR(messages));
    if (answer->data)
        json_set(reply, "data", TAKE_PTR(answer->data));
    memcpy(CMSG_DATA(&passed.header), &answer->fd, sizeof(int));

    _cleanup_free_ char *text = must_allocate(json_dumps(reply, JSON_COMPACT));
    struct msghdr first = {
        .msg_iov = &(struct iovec){text, 1},
        .msg_iovlen = 1,
        .msg_control = &passed,
        .msg_controllen = answer->fd >= 0 ? sizeof passed : 0,
    };

    (void)setsockopt(CONNECTION, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    if (sendmsg(CONNECTION, &first, 0) > 0)
        (void)write_all(CONNECTION, text + 1, strlen(text + 1));
}

int main(void) {
    _cleanup_(answer_done) Answer answer = ANSWER_EMPTY;
    struct ucred peer;

    json_setup();
    log_to_journal_if_stderr_leads_there();
    if (geteuid() != 0 || getsockopt(CONNECTION, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) < 0)
        return usage_error("Only crontimer-user.socket runs this.");

    (void)signal(SIGPIPE, SIG_IGN);
    messages = json_array();
    log_set_sink(keep_message);

    _cleanup_close_ int turn = take_turn(peer.uid);
    send_reply(turn < 0 ? EXIT_FAILURE : answer_user(peer.uid, &answer), &answer);
    return EXIT_SUCCESS; /* a refusal is the caller's failure, not the unit's */
}
