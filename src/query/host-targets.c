/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/strv.h"
#include "crontab/targets.h"
#include "query/host-targets.h"
#include "state/notice.h"

void host_targets_done(HostTargets *targets) {
    crontab_free(targets->file);
    free(targets->problem);
    *targets = (HostTargets){};
}

static char *problem_of_content(const Crontab *file) {
    const char *value = env_get(file->variables, TARGETS_VARIABLE);
    _cleanup_(strv_freep) char **targets = NULL;

    FOREACH_ARRAY(diagnostic, file->diagnostics, file->n_diagnostics)
        if (diagnostic->severity == SEVERITY_ERROR)
            return xasprintf("line %u of " HOST_TARGETS_FILE " is no valid NAME=value", diagnostic->line);
    if (file->n_jobs > 0)
        return xasprintf("line %u of " HOST_TARGETS_FILE " is a job, and only variables belong there",
                         file->jobs->line);
    if (!value && strv_length(file->variables) > 0)
        return xstrdup(HOST_TARGETS_FILE " does not set " TARGETS_VARIABLE);
    if (value && targets_split(value, &targets) < 0)
        return xstrdup(TARGETS_VARIABLE " in " HOST_TARGETS_FILE " is not a list of programs and URLs");
    return NULL;
}

HostTargets host_targets_load(const char *root) {
    _cleanup_free_ char *path = path_below(root, HOST_TARGETS_FILE);
    _cleanup_close_ int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    _cleanup_(crontab_freep) Crontab *file = NULL;
    ParseContext context = {
        .source = {.path = HOST_TARGETS_FILE, .format = FORMAT_SYSTEM, .dialect = dialect_default()},
        .host_zone = zone_utc(),
    };
    struct stat st;

    if (fd < 0 && errno == ENOENT)
        return (HostTargets){};
    if (fd < 0 || fstat(fd, &st) < 0)
        return (HostTargets){.problem = xasprintf("cannot open " HOST_TARGETS_FILE ": %m")};
    if (!S_ISREG(st.st_mode) || st.st_uid != geteuid() || (st.st_mode & 0066) != 0)
        return (HostTargets){.problem = xstrdup(HOST_TARGETS_FILE " holds secrets, so it counts only if it belongs to "
                                                                  "root and has mode 0600")};

    int r = crontab_parse_fd(fd, &context, &file);
    char *problem = r < 0 ? xasprintf("cannot read " HOST_TARGETS_FILE ": %s", strerror(-r)) : problem_of_content(file);
    return (HostTargets){.file = problem ? NULL : TAKE_PTR(file), .problem = problem};
}
