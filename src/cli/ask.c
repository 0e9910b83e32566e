/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <unistd.h>

#include "base/exit-status.h"
#include "base/fs.h"
#include "cli/ask.h"
#include "cli/input.h"
#include "cli/json.h"
#include "ipc/frame.h"
#include "query/query.h"

#define REPLY_MAX (256U << 20)
/* Longer than crontimer-user@.service may run. */
#define PATIENCE (300 * USEC_PER_SEC)

static int ask_server(int fd, const Query *query, Answer *answer) {
    _cleanup_(frame_done) Frame reply = {};
    _cleanup_(json_decrefp) json_t *body = NULL;
    json_t *messages;

    /* The server may refuse us unread, so its reply is what counts. */
    (void)frame_send_data(fd, QUERY_VERSION, query, sizeof *query, PATIENCE);
    if (frame_receive(fd, REPLY_MAX, PATIENCE, &reply) >= 0)
        body = json_loadb(reply.body.data, reply.body.size, 0, NULL);
    if (json_unpack(body, "{s:o, s?O}", "messages", &messages, "data", &answer->data) < 0)
        return command_error("crontimer-user.socket gave no answer. It may be busy: try again.");

    if (reply.n_fds > 0)
        answer->fd = TAKE_FD(reply.fds[0]);
    JSON_FOREACH(message, messages) {
        log_full(reply.type == EXIT_SUCCESS ? LOG_INFO : LOG_ERR, 0, "%s", json_string_value(message) ?: "");
    }
    return (int)reply.type;
}

int query_ask(Query *query, const char *job, Answer *answer) {
    if (job && (!*job || strlen(job) >= sizeof query->job))
        return usage_error("Name a job in 1 to %zu bytes.", sizeof query->job - 1);
    (void)stpcpy(query->job, job ?: "");

    if (geteuid() != 0 && !common.root) {
        _cleanup_close_ int fd = socket_connect(USER_SOCKET);

        if (fd >= 0)
            return ask_server(fd, query, answer);
        /* Beside another cron there is no server, and the crontabs tell all there is. */
        if (access(JOB_STORE_DIR, F_OK) >= 0)
            return command_errno(fd, "Cannot reach crontimer-user.socket");
    }
    return answer_query(&(Viewer){.uid = geteuid(), .root = common.root, .dialect = common.dialect}, query, answer);
}

int query_show(Query *query, const char *job, void (*print)(const json_t *data)) {
    _cleanup_(answer_done) Answer answer = ANSWER_EMPTY;

    int status = query_ask(query, job, &answer);
    if (status == EXIT_SUCCESS && common.json)
        json_print(TAKE_PTR(answer.data));
    else if (status == EXIT_SUCCESS)
        print(answer.data);
    return status;
}

int query_take_time(const char *flag, const char *text, QueryFlag given, Query *query, int64_t *ret) {
    time_t t = 0;

    if (!text)
        return EXIT_SUCCESS;

    int status = input_time(flag, text, zone_of_host(common.root), time_now(), &t);
    query->flags |= given;
    *ret = t;
    return status;
}

int query_take_text(const char *flag, const char *text, char *field, size_t size) {
    if (text && (!*text || strlen(text) >= size))
        return usage_error("%s takes 1 to %zu bytes.", flag, size - 1);
    (void)stpcpy(field, text ?: "");
    return EXIT_SUCCESS;
}
