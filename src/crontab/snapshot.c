/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <fcntl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/strv.h"
#include "base/text.h"
#include "crontab/periodic.h"
#include "crontab/snapshot.h"
#include "crontab/stamp.h"
#include "crontab/trust.h"

/* The number changes with FileFacts. */
#define SAVED_NAME "snapshot.1"

void snapshot_done(Snapshot *snapshot) {
    FOREACH_ARRAY(file, snapshot->files, snapshot->n_files) {
        file_copy_done(&(*file)->copy);
        free(*file);
    }
    free(snapshot->files);
    map_done(&snapshot->by_path);
    *snapshot = (Snapshot){};
}

const SnapshotFile *snapshot_get(const Snapshot *snapshot, const char *path) {
    return map_get(&snapshot->by_path, path);
}

bool snapshot_saw(const Snapshot *snapshot, CopyState state) {
    FOREACH_ARRAY(file, snapshot->files, snapshot->n_files)
        if ((*file)->seen.state == state)
            return true;
    return false;
}

static SnapshotFile *add(Snapshot *snapshot, FileCopy copy) {
    SnapshotFile *file = xcalloc(1, sizeof(SnapshotFile));

    file->copy = copy;
    ARRAY_APPEND(snapshot->files, snapshot->n_files, file);
    return *map_slot(&snapshot->by_path, copy.path) = file;
}

static Buffer read_saved(void) {
    Buffer encoded = {};

    if (read_file_at(AT_FDCWD, RUNTIME_DIR "/" SAVED_NAME, SIZE_MAX, &encoded) < 0)
        buffer_done(&encoded);
    return encoded;
}

static Snapshot load_saved(void) {
    _cleanup_(buffer_done) Buffer encoded = read_saved();
    Snapshot snapshot = {};
    size_t offset = 0;

    for (FileCopy copy; file_copy_decode(&encoded, &offset, &copy);)
        add(&snapshot, copy);
    return snapshot;
}

static Buffer encode(const Snapshot *snapshot) {
    Buffer encoded = {};

    /* A pass writes the holders after it has saved its snapshot, which would then never be up to date. */
    FOREACH_ARRAY(file, snapshot->files, snapshot->n_files)
        if (!streq((*file)->copy.path, NAME_HOLDERS_FILE))
            file_copy_encode(&(*file)->copy, &encoded);
    return encoded;
}

bool snapshot_is_saved(const Snapshot *snapshot) {
    _cleanup_(buffer_done) Buffer saved = read_saved(), encoded = encode(snapshot);

    return contents_equal(&saved, &encoded);
}

int snapshot_save(const Snapshot *snapshot) {
    _cleanup_(buffer_done) Buffer encoded = encode(snapshot);
    _cleanup_close_ int directory = open_directory(RUNTIME_DIR, 0755);

    int r = directory < 0 ? directory : rewrite_file_at(directory, SAVED_NAME, &encoded, 0600);
    if (r >= 0)
        return 0;
    (void)unlink(RUNTIME_DIR "/" SAVED_NAME);
    return log_errno(r, "Cannot write %s/%s", RUNTIME_DIR, SAVED_NAME);
}

/* `directory` may be NULL. */
static void settle(SnapshotFile *file, const SnapshotFile *directory, const Snapshot *last) {
    const SnapshotFile *earlier = snapshot_get(last, file->copy.path);

    file->copy.facts.indirect |= directory && directory->seen.indirect;
    file->seen = file->copy.facts;
    file->replaced = !earlier || !streq(file->seen.version.text, earlier->copy.facts.version.text);

    if (!copy_state_is_known(file->seen.state) && earlier && copy_state_is_known(earlier->copy.facts.state)) {
        file->copy.facts = earlier->copy.facts;
        file->copy.facts.kept = true;
        file->copy.content.size = 0;
        buffer_append(&file->copy.content, earlier->copy.content.data, earlier->copy.content.size);
    } else if (!file->seen.indirect && file->replaced && (directory ? !directory->replaced : !!earlier))
        file->edited = file->seen.changed; /* a file that came with a link or a directory may be of any age */
}

typedef struct Round {
    FileCopy **copies;
    size_t n;
} Round;

static void want(Snapshot *snapshot, Round *round, char *path, CopyKind kind) {
    SnapshotFile *file = add(snapshot, (FileCopy){path, kind});

    ARRAY_APPEND(round->copies, round->n, &file->copy);
}

static void finish(Round *round, const char *root, usec_t patience) {
    file_copies_make(round->copies, TAKE_VALUE(round->n, 0), root, patience);
    free(TAKE_PTR(round->copies));
}

Snapshot snapshot_take(const char *root, Dialect dialect, SnapshotUse use, usec_t patience) {
    _cleanup_(snapshot_done) Snapshot last = use == SNAPSHOT_TO_SCHEDULE && !root ? load_saved() : (Snapshot){};
    CopyKind crontab = use == SNAPSHOT_TO_SCHEDULE ? COPY_OF_FINISHED_FILE : COPY_OF_FILE;
    const char *spool = dialect_spool_directory(dialect);
    const char *const *directories =
        use == SNAPSHOT_SYSTEM_CRONTAB ? NULL : WORDS(SYSTEM_CRONTAB_DIR, spool, STAMP_DIR);
    Snapshot snapshot = {};
    Round round = {};

    want(&snapshot, &round, xstrdup(SYSTEM_CRONTAB), crontab);
    if (directories) {
        want(&snapshot, &round, xstrdup(ANACRONTAB), crontab);
        want(&snapshot, &round, xstrdup(NAME_HOLDERS_FILE), COPY_OF_FILE);
        STRV_FOREACH(path, directories)
            want(&snapshot, &round, xstrdup(*path), COPY_OF_DIRECTORY);
        FOREACH_ARRAY(periodic, periodic_directories, ELEMENTSOF(periodic_directories))
            want(&snapshot, &round, xstrdup(periodic->path), COPY_OF_DIRECTORY);
    }
    finish(&round, root, patience);

    size_t n_first = snapshot.n_files;
    FOREACH_ARRAY(file, snapshot.files, n_first)
        settle(*file, /* directory= */ NULL, &last);

    STRV_FOREACH(path, directories) {
        const SnapshotFile *directory = snapshot_get(&snapshot, *path);
        bool stamps = streq(*path, STAMP_DIR);

        COPY_FOREACH_NAME(name, &directory->copy) {
            if (!stamps && trust_name(name, *path == spool ? FORMAT_USER : FORMAT_SYSTEM, dialect).cause)
                continue;

            char *file = text_join(*path, "/", name, NULL);
            if (directory->seen.state == COPY_MADE)
                want(&snapshot, &round, file, stamps ? COPY_OF_FILE : crontab);
            else /* it would fare no better than its directory */
                add(&snapshot, (FileCopy){file, .facts = directory->seen});
        }
    }
    finish(&round, root, patience);

    FOREACH_ARRAY(file, snapshot.files + n_first, snapshot.n_files - n_first) {
        const char *path = (*file)->copy.path;
        _cleanup_free_ char *parent = xstrndup(path, (size_t)(path_filename(path) - 1 - path));

        settle(*file, snapshot_get(&snapshot, parent), &last);
    }
    return snapshot;
}
