/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Questions to the host's SELinux policy. libselinux is loaded only where SELinux is on, since linking it would slow
 * every firing on all other hosts. Contexts are in their raw form. */

#include "base/macro.h"

/* Returns 0 if SELinux is off, as it also is in a container. The rest may be called only after it has returned 1. */
int policy_open(void);

int policy_own_context(char **ret);
int policy_peer_context(int connection, char **ret);
int policy_file_label(const char *path, char **ret);
/* Spells out the names that a host may have given to levels. */
int policy_raw_context(const char *context, char **ret);

/* The contexts that the caller may give to this account's processes, the preferred one first. */
int policy_account_contexts(const char *account, char ***ret);
/* The one that it gives to those of this SELinux user and role. */
int policy_role_context(const char *user, const char *role, char **ret);

/* Whether a rule allows it, also on a permissive host. */
bool policy_allows(const char *source, const char *target, const char *class, const char *permission);

/* The context that `source` gives to a "file" made in the directory `path`, or to a "process" started from it. */
int policy_new_context(const char *source, const char *path, const char *class, char **ret);
/* For the files that the calling thread creates from now on. */
int policy_label_new_files(const char *label);
