/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/strv.h"
#include "base/text.h"

void closep(int *fd) {
    int saved = errno;

    if (*fd >= 0)
        (void)close(TAKE_FD(*fd));
    errno = saved;
}

void exit_if_host_failed(int error, const char *path) {
    error = abs(error);
    if (error == ENOMEM || error == EIO || error == EMFILE || error == ENFILE) {
        (void)log_errno(error, "Cannot read %s", path);
        _exit(EXIT_FAILURE);
    }
}

int read_all(int fd, size_t limit, Buffer *out) {
    char chunk[READ_CHUNK];

    for (size_t total = 0;;) {
        ssize_t n = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof chunk));
        if (n < 0)
            return -errno;

        total += (size_t)n;
        if (total > limit)
            return -EFBIG;
        buffer_append(out, chunk, (size_t)n);
        if (n == 0)
            return 0;
    }
}

int read_file_at(int dir_fd, const char *path, size_t limit, Buffer *out) {
    _cleanup_close_ int fd = openat(dir_fd, path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);

    return fd < 0 ? -errno : read_all(fd, limit, out);
}

int write_all(int fd, const void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t n = TEMP_FAILURE_RETRY(write(fd, (const char *)data + done, size - done));
        if (n < 0)
            return -errno;
        done += (size_t)n;
    }
    return 0;
}

int write_at_start(int fd, const void *data, size_t size) {
    ssize_t n = pwrite(fd, data, size, 0);

    return n < 0 ? -errno : (size_t)n < size ? -ENOSPC : 0;
}

int replace_file_at(int dir_fd, const char *name, const Buffer *content, mode_t mode, bool durable) {
    _cleanup_free_ char *temporary = xasprintf(".#%i", getpid());
    const int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;

    /* The directory may be another user's, so a file that is there already is never written to. */
    _cleanup_close_ int fd = openat(dir_fd, temporary, flags, mode);
    if (fd < 0 && errno == EEXIST && unlinkat(dir_fd, temporary, 0) >= 0)
        fd = openat(dir_fd, temporary, flags, mode);
    if (fd < 0)
        return -errno;

    int r = write_all(fd, content->data, content->size);
    if (r >= 0 && ((durable && fsync(fd) < 0) || renameat(dir_fd, temporary, dir_fd, name) < 0))
        r = -errno;
    if (r < 0) {
        (void)unlinkat(dir_fd, temporary, 0);
        return r;
    }
    return durable && fsync(dir_fd) < 0 ? -errno : 0;
}

int rewrite_file_at(int dir_fd, const char *name, const Buffer *content, mode_t mode) {
    int r = replace_file_at(dir_fd, name, content, mode, /* durable= */ false);
    if (r != -ENOSPC)
        return r;

    _cleanup_close_ int fd = openat(dir_fd, name, O_WRONLY | O_CLOEXEC | O_NOFOLLOW);
    if (fd < 0 || fallocate(fd, FALLOC_FL_KEEP_SIZE, 0, (off_t)content->size) < 0)
        return r;
    r = write_all(fd, content->data, content->size);
    return r >= 0 && ftruncate(fd, (off_t)content->size) < 0 ? -errno : r;
}

int note_read(const char *path, Note *ret) {
    *ret = (Note){};
    return readlink(path, ret->text, sizeof ret->text - 1) < 0 ? -errno : 0;
}

int note_write(const char *path, const char *text) {
    Note present;

    if (note_read(path, &present) == -ENOENT)
        return symlink(text, path) < 0 ? -errno : 0;
    if (streq(present.text, text))
        return 0;

    _cleanup_free_ char *temporary = xasprintf("%.*s.#note", (int)(path_filename(path) - path), path);
    (void)unlink(temporary);
    return symlink(text, temporary) < 0 || rename(temporary, path) < 0 ? -errno : 0;
}

int open_directory(const char *path, mode_t mode) {
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (fd < 0 && errno == ENOENT && (mkdir(path, mode) >= 0 || errno == EEXIST))
        fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return fd < 0 ? -errno : fd;
}

/* Unlike strcoll(), the same in every locale. */
static int compare_names(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

DEFINE_CLEANUP(DIR *, closedir);

int list_directory_matching(const char *path, bool (*wanted)(const char *name, const void *context),
                            const void *context, char ***ret) {
    _cleanup_(closedirp) DIR *directory = opendir(path);
    char **names = NULL;
    size_t n = 0;

    if (!directory && errno != ENOENT)
        return -errno;

    for (const struct dirent *entry; errno = 0, directory && (entry = readdir(directory));)
        if (entry->d_name[0] != '.' && (!wanted || wanted(entry->d_name, context)))
            ARRAY_APPEND(names, n, xstrdup(entry->d_name));
    int r = -errno;

    ARRAY_APPEND(names, n, NULL);
    if (r < 0) {
        strv_free(names);
        return r;
    }
    qsort(names, n - 1, sizeof(char *), compare_names);
    *ret = names;
    return 0;
}

int list_directory(const char *path, char ***ret) {
    return list_directory_matching(path, /* wanted= */ NULL, /* context= */ NULL, ret);
}

ShortPath path_in(const char *directory, const char *name) {
    ShortPath path;

    (void)snprintf(path.text, sizeof path.text, "%s/%s", directory, name);
    return path;
}

char *path_below(const char *root, const char *path) {
    size_t n = root ? strlen(root) : 0;

    while (n > 0 && root[n - 1] == '/')
        n--;
    return xasprintf("%.*s%s", (int)n, root ?: "", path);
}

const char *path_filename(const char *path) {
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}
