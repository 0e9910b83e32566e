/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/pam-files.h"
#include "base/paths.h"
#include "base/strv.h"
#include "base/text.h"
#include "cli/migrate/files.h"
#include "cli/migrate/pam-rules.h"

#define OWN_FILE PAM_DIR "/" PAM_OWN_FILE

static bool has_line(char *const *lines, const char *wanted) {
    STRV_FOREACH(line, lines)
        if (streq(*line, wanted))
            return true;
    return false;
}

/* With single blanks between the words. */
static char **read_rules(const char *directory, const char *file) {
    _cleanup_free_ char *path = text_join(directory, "/", file, NULL);
    char **lines = read_setting_lines(/* root= */ NULL, path);

    STRV_FOREACH(line, lines)
        for (char *p = *line; *(p += strcspn(p, BLANKS)); *p++ = ' ')
            memmove(p + 1, skip_blanks(p), strlen(skip_blanks(p)) + 1);
    return lines;
}

void pam_rules_compare(const char *root, Dialect dialect, Findings *findings) {
    _cleanup_free_ char *directory = path_below(root, PAM_DIR);
    _cleanup_free_ char *stock = path_below(root, PAM_STOCK_PATH);
    PamRules rules = {directory, pam_service_name(dialect), .stock = stock};
    const char *file = pam_crons_file(&rules);

    if (!file || !pam_own_file_is_edited(&rules))
        return;

    _cleanup_(strv_freep) char **theirs = read_rules(directory, file), **ours = read_rules(directory, PAM_OWN_FILE);
    STRV_FOREACH(line, theirs)
        if (!startswith(*line, "account ") && !has_line(ours, *line))
            findings_add(findings, "pam",
                         PAM_DIR "/%s has \"%s\", which will not hold: " OWN_FILE " has been edited, and lacks it.",
                         file, *line);
}

int pam_rules_check_includes(void) {
    _cleanup_(strv_freep) char **lines = read_setting_lines(/* root= */ NULL, OWN_FILE);

    STRV_FOREACH(line, lines) {
        size_t length;
        const char *file = pam_included_file(*line, &length);
        _cleanup_free_ char *path =
            file ? xasprintf("%s%.*s", *file == '/' ? "" : PAM_DIR "/", (int)length, file) : NULL;

        if (path && access(path, F_OK) < 0)
            return log_failure(ENOENT,
                               OWN_FILE " includes %s, which is missing, so PAM would refuse the jobs. Build with "
                                        "this distribution's dialect, or adapt that file.",
                               path);
    }
    return 0;
}
