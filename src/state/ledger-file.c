/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/byte-lock.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/process.h"
#include "base/strv.h"
#include "base/text.h"
#include "state/disk.h"
#include "state/ledger-file.h"

/* Room for more open runs than a host can have processes for. */
#define LEDGER_SIZE_MAX (16U << 20)
#define UNSAVED_MARKER RUNTIME_DIR "/unsaved"
#define SAVING_MARKER RUNTIME_DIR "/saving"

/* Byte 0 guards the record. */
static off_t presence_base(Presence presence) {
    return PID_RANGE * (presence + 1);
}

/* Beside their presence, supervisors that can read the present format hold a lock here. */
#define MODERN_BASE presence_base(N_PRESENCES)
#define CLAIM_BASE (MODERN_BASE + PID_RANGE)

static bool is_locked(const LedgerFile *file, off_t place) {
    return byte_lock_find(file->runtime_fd, place, place + 1) >= 0;
}

static bool has_supervisor(const LedgerFile *file, const Run *run) {
    for (Presence presence = 0; presence < N_PRESENCES; presence++)
        if (is_locked(file, presence_base(presence) + run->pid))
            return true;
    return false;
}

static bool has_leader(const Run *run) {
    Process leader;

    return run->leader > 1 && process_read(run->leader, &leader) >= 0 && leader.birth == run->leader_birth &&
           leader.state != 'Z';
}

static int open_ledger_at(const char *root, const char *directory, const char *name, int flags) {
    _cleanup_free_ char *below = path_below(root, directory), *path = xasprintf("%s/%s", below, name);
    int fd = open(path, flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600);

    return fd < 0 ? -errno : fd;
}

int ledger_file_open(LedgerFile *file, const char *name) {
    *file = LEDGER_FILE_CLOSED;
    file->name = name;
    file->runtime_fd = open_ledger_at(NULL, RUNTIME_LEDGER_DIR, name, O_RDWR | O_CREAT);
    if (file->runtime_fd < 0)
        return log_errno(file->runtime_fd, "Cannot open %s/%s", RUNTIME_LEDGER_DIR, name);

    /* Even opening it for writing could stall, and is left to the child that writes. */
    file->persistent_fd = open_ledger_at(NULL, LEDGER_DIR, name, O_RDONLY);
    return 0;
}

void ledger_file_close(LedgerFile *file) {
    closep(&file->runtime_fd);
    closep(&file->persistent_fd);
    ledger_done(&file->ledger);
}

static int read_ledger(int fd, Ledger *ret) {
    _cleanup_(buffer_done) Buffer text = {};

    int r = fd < 0 ? -ENOENT : lseek(fd, 0, SEEK_SET) < 0 ? -errno : read_all(fd, LEDGER_SIZE_MAX, &text);
    return r < 0 ? r : text.size == 0 ? -ENOENT : ledger_parse(text.data, ret);
}

static int read_ledger_at(const char *root, const char *directory, const char *name, Ledger *ret) {
    _cleanup_close_ int fd = open_ledger_at(root, directory, name, O_RDONLY);

    return fd < 0 ? fd : read_ledger(fd, ret);
}

void ledger_file_begin(LedgerFile *file) {
    int r = byte_lock_set(file->runtime_fd, F_WRLCK, 0, 1);
    if (r < 0)
        log_warning_errno(r, "Cannot lock the ledger of %s", file->name);

    int runtime = read_ledger(file->runtime_fd, &file->ledger);
    if (runtime >= 0)
        return;

    r = file->persistent_fd >= 0 ? read_ledger(file->persistent_fd, &file->ledger)
                                 : read_ledger_at(NULL, LEDGER_DIR, file->name, &file->ledger);
    file->damaged = r < 0 && (r != -ENOENT || runtime != -ENOENT);
    if (r == -EPROTONOSUPPORT)
        log_warning("The ledger of %s is from a later version of crontimer, and starts afresh.", file->name);
    else if (file->damaged)
        log_warning("The ledger of %s is damaged, and starts afresh.", file->name);
    else if (runtime != -ENOENT)
        log_warning("The ledger of %s is damaged in %s; using the copy in %s.", file->name, RUNTIME_LEDGER_DIR,
                    LEDGER_DIR);
}

