/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/process.h"
#include "base/strv.h"
#include "notify/http.h"
#include "notify/send.h"
#include "notify/wording.h"
#include "query/courier.h"

#define HTTP_SECONDS 15
#define PROGRAM_SECONDS 30

#define HTTP_BAD_REQUEST 400
#define HTTP_TOO_LARGE 413
#define HTTP_UNPROCESSABLE 422

/* These two return the verdict. */
static char *post(TargetKind kind, const char *address, const Wording *wording) {
    http_set_up();
    _cleanup_(curl_url_cleanupp) CURLU *url = must_allocate(curl_url());

    if (curl_url_set(url, CURLUPART_URL, address, 0) != CURLUE_OK)
        return xstrdup("0 it is not a valid URL");
    /* Otherwise Discord reports success for a message that it then drops. */
    if (kind == TARGET_DISCORD && curl_url_set(url, CURLUPART_QUERY, "wait=true", CURLU_APPENDQUERY) != CURLUE_OK)
        out_of_memory();

    HttpResult result = http_post(url, (const char *const *)wording->headers, wording->body, HTTP_SECONDS);
    _cleanup_free_ char *problem = result.problem;
    if (!problem)
        return xstrdup(COURIER_SENT);
    if (result.status == HTTP_BAD_REQUEST || result.status == HTTP_TOO_LARGE || result.status == HTTP_UNPROCESSABLE)
        return xasprintf(COURIER_REFUSED " %s", problem);
    return xasprintf("%jd %s", (intmax_t)result.wait, problem);
}

static char *run_program(const char *path, const char *json) {
    _cleanup_close_ int input = memfd_create("notice", MFD_CLOEXEC);
    sigset_t child;
    int status;

    (void)sigemptyset(&child);
    (void)sigaddset(&child, SIGCHLD);
    (void)sigprocmask(SIG_BLOCK, &child, NULL);
    if (access(path, X_OK) < 0 || input < 0 || dprintf(input, "%s\n", json) < 0 || lseek(input, 0, SEEK_SET) < 0)
        return xasprintf("0 cannot run it: %m");

    pid_t pid = fork();
    if (pid < 0)
        return xasprintf("0 cannot run it: %m");
    if (pid == 0)
        process_execute(WORDS(path), environ, (int[]){input, STDERR_FILENO, STDERR_FILENO}, 3);

    /* The service's end takes care of whatever it has started. */
    if (sigtimedwait(&child, NULL, &(struct timespec){.tv_sec = PROGRAM_SECONDS}) < 0 ||
        waitpid(pid, &status, WNOHANG) != pid) {
        (void)kill(pid, SIGKILL);
        return xasprintf(COURIER_REFUSED " it did not end within %i seconds", PROGRAM_SECONDS);
    }
    if (WIFSIGNALED(status))
        return xasprintf(COURIER_REFUSED " it was killed by signal %i", WTERMSIG(status));
    return WEXITSTATUS(status) == 0 ? xstrdup(COURIER_SENT)
                                    : xasprintf(COURIER_REFUSED " it failed with status %i", WEXITSTATUS(status));
}

int send_notice(void) {
    _cleanup_(json_decrefp) json_t *order = json_loadfd(STDIN_FILENO, 0, NULL);
    json_t *variables, *notice, *value;
    const char *target, *address, *name;

    if (json_unpack(order, "{s:s, s:o, s:o}", "target", &target, "variables", &variables, "notice", &notice) < 0)
        return log_failure(EINVAL, "This program is for crontimer-notify to start.");
    json_object_foreach(variables, name, value) {
        (void)setenv(name, json_string_value(value) ?: "", /* replace= */ true);
    }

    int kind = target_parse(target, &address);
    if (kind < 0)
        return log_failure(EINVAL, "That is no target.");

    _cleanup_(wording_done) Wording wording = wording_for((TargetKind)kind, notice);
    _cleanup_free_ char *verdict =
        kind == TARGET_PROGRAM ? run_program(address, wording.body) : post((TargetKind)kind, address, &wording);
    return dprintf(STDOUT_FILENO, "%s\n", verdict) < 0 ? log_errno(errno, "Cannot report on a notice") : 0;
}
