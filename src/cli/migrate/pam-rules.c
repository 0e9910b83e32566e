/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/strv.h"
#include "base/text.h"
#include "cli/migrate/files.h"
#include "cli/migrate/pam-rules.h"

#define OWN_FILE PAM_DIR "/crontimer"

void pam_rules_compare(const char *root, const Cron *cron, Dialect dialect, Findings *findings) {
    static const char *const followed[] = {
        [DIALECT_DEBIAN] = "pam_env.so pam_limits.so pam_loginuid.so common-account common-auth "
                           "common-session-noninteractive",
        [DIALECT_CRONIE] = "pam_access.so pam_env.so pam_limits.so pam_loginuid.so password-auth system-auth",
    };
    _cleanup_free_ char *path = xasprintf(PAM_DIR "/%s", cron->pam_service);
    _cleanup_(strv_freep) char **lines = read_setting_lines(root, path);

    STRV_FOREACH(line, lines) {
        _cleanup_free_ char *words = xstrdup(*line);
        bool known = false;

        for (char *rest = words, *word; (word = strsep(&rest, BLANKS));)
            known |= *word && word_in(word, followed[dialect]);
        if (!known)
            findings_add(findings, "pam", "%s has \"%s\". Add it to " OWN_FILE " if it should still hold.", path,
                         *line);
    }
}

/* The lines are "@include FILE", "TYPE include FILE" and "TYPE substack FILE". Cuts up the line. */
static const char *included_file(char *line) {
    char *rest;
    const char *first = strtok_r(line, BLANKS, &rest), *second = strtok_r(NULL, BLANKS, &rest);

    if (streq_ptr(first, "@include"))
        return second;
    return second && word_in(second, "include substack") ? strtok_r(NULL, BLANKS, &rest) : NULL;
}

int pam_rules_check_includes(void) {
    _cleanup_(strv_freep) char **lines = read_setting_lines(/* root= */ NULL, OWN_FILE);

    STRV_FOREACH(line, lines) {
        const char *file = included_file(*line);
        _cleanup_free_ char *path = file ? xasprintf("%s%s", *file == '/' ? "" : PAM_DIR "/", file) : NULL;

        if (path && access(path, F_OK) < 0)
            return log_failure(ENOENT,
                               OWN_FILE " includes %s, which is missing, so PAM would refuse the jobs. Build with "
                                        "this distribution's dialect, or adapt that file.",
                               path);
    }
    return 0;
}
