/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/process.h"
#include "base/strv.h"
#include "base/text.h"
#include "cli/ask.h"
#include "cli/command.h"
#include "cli/fleet.h"
#include "config.h"
#include "ipc/claim.h"
#include "selinux/kernel.h"

#define REPLY_MAX (64U << 20)
/* The helper gives up sooner, unless its user stops it. */
#define PATIENCE_SECONDS 30
#define BARRED "under SELinux, only %s can ask it"

/* The helper would keep root's SELinux context, and a variable such as KRB5_CONFIG can make it load a user's code. */
static bool is_barred(const json_t *access) {
    return json_is_true(json_object_get(access, "from_user")) && geteuid() == 0 && selinux_mode() == SELINUX_ENFORCING;
}

/* A report goes on without those, or it would fail for root each time. */
static void drop_barred(json_t *fleets) {
    for (size_t i = 0; i < json_array_size(fleets);) {
        const json_t *fleet = json_array_get(fleets, i), *access = json_object_get(fleet, "access");

        if (!is_barred(access)) {
            i++;
            continue;
        }
        log_warning("The database of %s is left out: " BARRED ".", fleet_first_job(fleet), get_text(access, "user"));
        (void)json_array_remove(fleets, i);
    }
}

int fleets_find(const char *job, const char *user, bool to_control, json_t **ret) {
    _cleanup_(answer_done) Answer answer = ANSWER_EMPTY;
    _cleanup_(json_decrefp) json_t *fleets = json_array();

    /* A tree's crontab must not decide whom this host connects to, and as which user. */
    if (common.root)
        return usage_error("--fleet does not go with --root.");

    Query query = {.verb = VERB_FLEET};
    int status = query_take_text("--user", user, query.user, sizeof query.user);
    if (status == EXIT_SUCCESS)
        status = query_ask(&query, job, &answer);
    if (status != EXIT_SUCCESS)
        return status;

    JSON_FOREACH(each, answer.data) {
        json_t *access = json_object_get(each, "access"), *fleet = NULL;

        if (to_control && !json_is_true(json_object_get(each, "own")))
            continue;
        JSON_FOREACH(known, fleets) {
            if (json_equal(json_object_get(known, "access"), access))
                fleet = known;
        }
        if (!fleet)
            json_add(fleets, fleet = json_pack("{s:O, s:[]}", "access", access, "jobs"));
        json_add(json_object_get(fleet, "jobs"), json_text(get_text(each, "job")));
    }
    if (json_array_size(fleets) == 0)
        return command_error("Only root can do that to a job outside your own crontab.");
    if (!to_control)
        drop_barred(fleets);
    if (json_array_size(fleets) == 0)
        return EXIT_FAILURE;
    *ret = TAKE_PTR(fleets);
    return EXIT_SUCCESS;
}

/* In a session of its own, so that the user gets no hold on root's terminal. */
_noreturn_ static void execute_helper(const json_t *access, const struct passwd *user, int input, int output) {
    char **environment = NULL;

    env_set(&environment, "HOME", user->pw_dir);
    JSON_FOREACH(variable, json_object_get(access, "variables")) {
        env_put(&environment, json_string_value(variable));
    }
    if (setsid() < 0 || chdir("/") < 0 ||
        (geteuid() == 0 &&
         (initgroups(user->pw_name, user->pw_gid) < 0 || setgid(user->pw_gid) < 0 || setuid(user->pw_uid) < 0)))
        _exit(EXIT_FAILURE);
    process_execute(WORDS(FLEET_PATH, "ask"), environment, (int[]){input, output, -1}, 3);
}

static int converse(const json_t *access, const struct passwd *user, const json_t *question, Buffer *reply) {
    _cleanup_close_ int input = memfd_create("question", MFD_CLOEXEC);
    struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    int ends[2];

    if (input < 0 || json_dumpfd(question, input, JSON_COMPACT) < 0 || lseek(input, 0, SEEK_SET) < 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return -errno;

    pid_t pid = setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) < 0 ? -1 : fork();
    if (pid == 0)
        execute_helper(access, user, input, ends[1]);
    closep(&ends[1]);

    int r = pid < 0 ? -errno : read_all(ends[0], REPLY_MAX, reply);
    closep(&ends[0]);
    if (pid > 0) {
        (void)kill(pid, SIGKILL);
        (void)waitpid(pid, NULL, 0);
    }
    return r == -EAGAIN ? -ETIMEDOUT : r;
}

json_t *fleet_ask(const json_t *fleet, const char *function, json_t *request, char **ret_error) {
    const json_t *way = json_object_get(fleet, "access");
    _cleanup_(json_decrefp) json_t *reply = NULL,
                                   *question = json_pack("{s:s, s:s, s:O}", "database", get_text(way, "database"),
                                                         "function", function, "request", request);
    _cleanup_(buffer_done) Buffer text = {};
    const struct passwd *user = getpwnam(get_text(way, "user"));
    int r;

    if (is_barred(way))
        *ret_error = xasprintf(BARRED, get_text(way, "user"));
    else if (access(FLEET_PATH, X_OK) < 0)
        *ret_error = xstrdup(FLEET_HELPER_MISSING);
    else if (!user)
        *ret_error = xasprintf("there is no user %s", get_text(way, "user"));
    else if ((r = converse(way, user, question, &text)) < 0)
        *ret_error = xasprintf("crontimer-fleet failed: %s", strerror(-r));
    else if ((reply = json_loadb(text.data, text.size, 0, NULL)) && json_is_object(json_object_get(reply, "answer")))
        return json_incref(json_object_get(reply, "answer"));
    else
        *ret_error = xstrdup(*get_text(reply, "error") ? get_text(reply, "error") : "crontimer-fleet gave no answer");
    return NULL;
}
