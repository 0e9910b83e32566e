/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/statfs.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/map.h"
#include "base/process.h"
#include "base/strv.h"
#include "base/text.h"
#include "crontab/file-copy.h"
#include "crontab/limits.h"

/* Readers that take fewer files than this in a tick are waiting for something, and get as many again to help them. */
#define TICK_MSEC 20
#define FILES_PER_TICK 16

FileVersion file_version(const struct stat *st) {
    FileVersion version = {};
    struct timespec changed = S_ISDIR(st->st_mode) ? (struct timespec){} : st->st_ctim;

    (void)snprintf(version.text, sizeof version.text, "%" PRIx64 " %" PRIx64 " %" PRIx64 ".%x", (uint64_t)st->st_dev,
                   (uint64_t)st->st_ino, (uint64_t)changed.tv_sec, (unsigned)changed.tv_nsec);
    return version;
}

static bool is_remote(int fd) {
    static const uint32_t types[] = {NFS_SUPER_MAGIC, CIFS_SUPER_MAGIC, SMB2_SUPER_MAGIC, CEPH_SUPER_MAGIC,
                                     AFS_FS_MAGIC,    V9FS_MAGIC,       FUSE_SUPER_MAGIC};
    struct statfs fs;

    FOREACH_ARRAY(type, types, fstatfs(fd, &fs) < 0 ? 0 : ELEMENTSOF(types))
        if ((uint32_t)fs.f_type == *type)
            return true;
    return false;
}

static bool has_link_on_the_way(const char *path) {
    _cleanup_free_ char *way = xstrdup(path);
    struct stat st;

    for (char *slash; (slash = strrchr(way, '/')); *slash = '\0')
        if (lstat(way, &st) >= 0 && S_ISLNK(st.st_mode))
            return true;
    return false;
}

static int read_names(const char *path, FileCopy *copy) {
    _cleanup_(strv_freep) char **names = NULL;

    int r = list_directory(path, &names);
    STRV_FOREACH(name, names)
        buffer_append(&copy->content, *name, strlen(*name) + 1);
    return r;
}

/* The kernel refuses a read lease while the file is open for writing, and holds back new writers while we have one. On
 * a remote file system a refusal means nothing. Without a lease, a last line that lacks its newline must be old. */
static int read_text(int fd, FileCopy *copy, struct stat *file) {
    bool careful = copy->kind == COPY_OF_FINISHED_FILE, tried = careful && !copy->facts.remote;
    bool leased = tried && fcntl(fd, F_SETLEASE, F_RDLCK) >= 0, has_writer = tried && !leased && errno == EAGAIN;

    int r = has_writer ? 0 : read_all(fd, CRONTAB_SIZE_MAX, &copy->content);
    if (r < 0 && r != -EFBIG)
        return r;
    if (fstat(fd, file) < 0)
        return -errno;

    const Buffer *text = &copy->content;
    if (r < 0)
        copy->facts.state = COPY_TOO_LARGE;
    else if (has_writer || (careful && !leased && text->size > 0 && text->data[text->size - 1] != '\n' &&
                            llabs(time_now() - file->st_ctime) < SEC_PER_MINUTE))
        copy->facts.state = COPY_UNFINISHED;
    return 0;
}

static int read_path(const char *path, FileCopy *copy) {
    FileFacts *facts = &copy->facts;
    struct stat file;

    facts->indirect = copy->kind == COPY_OF_DIRECTORY && has_link_on_the_way(path);
    if (lstat(path, &file) < 0)
        return -errno;

    bool link = S_ISLNK(file.st_mode);
    facts->entry_mode = file.st_mode;
    facts->entry_owner = file.st_uid;
    facts->indirect |= link;
    if (link && stat(path, &file) < 0)
        return errno == ELOOP ? -ENOENT : -errno;

    /* Opening anything else could set a device going. What counts is the file that was opened. */
    if (copy->kind == COPY_OF_DIRECTORY ? S_ISDIR(file.st_mode) : S_ISREG(file.st_mode)) {
        _cleanup_close_ int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK | (link ? 0 : O_NOFOLLOW));
        struct statx mount;

        if (fd < 0)
            return -errno;
        facts->remote = is_remote(fd);
        (void)fgetxattr(fd, "security.selinux", facts->selinux_label, sizeof facts->selinux_label - 1);
        facts->indirect |= S_ISREG(file.st_mode) && statx(fd, "", AT_EMPTY_PATH, 0, &mount) >= 0 &&
                           (mount.stx_attributes & STATX_ATTR_MOUNT_ROOT);

        int r = S_ISDIR(file.st_mode) ? read_names(path, copy) : read_text(fd, copy, &file);
        if (r < 0)
            return r;
    }

    facts->changed = S_ISDIR(file.st_mode) ? 0 : file.st_ctime * USEC_PER_SEC + file.st_ctim.tv_nsec / 1000;
    facts->version = file_version(&file);
    facts->mode = file.st_mode;
    facts->owner = file.st_uid;
    facts->n_links = (uint32_t)file.st_nlink;
    return 0;
}

static void set_failure(FileCopy *copy, int error) {
    copy->facts.state = error == -ENOENT || error == -ENOTDIR ? COPY_ABSENT : COPY_FAILED;
    copy->facts.error = -error;
}

typedef struct Header {
    FileFacts facts;
    uint32_t path_size, content_size;
} Header;

void file_copy_encode(const FileCopy *copy, Buffer *out) {
    Header header = {copy->facts, (uint32_t)strlen(copy->path),
                     copy->facts.state == COPY_MADE ? (uint32_t)copy->content.size : 0};

    buffer_append(out, &header, sizeof header);
    buffer_puts(out, copy->path);
    buffer_append(out, copy->content.data, header.content_size);
}

