/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Which file in /etc/pam.d holds the rules for jobs. Admins and their tools edit cron's, so that one counts while it is
 * there. Ours counts where there is none, or where the admin has edited ours. */

#include "base/dialect.h"
#include "base/macro.h"
#include "config.h"

#define PAM_OWN_FILE "crontimer"
#define PAM_STOCK_PATH PKGDATADIR "/pam.conf"

static inline const char *pam_service_name(Dialect dialect) {
    return dialect == DIALECT_CRONIE ? "crond" : "cron";
}

typedef struct PamRules {
    const char *directory;
    const char *service; /* the name that the modules see */
    const char *copies;  /* a directory of ours, which is made if need be */
    const char *stock;   /* our file as it was shipped; NULL for the installed copy */
} PamRules;

/* The name of cron's file, or NULL if there is none. */
const char *pam_crons_file(const PamRules *rules);
/* Comments and spacing do not count. */
bool pam_own_file_is_edited(const PamRules *rules);

/* Hosts grant and refuse by the service's name: SSSD, for one, lets Active Directory's users use cron, and no service
 * that it does not know. But PAM takes the file's name for it. So this brings rules->copies up to date with a copy of
 * `file` under that name. */
int pam_copy_rules(const PamRules *rules, const char *file);

/* Finds the FILE of "@include FILE", "TYPE include FILE" or "TYPE substack FILE". NULL for other lines. */
const char *pam_included_file(const char *line, size_t *ret_length);
