/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* All that it takes to become a job's shell, for a process that is the user already. For a job with settings it goes to
 * the stub, and so keeps the command and the variables off the bus. */

#include "base/buffer.h"

/* Among the directories: the HOME of the shell's environment. */
#define LAUNCH_HOME "~"

typedef enum LaunchPart {
    LAUNCH_ARGUMENTS,
    LAUNCH_VARIABLES,
    LAUNCH_DIRECTORIES, /* the first that can be entered; with none, it stays where it is */
    /* The rest is for the stub. Its own variables win, since the service's settings gave them, but for these: */
    LAUNCH_IGNORED, /* NAME, or NAME=value */
    LAUNCH_UNSET,   /* likewise, and the shell does not get them from LAUNCH_VARIABLES either */
    LAUNCH_OPTIONS, /* NAME=value for the LAUNCH_OPTION_ names */
    N_LAUNCH_PARTS,
} LaunchPart;

#define LAUNCH_OPTION_UMASK "umask"
#define LAUNCH_OPTION_LOGIN_UID "loginuid"
#define LAUNCH_OPTION_NO_NEW_PRIVILEGES "nonewprivs"
#define LAUNCH_OPTION_SELINUX_CONTEXT "context"
#define LAUNCH_OPTION_TERMINAL "terminal"
#define LAUNCH_OPTION_OWN_OUTPUT "output"
#define LAUNCH_OPTION_OWN_ERRORS "errors"
#define LAUNCH_OPTION_GIVES_WAY "batch"
#define LAUNCH_OPTION_SIGNALLED_ALONE "alone"

typedef struct Launch {
    char **parts[N_LAUNCH_PARTS];
} Launch;

void launch_done(Launch *launch);

void launch_encode(const Launch *launch, Buffer *out);
/* `text` is followed by a NUL. */
int launch_decode(const char *text, size_t size, Launch *ret);

/* `fds` become its standard input, output and error. */
_noreturn_ void launch_execute(const Launch *launch, const int *fds);
