/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <unistd.h>

#include "apply/drop-in-moves.h"
#include "apply/store-update.h"
#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/strv.h"
#include "base/text.h"
#include "state/disk.h"

static const char *const types[] = {"service", "timer"};
static const char *const suffixes[] = {".service.d", ".service.wants", ".service.requires", ".service.upholds",
                                       ".timer.d",   ".timer.wants",   ".timer.requires",   ".timer.upholds"};

/* The admin's own directory, and that of `systemctl set-property`. */
#define ADMIN_DIR "/systemd/system"
#define CONTROL_DIR "/systemd/system.control"

typedef struct Move {
    Change *change;
    const char *from;
    char **links; /* the paths of the drop-ins that apply to the old name, and not to the new */
} Move;

/* What is to be done below /etc or /run. */
typedef struct Work {
    const Move *moves;
    size_t n_moves;
    const char *top;
} Work;

static char **find_lost(const DropIns *index, const char *from, const char *to) {
    char **lost = NULL;

    FOREACH_ARRAY(type, types, ELEMENTSOF(types)) {
        _cleanup_(unit_drop_ins_done) UnitDropIns old = drop_ins_find(index, from, *type),
                                                  new = drop_ins_find(index, to, *type);

        FOREACH_ARRAY(item, old.items, old.n) {
            bool stays = item->type_wide;

            FOREACH_ARRAY(other, new.items, new.n)
                stays |= streq(item->path, other->path);
            if (!stays)
                strv_consume(&lost, xstrdup(item->path));
        }
    }
    return lost;
}

void drop_in_moves_plan(Pass *pass) {
    FOREACH_ARRAY(change, pass->changes, pass->n_changes) {
        if (!change->before)
            continue;

        const StoredJob *before = change->before->stored;
        const char *former = before->arming.drop_ins_from;
        _cleanup_(strv_freep) char **lost =
            change_is_rename(change) ? find_lost(pass->units.drop_ins, before->job.name, change->job->name) : NULL;

        if (!*former || streq(former, change->job->name))
            former = lost ? before->job.name : "";
        memcpy(change->arming.drop_ins_from, former, strlen(former) + 1);
    }
}

/* A file that the new directory has already was put there for the new name, and stays. */
static int merge(const char *from, const char *to) {
    _cleanup_(strv_freep) char **names = NULL;

    if (rename(from, to) >= 0 || errno == ENOENT)
        return 0;
    if (errno != ENOTEMPTY && errno != EEXIST)
        return -errno;

    int r = list_directory(from, &names);
    STRV_FOREACH(name, names) {
        _cleanup_free_ char *old = text_join(from, "/", *name, NULL), *new = text_join(to, "/", *name, NULL);

        if (renameat2(AT_FDCWD, old, AT_FDCWD, new, RENAME_NOREPLACE) < 0 && errno != EEXIST)
            r = -errno;
    }
    (void)rmdir(from);
    return r;
}

/* In two steps, since one job may be taking the name that another gives up. */
static int move_directories(const Work *work, const char *directory) {
    for (int step = 0; step < 2; step++)
        FOREACH_ARRAY(move, work->moves, work->n_moves)
            FOREACH_ARRAY(suffix, suffixes, ELEMENTSOF(suffixes)) {
                const char *name = move->change->job->name;
                _cleanup_free_ char *old = text_join(work->top, directory, "/", move->from, *suffix, NULL),
                                    *between = text_join(work->top, directory, "/.", name, *suffix, NULL),
                                    *new = text_join(work->top, directory, "/", name, *suffix, NULL);

                /* A read-only disk refuses even to rename what is not there. */
                if (access(step == 0 ? old : between, F_OK) < 0)
                    continue;
                int r = step == 0 ? merge(old, between) : merge(between, new);
                if (r < 0)
                    return r;
                if (step == 1)
                    (void)merge(between, old);
            }
    return 0;
}

/* The suffix of the directory that holds a drop-in. */
static const char *suffix_of(const char *path) {
    _cleanup_free_ char *directory = xstrndup(path, (size_t)(path_filename(path) - 1 - path));

    FOREACH_ARRAY(suffix, suffixes, ELEMENTSOF(suffixes))
        if (endswith(directory, *suffix))
            return *suffix;
    return suffixes[0];
}

