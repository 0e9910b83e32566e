/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <fcntl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/paths.h"
#include "base/strv.h"
#include "base/text.h"
#include "cli/migrate/dropins.h"
#include "systemd/cron-unit.h"
#include "systemd/unit-text.h"

#define OWN_DROPIN_DIR "/etc/systemd/system/" MAIN_SERVICE ".d"
/* Copies of the drop-ins as we wrote them. */
#define WRITTEN_DIR STATE_DIR "/drop-ins"
#define DROPIN_SIZE_MAX (1U << 20)

void dropins_compare(const char *root, Dialect dialect, Findings *findings) {
    _cleanup_(drop_ins_freep) DropIns *index = drop_ins_load(root);
    _cleanup_(unit_entries_done) UnitEntries entries = cron_unit_read(index, dialect);
    _cleanup_(strv_freep) char **variables = cron_unit_variables(&entries, root);

    FOREACH_ARRAY(entry, entries.items, entries.n)
        if (heritage_of(entry) == HERITAGE_LOST)
            findings_add(findings, "drop-in", "%s:%u sets %s=, which will not act on the jobs.", entry->path,
                         entry->line, entry->key);
        else if (streq(entry->key, "ExecStart") && strchr(entry->value, '/'))
            findings_add(findings, "drop-in",
                         "%s:%u starts the daemon. That command will not be run, so its flags will have no effect.",
                         entry->path, entry->line);

    STRV_FOREACH(variable, variables)
        if (startswith(*variable, "TZ="))
            findings_add(
                findings, "daemon-zone",
                "cron's unit sets TZ, which moves every job; crontimer goes by the host's zone. Put CRON_TZ at "
                "the top of each crontab.");
}

void dropins_remove_copies(void) {
    _cleanup_(strv_freep) char **names = NULL;

    (void)list_directory(WRITTEN_DIR, &names);
    STRV_FOREACH(name, names) {
        _cleanup_free_ char *own = xasprintf(OWN_DROPIN_DIR "/%s", *name), *copy = xasprintf(WRITTEN_DIR "/%s", *name);
        _cleanup_(buffer_done) Buffer present = {}, written = {};

        if (read_file_at(AT_FDCWD, own, DROPIN_SIZE_MAX, &present) >= 0 &&
            read_file_at(AT_FDCWD, copy, DROPIN_SIZE_MAX, &written) >= 0 && streq_ptr(present.data, written.data))
            (void)unlink(own);
        (void)unlink(copy);
    }
    (void)rmdir(OWN_DROPIN_DIR);
}
