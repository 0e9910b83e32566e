/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* crontimer-spool: serves one connection, on standard input. The kernel says who is calling, and a request can name
 * neither a user nor a path. What a crontab holds is not looked at here. */

#include <pwd.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/exit-status.h"
#include "base/fs.h"
#include "ipc/caller.h"
#include "ipc/frame.h"
#include "selinux/kernel.h"
#include "selinux/policy.h"
#include "spool/spool.h"

#define QUOTA_PREFIX RUNTIME_DIR "/crontab/"
#define CONNECTIONS_PER_USER_MAX 8
/* The alarm comes first, and covers the lookup of the user too. */
#define PATIENCE (2 * USEC_PER_SEC * CONNECTION_SECONDS_MAX)

/* The label that the caller's crontab(1) would have given the file, had it written to the spool itself. */
static int label_as_caller(const Spool *spool) {
    _cleanup_free_ char *caller = NULL, *label = NULL;

    int r = spool->root ? 0 : policy_open();
    if (r == 0)
        return 0;
    /* Root's crontab(1) does not come here, and a confined root must not get at what it could not. */
    if (r > 0)
        r = spool->uid == 0 ? -EPERM : policy_peer_context(STDIN_FILENO, &caller);
    if (r >= 0)
        r = policy_new_context(caller, dialect_spool_directory(spool->dialect), "file", &label);
    if (r >= 0)
        r = policy_label_new_files(label);
    return selinux_mode() == SELINUX_ENFORCING ? r : 0;
}

static int serve(const char *root, uid_t uid, int quota, Buffer *answer) {
    _cleanup_(frame_done) Frame request = {};

    int r = frame_receive(STDIN_FILENO, CRONTAB_SIZE_MAX, PATIENCE, &request);
    if (r < 0)
        return r;
    if (request.type < OPERATION_GET || request.type > OPERATION_REMOVE)
        return -EBADRQC;
    if (request.type != OPERATION_GET && (r = quota_take_edit(quota, EDITS_IN_A_ROW_MAX)) != 0)
        return r == QUOTA_SPENT ? REFUSED_RATE : r;

    const struct passwd *entry = getpwuid(uid);
    if (!entry)
        return REFUSED_NAME;

    _cleanup_free_ char *user = xstrdup(entry->pw_name);
    Spool spool = {
        .root = root,
        .dialect = dialect_default(),
        .user = user,
        .uid = uid,
        .gid = entry->pw_gid,
        .caller = user,
    };
    r = label_as_caller(&spool);
    if (r < 0)
        return r;
    return spool_perform(&spool, request.type, request.type == OPERATION_GET ? answer : &request.body);
}

/* The one argument, for tests, is a tree to work in. */
int main(int argc, char **argv) {
    const char *root = argc > 1 ? argv[1] : NULL;
    _cleanup_(buffer_done) Buffer answer = {};
    _cleanup_free_ char *prefix = path_below(root, QUOTA_PREFIX);
    _cleanup_close_ int quota = -1;
    uid_t uid;

    (void)alarm(CONNECTION_SECONDS_MAX);
    int r = caller_uid(STDIN_FILENO, &uid);
    if (r < 0)
        return command_errno(r, "This program is for crontimer-crontab.socket to start");

    r = quota_take_connection(prefix, uid, CONNECTIONS_PER_USER_MAX, &quota);
    if (r >= 0)
        r = r == QUOTA_SPENT ? REFUSED_BUSY : serve(root, uid, quota, &answer);

    /* A refusal, or a caller that has gone, is no failure of the service. */
    (void)frame_send_data(STDIN_FILENO, (uint32_t)abs(r), answer.data, r == 0 ? answer.size : 0, PATIENCE);
    return EXIT_SUCCESS;
}
