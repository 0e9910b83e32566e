/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* For a build without libselinux. On an enforcing host it runs no job, since none could be confined. */

#include <errno.h>

#include "selinux/kernel.h"
#include "selinux/policy.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

int policy_open(void) {
    return selinux_mode() == SELINUX_OFF ? 0 : -EOPNOTSUPP;
}

int policy_own_context(char **ret) {
    return -EOPNOTSUPP;
}

int policy_peer_context(int connection, char **ret) {
    return -EOPNOTSUPP;
}

int policy_file_label(const char *path, char **ret) {
    return -EOPNOTSUPP;
}

int policy_raw_context(const char *context, char **ret) {
    return -EOPNOTSUPP;
}

int policy_account_contexts(const char *account, char ***ret) {
    return -EOPNOTSUPP;
}

int policy_role_context(const char *user, const char *role, char **ret) {
    return -EOPNOTSUPP;
}

bool policy_allows(const char *source, const char *target, const char *class, const char *permission) {
    return false;
}

int policy_new_context(const char *source, const char *path, const char *class, char **ret) {
    return -EOPNOTSUPP;
}

int policy_label_new_files(const char *label) {
    return -EOPNOTSUPP;
}
