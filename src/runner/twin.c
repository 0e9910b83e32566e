/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/strv.h"
#include "base/text.h"
#include "crontab/limits.h"
#include "runner/twin.h"
#include "systemd/manager.h"
#include "systemd/start-socket.h"
#include "systemd/unit-text.h"

#define TWIN_DIR "/run/systemd/system"
/* It ranks above /etc/systemd/system, so the copies win over drop-ins of the same name that reach a twin by prefix. */
#define TWIN_DROP_IN_DIR "/run/systemd/transient"

char *twin_name(const char *job_name, unsigned number) {
    return xasprintf("%s:%u", job_name, number);
}

bool twin_exists(const char *twin) {
    _cleanup_free_ char *path = xasprintf(TWIN_DIR "/%s.service", twin);

    return access(path, F_OK) >= 0;
}

/* A setting such as StateDirectory=%N must mean the same in every run. */
static int write_with_name(int directory, const char *file, const Buffer *text, const char *job_name, mode_t mode) {
    _cleanup_(buffer_done) Buffer out = {};

    for (const char *p = text->data ?: ""; *p; p++)
        if (p[0] != '%' || !p[1])
            buffer_putc(&out, *p);
        else if (strchr("nNp", *++p))
            buffer_printf(&out, "%s%s", job_name, *p == 'n' ? ".service" : "");
        else if (*p == 'j')
            buffer_puts(&out, strrchr(job_name, '-') + 1);
        else
            buffer_append(&out, p - 1, 2);
    return directory < 0 ? directory : replace_file_at(directory, file, &out, mode, /* durable= */ false);
}

static int copy_drop_in(int directory, const DropIn *drop_in, const char *job_name) {
    _cleanup_close_ int fd = open(drop_in->path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    _cleanup_(buffer_done) Buffer text = {};
    struct stat st;

    if (fd < 0 || fstat(fd, &st) < 0)
        return -errno;

    int r = read_all(fd, CRONTAB_SIZE_MAX, &text);
    return r < 0 ? r
                 : write_with_name(directory, path_filename(drop_in->path), &text, job_name,
                                   st.st_mode & S_IROTH ? 0644 : 0600);
}

/* The settings that are left, which may come from files that only root can read. */
static int write_for_visit(int directory, const char *job_name, const JobSettings *settings) {
    _cleanup_(buffer_done) Buffer text = {};

    FOREACH_ARRAY(entry, settings->entries.items, settings->entries.n)
        if (entry->value && *entry->section)
            buffer_printf(&text, "[%s]\n%s=%s\n", entry->section, entry->key, entry->value);
    return write_with_name(directory, "crontimer-shell.conf", &text, job_name, 0600);
}

static int write_drop_ins(const char *twin, const char *job_name, const JobSettings *settings, const Buffer *own) {
    _cleanup_(unit_drop_ins_done) UnitDropIns by_prefix = drop_ins_find(/* index= */ NULL, twin, "service");
    _cleanup_free_ char *path = xasprintf(TWIN_DROP_IN_DIR "/%s.service.d", twin);
    _cleanup_close_ int directory = open_directory(path, 0755);
    int r = MIN(directory, 0);

    /* The job's own drop-ins may mask some of those. */
    FOREACH_ARRAY(drop_in, by_prefix.items, by_prefix.n)
        if (r >= 0 && !drop_in->dependency)
            r = write_with_name(directory, path_filename(drop_in->path), &(Buffer){}, job_name, 0644);
    FOREACH_ARRAY(drop_in, settings->drop_ins.items, settings->drop_ins.n)
        if (r >= 0 && !drop_in->dependency && !settings->for_visit)
            r = copy_drop_in(directory, drop_in, job_name);
    if (r >= 0 && settings->for_visit)
        r = write_for_visit(directory, job_name, settings);
    if (r >= 0 && own->data)
        r = write_with_name(directory, path_filename(unit_suffixes[UNIT_DROP_IN]), own, job_name, 0644);
    return r;
}

int twin_write(const char *twin, const Job *job, const char *job_name, const JobSettings *settings, const char *user) {
    _cleanup_(job_units_done) JobUnits units = twin_units_make(job, job_name, twin, settings);
    _cleanup_close_ int directory = open_directory(TWIN_DIR, 0755);
    _cleanup_free_ char *file = xasprintf("%s.service", twin);
    Buffer *service = &units.text[UNIT_SERVICE];

    if (!isempty(user))
        buffer_printf(service, "[Service]\nUser=%s\n", user);
    FOREACH_ARRAY(link, settings->drop_ins.items, settings->drop_ins.n)
        if (link->dependency)
            buffer_printf(service, "[Unit]\n%s=%s\n", link->dependency, path_filename(link->path));

    twin_remove(twin);
    (void)mkdir(TWIN_DROP_IN_DIR, 0755); /* PID 1 makes it with its first transient unit */
    int r = write_drop_ins(twin, job_name, settings, &units.text[UNIT_DROP_IN]);
    if (r >= 0)
        r = write_with_name(directory, file, service, job_name, 0644);
    return r < 0 ? log_errno(r, "Cannot write %s", file) : manager_forget_unit_files();
}

void twin_remove(const char *twin) {
    _cleanup_free_ char *file = xasprintf(TWIN_DIR "/%s.service", twin);
    _cleanup_free_ char *directory = xasprintf(TWIN_DROP_IN_DIR "/%s.service.d", twin);
    _cleanup_(strv_freep) char **names = NULL;

    (void)unlink(file);
    (void)list_directory(directory, &names);
    STRV_FOREACH(name, names) {
        _cleanup_free_ char *path = text_join(directory, "/", *name, NULL);

        (void)unlink(path);
    }
    (void)rmdir(directory);
    start_socket_remove(twin);
}
