/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <pwd.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/exit-status.h"
#include "base/fs.h"
#include "base/strv.h"
#include "base/text.h"
#include "query/crontabs.h"

const char *caller_name(void) {
    const struct passwd *entry = getpwuid(getuid());

    return entry ? entry->pw_name : "nobody";
}

static void add_own_crontab(Host *host) {
    _cleanup_free_ char *path = xasprintf("%s/%s", dialect_spool_directory(host->dialect), caller_name());
    ParseContext context = host_parse_context(host, path, FORMAT_USER, path_filename(path));
    Crontab *crontab = NULL;

    FOREACH_ARRAY(loaded, host->crontabs, host->n_crontabs)
        if (streq((*loaded)->source.path, path))
            return;

    FILE *listing = popen("crontab -l 2>/dev/null", "re"); /* NOLINT(cert-env33-c): the text is fixed */
    if (!listing)
        return;

    _cleanup_(strv_freep) char **inherited = host_inherited_variables(host);
    context.inherited = inherited;
    int r = crontab_parse_fd(fileno(listing), &context, &crontab);
    if (pclose(listing) == 0 && r >= 0)
        host_add(host, TAKE_PTR(crontab));
    crontab_free(crontab);
}

int load_readable_crontabs(Host *host) {
    int r = host_load(host);

    if (host->partly_hidden && !host->root)
        add_own_crontab(host);
    if (host->partly_hidden)
        log_info("Crontabs that only root can read are left out.");
    return r < 0 ? EXIT_PROBLEMS : EXIT_SUCCESS;
}
