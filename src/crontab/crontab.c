/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "crontab/crontab.h"
#include "base/alloc.h"
#include "crontab/limits.h"

Crontab *crontab_new(const Source *source) {
    Crontab *crontab = xcalloc(1, sizeof(Crontab));

    crontab->source = *source;
    crontab->source.path = crontab_own(crontab, xstrdup(source->path));
    if (source->selinux_label)
        crontab->source.selinux_label = crontab_own(crontab, xstrdup(source->selinux_label));
    return crontab;
}

void crontab_free(Crontab *crontab) {
    if (!crontab)
        return;

    FOREACH_ARRAY(p, crontab->owned, crontab->n_owned)
        free(*p);
    free(crontab->owned);
    free(crontab->jobs);
    free(crontab->diagnostics);
    free(crontab);
}

void *crontab_own(Crontab *crontab, void *p) {
    ARRAY_APPEND(crontab->owned, crontab->n_owned, p);
    return p;
}

void crontab_add_diagnostic(Crontab *crontab, Diagnostic diagnostic) {
    if (crontab->n_diagnostics > CRONTAB_DIAGNOSTICS_MAX)
        return;
    if (crontab->n_diagnostics == CRONTAB_DIAGNOSTICS_MAX)
        diagnostic = (Diagnostic){
            .field = FIELD_NONE,
            .cause = "there are more problems than are listed",
            .fix = "Make sure that this file is a crontab.",
        };

    diagnostic.path = crontab->source.path;
    diagnostic.cause = crontab_own(crontab, xstrdup(diagnostic.cause));
    diagnostic.fix = crontab_own(crontab, xstrdup(diagnostic.fix));
    ARRAY_APPEND(crontab->diagnostics, crontab->n_diagnostics, diagnostic);
}
