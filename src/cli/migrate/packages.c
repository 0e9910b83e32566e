/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>

#include "base/alloc.h"
#include "base/log.h"
#include "base/strv.h"
#include "base/text.h"
#include "cli/migrate/packages.h"
#include "config.h"

static const char own_path[] = BINDIR "/crontimer";

static bool is_from_dpkg(void) {
    return run_program(WORDS("dpkg-query", "--search", own_path), /* quiet= */ true) == 0;
}

bool is_source_install(void) {
    return !is_from_dpkg() && run_program(WORDS("rpm", "--query", "--file", own_path), /* quiet= */ true) != 0;
}

int plan_add_install(Plan *plan, const char *name, bool installed, bool with_anacron) {
    char **named = plan->options->packages;
    bool dpkg = is_from_dpkg();

    /* Asked to install a cron that it cannot find, apt would settle for crontimer-cron, which provides that name. */
    if (dpkg && !*named && !installed &&
        run_program(WORDS("apt-get", "download", "--print-uris", name), /* quiet= */ true) != 0)
        return log_failure(ENOENT,
                           "apt has no source for %s, so nothing was changed. Add the package's file to this command, "
                           "as in ./%s_*.deb, or try apt-get update.",
                           name, name);

    /* apt refuses to work after an interruption until this is done. It fails where apt has yet to mend something. */
    if (dpkg)
        plan_add_command(plan, WORDS("dpkg", "--configure", "--pending"))->may_fail = true;

    Step *step = plan_add_command(plan, dpkg ? WORDS("apt-get", "install") : WORDS("dnf", "install", "--allowerasing"));
    if (!plan_asks(plan))
        strv_extend(&step->argv, WORDS("-y"));
    /* Fedora's cronie brings its own anacron. */
    if (!*named)
        strv_extend(&step->argv, WORDS(name, with_anacron && dpkg ? "anacron" : NULL));

    /* apt takes a file only by a path. */
    STRV_FOREACH(word, named)
        strv_consume(&step->argv, xasprintf("%s%s", **word != '/' && endswith(*word, ".deb") ? "./" : "", *word));
    return 0;
}
