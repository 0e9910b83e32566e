/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* All files that decide a host's jobs, as they were at one time. A file that cannot be read now, or is being written,
 * counts with the text that it had in the last snapshot of `apply`. So it keeps its jobs, and nothing else changes. */

#include "base/dialect.h"
#include "base/map.h"
#include "crontab/file-copy.h"

#define SYSTEM_CRONTAB "/etc/crontab"
#define SYSTEM_CRONTAB_DIR "/etc/cron.d"
#define ANACRONTAB "/etc/anacrontab"

/* For each of the two rounds of reading: the directories, and the files in them. */
#define SNAPSHOT_PATIENCE (3 * USEC_PER_SEC)

typedef struct SnapshotFile {
    FileCopy copy;  /* what counts */
    FileFacts seen; /* what was found this time */
    bool replaced;  /* the last snapshot has another version */
    usec_t edited;  /* when it changed since the last snapshot, if that can be told; else 0 */
} SnapshotFile;

typedef struct Snapshot {
    SnapshotFile **files;
    size_t n_files;
    Map by_path;
} Snapshot;

typedef enum SnapshotUse {
    SNAPSHOT_TO_SHOW,        /* the files as they are, finished or not */
    SNAPSHOT_TO_SCHEDULE,    /* only finished text, and the last snapshot for the rest */
    SNAPSHOT_SYSTEM_CRONTAB, /* as to show, but only that file */
} SnapshotUse;

/* `root` may be NULL. */
Snapshot snapshot_take(const char *root, Dialect dialect, SnapshotUse use, usec_t patience);
void snapshot_done(Snapshot *snapshot);

/* NULL for a path that is no part of it. */
const SnapshotFile *snapshot_get(const Snapshot *snapshot, const char *path);

/* Over the names in a directory's copy. */
#define COPY_FOREACH_NAME(name, copy) \
    for (const char *name = (copy)->content.data; name && name < (copy)->content.data + (copy)->content.size; \
         name += strlen(name) + 1)

/* Whether some file was found in this state. */
bool snapshot_saw(const Snapshot *snapshot, CopyState state);

bool snapshot_is_saved(const Snapshot *snapshot);
/* Makes it the last snapshot. If that fails there is none, since older text could bring back a job that is gone. */
int snapshot_save(const Snapshot *snapshot);