/* A run that began before an upgrade writes the ledger once more at its end. If it could not read it first, it would
 * put back the slots as they were at its start. */
static unsigned version_to_write(const LedgerFile *file) {
    if (file->ledger.version == 1)
        FOREACH_ARRAY(run, file->ledger.open, file->ledger.n_open)
            if (has_supervisor(file, run) && !is_locked(file, MODERN_BASE + run->pid))
                return 1;
    return LEDGER_VERSION;
}

typedef struct Copy {
    const char *name;
    Buffer text;
} Copy;

static int write_new_copy(const void *argument) {
    const Copy *copy = argument;

    (void)mkdir(STATE_DIR, 0755);
    _cleanup_close_ int directory = open_directory(LEDGER_DIR, 0700);
    _cleanup_close_ int fd =
        directory < 0 ? directory : open_ledger_at(NULL, LEDGER_DIR, copy->name, O_WRONLY | O_CREAT);

    int r = fd < 0 ? fd : write_at_start(fd, copy->text.data, copy->text.size);
    return r >= 0 && (fdatasync(fd) < 0 || fsync(directory) < 0) ? -errno : r;
}

static void mark_unsaved(void) {
    _cleanup_close_ int fd = open(UNSAVED_MARKER, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
}

static void save(const LedgerFile *file, const Buffer *text) {
    _cleanup_free_ char *name = file->persistent_fd < 0 ? ledger_file_current_name(file) : NULL;

    int r = name ? disk_write(write_new_copy, &(Copy){name, *text}) : disk_overwrite(file->persistent_fd, text);
    if (r < 0) {
        log_warning_errno(r, "The ledger of %s lasts only until the next boot: cannot write to %s", file->name,
                          LEDGER_DIR);
        mark_unsaved();
    }
}

void ledger_file_commit(LedgerFile *file, Saving saving) {
    _cleanup_(buffer_done) Buffer text = {};

    file->ledger.version = version_to_write(file);
    /* Padding keeps the file's size, so that a sync has no metadata to write, and a full disk does no harm. */
    ledger_format(&file->ledger, &text);
    buffer_printf(&text, "%*s\n", (int)(511 - text.size % 512), "");

    int r = write_at_start(file->runtime_fd, text.data, text.size);
    if (r < 0)
        log_warning_errno(r, "Cannot write the ledger of %s to %s", file->name, RUNTIME_LEDGER_DIR);

    if (saving == SAVE_NOW || r < 0)
        save(file, &text);
    else if (saving == SAVE_LATER)
        mark_unsaved();
    ledger_file_unlock(file);
}

static int read_text(int fd, Buffer *text) {
    int r = byte_lock_set(fd, F_RDLCK, 0, 1);

    if (r >= 0)
        r = lseek(fd, 0, SEEK_SET) < 0 ? -errno : read_all(fd, LEDGER_SIZE_MAX, text);
    (void)byte_lock_set(fd, F_UNLCK, 0, 1);
    return r;
}

/* It holds no lock while it writes, since the disk may stall. So it looks again, in case a run has saved meanwhile. */
static int save_if_behind(const char *name) {
    _cleanup_close_ int runtime = open_ledger_at(NULL, RUNTIME_LEDGER_DIR, name, O_RDONLY);

    for (;;) {
        _cleanup_close_ int fd = open_ledger_at(NULL, LEDGER_DIR, name, O_RDONLY);
        _cleanup_(buffer_done) Buffer current = {}, saved = {};

        if (read_text(runtime, &current) < 0 || !current.data || !startswith(current.data, "crontimer-ledger") ||
            (read_text(fd, &saved) >= 0 && saved.data && startswith(saved.data, current.data)))
            return 0;

        _cleanup_free_ char *link = xasprintf("/proc/self/fd/%i", fd);
        int r = fd < 0 ? write_new_copy(&(Copy){name, current}) : overwrite_synced(link, current.data, current.size);
        if (r < 0)
            return r;
    }
}

/* The marker is set aside first, so that one which is made meanwhile is not lost, and goes only when all is saved. */
static int save_all(const void *argument) {
    _cleanup_close_ int lock = open(RUNTIME_DIR "/saving.lock", O_RDONLY | O_CREAT | O_CLOEXEC, 0600);
    _cleanup_(strv_freep) char **names = NULL;

    (void)argument;
    if (flock(lock, LOCK_EX | LOCK_NB) < 0)
        return -errno;
    (void)rename(UNSAVED_MARKER, SAVING_MARKER);

    int r = list_directory(RUNTIME_LEDGER_DIR, &names);
    for (size_t i = 0; r >= 0 && names[i]; i++)
        r = save_if_behind(names[i]);
    return r >= 0 && unlink(SAVING_MARKER) < 0 ? -errno : r;
}

void ledger_save_unsaved(void) {
    if (access(UNSAVED_MARKER, F_OK) >= 0 || access(SAVING_MARKER, F_OK) >= 0)
        (void)disk_write(save_all, /* argument= */ NULL);
}

void ledger_file_unlock(LedgerFile *file) {
    (void)byte_lock_set(file->runtime_fd, F_UNLCK, 0, 1);
}

void ledger_file_leave(LedgerFile *file) {
    (void)byte_lock_set(file->runtime_fd, F_UNLCK, PID_RANGE, PID_RANGE * (N_PRESENCES + 1));
}

int ledger_file_enter(LedgerFile *file, Presence presence) {
    ledger_file_leave(file);
    (void)byte_lock_set(file->runtime_fd, F_WRLCK, MODERN_BASE + getpid(), 1);
    return byte_lock_set(file->runtime_fd, F_WRLCK, presence_base(presence) + getpid(), 1);
}

unsigned ledger_file_signal(const LedgerFile *file, Presence presence, int signal) {
    off_t base = presence_base(presence);
    unsigned n = 0;

    for (off_t start = base + 1, found;
         (found = byte_lock_find_first(file->runtime_fd, start, base + PID_RANGE)) >= 0;) {
        if (signal != 0)
            (void)kill((pid_t)(found - base), signal);
        start = found + 1;
        n++;
    }

    FOREACH_ARRAY(run, file->ledger.open, presence == PRESENCE_RUNNING ? file->ledger.n_open : 0)
        if (run->pid != getpid() && !has_supervisor(file, run) && has_leader(run)) {
            if (signal != 0)
                (void)kill(-run->leader, SIGTERM);
            n++;
        }
    return n;
}

bool ledger_file_is_alive(const LedgerFile *file, const Run *run) {
    return has_supervisor(file, run) || has_leader(run);
}

bool ledger_file_claim(LedgerFile *file, unsigned number, bool take) {
    return byte_lock_try(file->runtime_fd, take ? F_WRLCK : F_UNLCK, CLAIM_BASE + number, 1) >= 0;
}

char *ledger_file_current_name(const LedgerFile *file) {
    _cleanup_free_ char *link = xasprintf("/proc/self/fd/%i", file->runtime_fd);
    char target[PATH_MAX] = "";

    return xstrdup(readlink(link, target, sizeof target - 1) > 0 ? path_filename(target) : file->name);
}

int ledger_peek(const char *root, const char *name, Ledger *ret) {
    _cleanup_(ledger_file_close) LedgerFile file = LEDGER_FILE_CLOSED;

    /* The shared lock only waits out a writer, so that the record and the presences agree. */
    file.runtime_fd = open_ledger_at(root, RUNTIME_LEDGER_DIR, name, O_RDONLY);
    if (file.runtime_fd >= 0)
        (void)byte_lock_set(file.runtime_fd, F_RDLCK, 0, 1);

    int r = read_ledger(file.runtime_fd, ret);
    if (r < 0)
        r = read_ledger_at(root, LEDGER_DIR, name, ret);
    if (r < 0)
        return r;

    FOREACH_ARRAY(run, ret->open, ret->n_open)
        if (!ledger_file_is_alive(&file, run))
            run->result = RESULT_INTERRUPTED;
    return 0;
}
