/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A change to a link's target is no event in the link's directory, and path units take no wildcards. */

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "apply/pass.h"
#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/strv.h"
#include "base/text.h"

/* It starts the service of the same name. */
#define LINKS_UNIT "crontimer-changed.path"
#define LINKS_NAME "links"
#define LINKS_SIZE_MAX (1U << 20)

static void add_target(char ***targets, const char *path) {
    _cleanup_free_ char *printable = text_printable(path);

    /* PID 1 refuses the whole unit for one path that is not plain. */
    if (*path == '/' && !strstr(path, "/.") && !strstr(path, "//") && streq(path, printable))
        strv_consume(targets, xstrdup(path));
}

/* Both the next step, which a deployment may switch, and the file in the end. */
static char **find_targets(char *const *links) {
    char **targets = NULL;

    STRV_FOREACH(link, links) {
        _cleanup_free_ char *real = realpath(*link, NULL);
        char next[PATH_MAX] = "";

        if (!real)
            exit_if_host_failed(errno, *link);
        if (readlink(*link, next, sizeof next - 1) > 0 && !streq_ptr(next, real))
            add_target(&targets, next);
        if (real)
            strv_consume(&targets, TAKE_PTR(real));
    }
    return targets;
}

static int start_watch(Manager *manager, char *const *targets) {
    _cleanup_(sd_bus_message_unrefp) sd_bus_message *message = NULL;

    int r = manager_begin_transient(manager, LINKS_UNIT, &message);
    if (r < 0)
        return r;

    r = sd_bus_message_append(message, "(sv)(sv)(sv)(sv)", "Description", "s", "Watch the targets of linked crontabs",
                              "PartOf", "as", 1, "crontimer.service", "IgnoreOnIsolate", "b", true, "TriggerLimitBurst",
                              "u", 0);
    STRV_FOREACH(target, targets)
        if (r >= 0)
            r = sd_bus_message_append(message, "(sv)", "Paths", "a(ss)", 1, "PathChanged", *target);
    return r < 0 ? log_errno(r, "Cannot describe " LINKS_UNIT) : manager_start_transient(manager, message);
}

int pass_watch_links(Pass *pass) {
    _cleanup_(strv_freep) char **targets = find_targets(pass->host->links);
    _cleanup_(buffer_done) Buffer before = {}, current = {};
    _cleanup_close_ int directory = open_directory(RUNTIME_DIR, 0755);

    STRV_FOREACH(target, targets)
        buffer_printf(&current, "%s\n", *target);
    (void)read_file_at(directory, LINKS_NAME, LINKS_SIZE_MAX, &before);
    if (streq(before.data ?: "", current.data ?: "") && (!targets || manager_is_loaded(pass->manager, LINKS_UNIT, "")))
        return 0;

    int r = manager_stop(pass->manager, LINKS_UNIT, "");
    if (r >= 0)
        r = manager_wait(pass->manager);
    if (r >= 0 && targets)
        r = start_watch(pass->manager, targets);
    return r < 0 ? r : replace_file_at(directory, LINKS_NAME, &current, 0600, /* durable= */ false);
}