static bool moves_along(const Move *move, const char *path, const char *top) {
    STRV_FOREACH(directory, WORDS(ADMIN_DIR, CONTROL_DIR)) {
        _cleanup_free_ char *own = text_join(top, *directory, "/", move->from, suffix_of(path), "/", NULL);

        if (startswith(path, own))
            return true;
    }
    return false;
}

static int link_drop_in(const Move *move, const char *path, const char *top) {
    _cleanup_free_ char *directory = text_join(top, ADMIN_DIR "/", move->change->job->name, suffix_of(path), NULL);
    _cleanup_free_ char *link = text_join(directory, "/", path_filename(path), NULL);

    return (mkdir(directory, 0755) < 0 && errno != EEXIST) || (symlink(path, link) < 0 && errno != EEXIST) ? -errno : 0;
}

static int carry(const void *argument) {
    const Work *work = argument;
    bool lasting = streq(work->top, "/etc");

    int r = move_directories(work, ADMIN_DIR) ?: move_directories(work, CONTROL_DIR);
    FOREACH_ARRAY(move, work->moves, work->n_moves)
        STRV_FOREACH(path, move->links)
            if (r >= 0 && !startswith(*path, "/run/") == lasting && !moves_along(move, *path, work->top))
                r = link_drop_in(move, *path, work->top);
    return r;
}

/* Links in /run stand in for what could not be done in /etc. */
static int set_stand_ins(const Move *move, bool needed) {
    int r = 0;

    STRV_FOREACH(path, move->links) {
        _cleanup_free_ char *link =
            text_join("/run" ADMIN_DIR "/", move->change->job->name, suffix_of(*path), "/", path_filename(*path), NULL);
        Note target;

        if (r < 0 || startswith(*path, "/run/"))
            continue;
        if (needed)
            r = link_drop_in(move, *path, "/run");
        else if (note_read(link, &target) >= 0 && streq(target.text, *path) && unlink(link) >= 0)
            (void)rmdir(dirname(link));
    }
    return r;
}

void drop_in_moves_make(Pass *pass) {
    _cleanup_free_ Move *moves = NULL;
    size_t n = 0;

    FOREACH_ARRAY(change, pass->changes, pass->n_changes) {
        const char *former = change->arming.drop_ins_from, *name = change->job->name;
        const char *last = change_is_rename(change) ? change->before->stored->job.name : NULL;

        if (*former)
            ARRAY_APPEND(moves, n, ((Move){change, former, find_lost(pass->units.drop_ins, former, name)}));
        /* It has been renamed again, before the first move could be made. */
        if (last && *former && !streq(last, former))
            ARRAY_APPEND(moves, n, ((Move){change, last, find_lost(pass->units.drop_ins, last, name)}));
    }
    if (n == 0)
        return;

    int in_run = carry(&(Work){moves, n, "/run"}), in_etc = disk_write(carry, &(Work){moves, n, "/etc"});
    pass->look_again |= in_etc == -EBUSY || in_etc == -ETIMEDOUT;

    FOREACH_ARRAY(move, moves, n) {
        Change *change = move->change;
        int r = in_run ?: set_stand_ins(move, /* needed= */ in_etc < 0);

        change->drop_ins_changed = change_is_rename(change);
        if (r < 0)
            change->stored = pass_check(
                pass, log_errno(r, "Cannot carry the drop-ins of %s over to %s", move->from, change->job->name));
        else if (in_etc < 0 && change->drop_ins_changed)
            log_warning_errno(in_etc, "The drop-ins of %s stay where they are, and %s gets links to them", move->from,
                              change->job->name);
        else if (change->drop_ins_changed)
            log_info("The drop-ins of %s have followed it to %s.", move->from, change->job->name);
        strv_free(move->links);
    }

    FOREACH_ARRAY(move, moves, in_run < 0 || in_etc < 0 ? 0 : n) {
        *move->change->arming.drop_ins_from = '\0';
        pass_check(pass, store_job_again(move->change));
    }
    drop_ins_free(pass->units.drop_ins);
    pass->units.drop_ins = drop_ins_load(/* root= */ NULL);
}
