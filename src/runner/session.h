/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* A PAM transaction, with the calls and names that cron uses. */

#include "base/macro.h"

typedef struct SessionRules {
    const char *directory; /* with the file "crontimer" */
    const char *service;   /* the name that the modules see */
    const char *links;     /* a directory of ours, which is made if need be */
} SessionRules;

typedef struct Session {
    struct pam_handle *pam;
    int status; /* of the last call */
    bool has_credentials, is_open;
} Session;

/* Sets the user's limits, umask and login uid on the calling process. Returns NULL, or the reason for a refusal. Call
 * session_close() in any case. */
const char *session_open(Session *session, const SessionRules *rules, const char *user);
char **session_variables(const Session *session);
void session_close(Session *session);
