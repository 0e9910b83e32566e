/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* A PAM transaction, with the calls and names that cron uses. */

#include "base/pam-files.h"

typedef struct PamSession {
    struct pam_handle *pam;
    int status; /* of the last call */
    bool has_credentials, is_open;
} PamSession;

/* Sets the user's limits, umask and login uid on the calling process. Returns NULL, or the reason for a refusal. Call
 * pam_session_close() in any case. */
const char *pam_session_open(PamSession *session, const PamRules *rules, const char *user);
char **pam_session_variables(const PamSession *session);
void pam_session_close(PamSession *session);