bool file_copy_decode(const Buffer *encoded, size_t *offset, FileCopy *ret) {
    Header header;

    if (encoded->size - *offset < sizeof header)
        return false;
    memcpy(&header, encoded->data + *offset, sizeof header);

    const char *path = encoded->data + *offset + sizeof header;
    uint64_t size = sizeof header + (uint64_t)header.path_size + header.content_size;
    if (encoded->size - *offset < size)
        return false;

    header.facts.selinux_label[sizeof header.facts.selinux_label - 1] = '\0';
    *ret = (FileCopy){.path = xstrndup(path, header.path_size), .facts = header.facts};
    buffer_append(&ret->content, path + header.path_size, header.content_size);
    *offset += size;
    return true;
}

void file_copy_done(FileCopy *copy) {
    free(TAKE_PTR(copy->path));
    buffer_done(&copy->content);
}

/* Readers take the next file from a counter in shared memory, and append its copy to a file in memory. */
typedef struct Readers {
    FileCopy *const *copies;
    unsigned n_copies;
    const char *root;
    struct {
        atomic_uint taken, done;
    } * counts;
    int results, all_done;
    pid_t *pids;
    size_t n_pids;
} Readers;

static _noreturn_ void run_reader(const Readers *readers) {
    close_inherited((int[]){readers->results, readers->all_done}, 2);
    /* Whoever reads the caller's output waits for all who hold it open. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fd != readers->results && fd != readers->all_done)
            (void)close(fd);
    (void)signal(SIGIO, SIG_IGN); /* a writer is waiting for the lease */

    for (unsigned i; (i = readers->counts->taken++) < readers->n_copies;) {
        _cleanup_(file_copy_done) FileCopy copy = {xstrdup(readers->copies[i]->path), readers->copies[i]->kind};
        _cleanup_free_ char *path = path_below(readers->root, copy.path);
        _cleanup_(buffer_done) Buffer encoded = {};

        int r = read_path(path, &copy);
        if (r < 0)
            set_failure(&copy, r);
        file_copy_encode(&copy, &encoded);
        (void)write_all(readers->results, encoded.data, encoded.size);
        if (++readers->counts->done == readers->n_copies)
            (void)eventfd_write(readers->all_done, 1);
    }
    _exit(EXIT_SUCCESS);
}

/* A reader that lacks memory ends without its copy. */
static bool all_have_ended(const Readers *readers) {
    FOREACH_ARRAY(pid, readers->pids, readers->n_pids) {
        siginfo_t info = {};

        if (waitid(P_PID, (id_t)*pid, &info, WEXITED | WNOHANG | WNOWAIT) >= 0 && info.si_pid == 0)
            return false;
    }
    return readers->counts->taken >= readers->n_copies;
}

static int run_readers(Readers *readers, usec_t patience) {
    struct pollfd all_done = {readers->all_done, POLLIN, 0};
    usec_t deadline = monotonic_after(patience);
    unsigned taken = 0;

    do {
        unsigned before = TAKE_VALUE(taken, MIN(readers->counts->taken, readers->n_copies));
        size_t more = taken - before < FILES_PER_TICK ? MIN(MAX(readers->n_pids, 1), readers->n_copies - taken) : 0;

        for (pid_t pid; more > 0 && (pid = fork()) >= 0; more--) {
            if (pid == 0)
                run_reader(readers);
            ARRAY_APPEND(readers->pids, readers->n_pids, pid);
        }
        if (readers->n_pids == 0)
            return -errno;
    } while (poll(&all_done, 1, TICK_MSEC) <= 0 && monotonic_now() < deadline && !all_have_ended(readers));

    FOREACH_ARRAY(pid, readers->pids, readers->n_pids) {
        if (!all_done.revents)
            (void)kill(*pid, SIGKILL);
        (void)waitpid(*pid, NULL, all_done.revents ? 0 : WNOHANG);
    }
    return 0;
}

void file_copies_make(FileCopy *const *copies, size_t n, const char *root, usec_t patience) {
    if (n == 0)
        return;

    _cleanup_close_ int results = memfd_create("copies", MFD_CLOEXEC), all_done = eventfd(0, EFD_CLOEXEC);
    Readers readers = {copies, (unsigned)n, root, .results = results, .all_done = all_done};
    _cleanup_(buffer_done) Buffer encoded = {};
    _cleanup_(map_done) Map by_path = {};

    readers.counts = mmap(NULL, sizeof *readers.counts, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (readers.counts == MAP_FAILED)
        out_of_memory();
    int r =
        results < 0 || all_done < 0 || fcntl(results, F_SETFL, O_APPEND) < 0 ? -errno : run_readers(&readers, patience);
    if (r >= 0)
        r = lseek(results, 0, SEEK_SET) < 0 ? -errno : read_all(results, SIZE_MAX, &encoded);
    (void)munmap(readers.counts, sizeof *readers.counts);
    free(readers.pids);

    FOREACH_ARRAY(copy, copies, n) {
        (*copy)->facts = (FileFacts){.state = r < 0 ? COPY_FAILED : COPY_LATE, .error = -r};
        *map_slot(&by_path, (*copy)->path) = *copy;
    }

    size_t offset = 0;
    for (FileCopy made; file_copy_decode(&encoded, &offset, &made); file_copy_done(&made)) {
        FileCopy *copy = map_get(&by_path, made.path);

        if (copy) {
            copy->facts = made.facts;
            copy->content = TAKE_VALUE(made.content, copy->content);
        }
    }
}
