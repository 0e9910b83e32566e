/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <pthread.h>
#include <security/pam_appl.h>
#include <syslog.h>

#include "base/alloc.h"
#include "base/log.h"
#include "base/process.h"
#include "base/text.h"
#include "runner/pam.h"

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

static int check_account(const char *directory, const char *file, const char *user, pam_handle_t **pam) {
    static const struct pam_conv conversation = {.conv = converse};

    int r = pam_start_confdir(file, user, &conversation, directory, pam);
    if (r == PAM_SUCCESS)
        r = pam_set_item(*pam, PAM_TTY, "cron"); /* what access.conf calls it */
    return r == PAM_SUCCESS ? pam_acct_mgmt(*pam, PAM_SILENT) : r;
}

static int start(PamSession *session, const PamRules *rules, const char *user) {
    const char *crons = pam_crons_file(rules);
    const char *file = crons && !pam_own_file_is_edited(rules) ? crons : PAM_OWN_FILE;

    /* Whoever is barred there stays barred. */
    if (crons && file != crons) {
        pam_handle_t *pam = NULL;
        int status = check_account(rules->directory, crons, user, &pam);

        if (pam)
            (void)pam_end(pam, status);
        if (status != PAM_SUCCESS)
            return status;
    }

    int r = pam_copy_rules(rules, file);
    if (r >= 0)
        return check_account(rules->copies, rules->service, user, &session->pam);

    /* A full /run stops no job. */
    log_warning_errno(r, "PAM reads %s/%s in place, since it cannot be copied to %s", rules->directory, file,
                      rules->copies);
    return check_account(rules->directory, file, user, &session->pam);
}

const char *pam_session_open(PamSession *session, const PamRules *rules, const char *user) {
    /* The modules' lines come under cron's name, which is what the rules of log checkers expect. */
    openlog(streq(rules->service, "crond") ? "CROND" : "CRON", LOG_PID, LOG_CRON);
    modules_are_running = true;

    int r = start(session, rules, user);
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
