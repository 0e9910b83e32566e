/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <pthread.h>
#include <security/pam_appl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/process.h"
#include "base/strv.h"
#include "base/text.h"
#include "runner/pam.h"

#define OWN_RULES "crontimer"

static int link_file(const PamRules *rules, int links, const char *file, const char *name) {
    _cleanup_free_ char *target = xasprintf("%s/%s", rules->directory, file);

    return symlinkat(target, links, name) < 0 && errno != EEXIST ? -errno : 0;
}

/* Hosts grant and refuse by the service's name: SSSD, for one, lets Active Directory's users use cron, and no service
 * that it does not know. But PAM takes the file's name for it, and cron's file is not ours. So PAM gets a directory in
 * which our file has that name, beside all that it may include. */
static int link_rules(const PamRules *rules) {
    _cleanup_close_ int links = open_directory(rules->links, 0700);
    _cleanup_(strv_freep) char **files = NULL;

    int r = links < 0 ? links : list_directory(rules->directory, &files);
    STRV_FOREACH(file, files)
        if (r >= 0 && !streq(*file, rules->service))
            r = link_file(rules, links, *file, *file);
    return r < 0 ? r : link_file(rules, links, OWN_RULES, rules->service);
}

/* Nobody is there to ask. Messages need no answer, and are let through. */
static int converse(int n, const struct pam_message **messages, struct pam_response **responses, void *data) {
    (void)data;
    for (int i = 0; i < n; i++)
        if (messages[i]->msg_style != PAM_TEXT_INFO && messages[i]->msg_style != PAM_ERROR_MSG)
            return PAM_CONV_ERR;
    *responses = xcalloc((size_t)n, sizeof(struct pam_response));
    return PAM_SUCCESS;
}

/* Modules start programs, as pam_exec and pam_mount do, and those must not inherit the signals that we block. */
static bool modules_are_running;

static void reset_child_of_module(void) {
    if (modules_are_running)
        signals_reset();
}

__attribute__((constructor)) static void watch_forks(void) {
    (void)pthread_atfork(NULL, NULL, reset_child_of_module);
}

static int start(PamSession *session, const PamRules *rules, const char *user) {
    static const struct pam_conv conversation = {.conv = converse};

    int r = link_rules(rules);
    if (r >= 0)
        return pam_start_confdir(rules->service, user, &conversation, rules->links, &session->pam);

    /* A full /run stops no job. */
    log_warning_errno(r, "PAM sees the service " OWN_RULES " and not %s: cannot fill %s", rules->service, rules->links);
    return pam_start_confdir(OWN_RULES, user, &conversation, rules->directory, &session->pam);
}

const char *pam_session_open(PamSession *session, const PamRules *rules, const char *user) {
    modules_are_running = true;

    int r = start(session, rules, user);
    if (r == PAM_SUCCESS)
        r = pam_set_item(session->pam, PAM_TTY, "cron"); /* what access.conf calls it */
    if (r == PAM_SUCCESS)
        r = pam_acct_mgmt(session->pam, PAM_SILENT);
    if (r == PAM_SUCCESS) {
        r = pam_setcred(session->pam, PAM_ESTABLISH_CRED | PAM_SILENT);
        session->has_credentials = r == PAM_SUCCESS;
    }
    if (r == PAM_SUCCESS) {
        r = pam_open_session(session->pam, PAM_SILENT);
        session->is_open = r == PAM_SUCCESS;
    }
    /* As both crons do, for credentials that belong in what the session has made, such as its keyring. */
    if (r == PAM_SUCCESS)
        (void)pam_setcred(session->pam, PAM_REINITIALIZE_CRED | PAM_SILENT);

    modules_are_running = false;
    session->status = r;
    return r == PAM_SUCCESS ? NULL : pam_strerror(session->pam, r);
}

char **pam_session_variables(const PamSession *session) {
    return session->pam ? must_allocate(pam_getenvlist(session->pam)) : NULL;
}

void pam_session_close(PamSession *session) {
    modules_are_running = true;
    if (session->is_open)
        session->status = pam_close_session(session->pam, PAM_SILENT);
    if (session->has_credentials)
        (void)pam_setcred(session->pam, PAM_DELETE_CRED | PAM_SILENT);
    /* Modules are told by this whether the transaction has failed. */
    if (session->pam)
        (void)pam_end(session->pam, session->status);
    modules_are_running = false;
    *session = (PamSession){};
}
