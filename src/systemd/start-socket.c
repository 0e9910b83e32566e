/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/digest.h"
#include "base/log.h"
#include "systemd/start-socket.h"

/* A unit's name may be too long for a socket's. */
char *start_socket_path(const char *unit) {
    return xasprintf(START_SOCKET_DIR "/%016" PRIx64, digest_strings(unit, NULL));
}

int start_socket_rest(const char *unit, bool replace) {
    _cleanup_free_ char *path = start_socket_path(unit), *link = xasprintf("%s.%i", path, getpid());

    (void)mkdir(START_SOCKET_DIR, 0700);
    if ((symlink("/dev/null", replace ? link : path) < 0 && errno != EEXIST) || (replace && rename(link, path) < 0))
        return log_errno(errno, "Cannot create %s", path);
    return 0;
}

void start_socket_remove(const char *unit) {
    _cleanup_free_ char *path = start_socket_path(unit);

    (void)unlink(path);
}
