/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* What a process can do about SELinux without a library. */

typedef enum SelinuxMode {
    SELINUX_OFF,
    SELINUX_PERMISSIVE,
    SELINUX_ENFORCING,
} SelinuxMode;

/* One system call on a host without SELinux. */
SelinuxMode selinux_mode(void);

/* The context in which the calling thread's next program starts. NULL leaves it to the policy. */
int selinux_set_exec_context(const char *context);

/* Gives a file the type of another, if it has not got it. */
int selinux_label_like(const char *path, const char *model);
