/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/ask.h"
#include "cli/command.h"
#include "query/answer.h"

#define REPLY_MAX (256U << 20)

static int connect_to_server(void) {
    struct sockaddr_un address = {.sun_family = AF_UNIX, .sun_path = USER_SOCKET};
    _cleanup_close_ int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

    return fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof address) < 0 ? -errno : TAKE_FD(fd);
}

static json_t *receive_reply(int fd, int *ret_passed) {
    _cleanup_(buffer_done) Buffer text = {};
    PassedFd passed;
    char first;
    struct msghdr message = {
        .msg_iov = &(struct iovec){&first, 1},
        .msg_iovlen = 1,
        .msg_control = &passed,
        .msg_controllen = sizeof passed,
    };

    if (recvmsg(fd, &message, MSG_CMSG_CLOEXEC) <= 0)
        return NULL;
    if (CMSG_FIRSTHDR(&message) && passed.header.cmsg_type == SCM_RIGHTS)
        memcpy(ret_passed, CMSG_DATA(&passed.header), sizeof(int));

    /* A server that refuses us unread resets the connection after its reply. */
    buffer_putc(&text, first);
    (void)read_all(fd, REPLY_MAX, &text);
    return json_loadb(text.data, text.size, 0, NULL);
}

static int ask_server(int fd, const Query *query, Answer *answer) {
    json_t *messages, *message;
    size_t i;
    int status;

    (void)send(fd, query, sizeof *query, MSG_NOSIGNAL);
    _cleanup_(json_decrefp) json_t *reply = receive_reply(fd, &answer->fd);
    if (json_unpack(reply, "{s:i, s:o, s?O}", "status", &status, "messages", &messages, "data", &answer->data) < 0) {
        log_error("crontimer-user.socket gave no answer. It may be busy: try again.");
        return EXIT_FAILURE;
    }

    json_array_foreach(messages, i, message)
        log_full(status == EXIT_SUCCESS ? LOG_INFO : LOG_ERR, 0, "%s", json_string_value(message) ?: "");
    return status;
}

int query_ask(Query *query, const char *job, Answer *answer) {
    if (job && (!*job || strlen(job) >= sizeof query->job))
        return usage_error("Name a job in 1 to %zu bytes.", sizeof query->job - 1);
    (void)stpcpy(query->job, job ?: "");
    query->version = QUERY_VERSION;

    if (geteuid() != 0 && !common.root) {
        _cleanup_close_ int fd = connect_to_server();

        if (fd >= 0)
            return ask_server(fd, query, answer);
        /* Beside another cron there is no server, and the crontabs tell all there is. */
        if (access(JOB_STORE_DIR, F_OK) >= 0) {
            (void)log_errno(fd, "Cannot reach crontimer-user.socket");
            return EXIT_FAILURE;
        }
    }
    return answer_query(&(Viewer){.uid = geteuid(), .root = common.root, .dialect = common.dialect}, query, answer);
}
