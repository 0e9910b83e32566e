/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/strv.h"
#include "base/text.h"
#include "crontab/host.h"
#include "crontab/names.h"
#include "crontab/periodic.h"
#include "crontab/stamp.h"
#include "crontab/trust.h"

typedef struct Loader {
    Host *host;
    uid_t admin;
    char **inherited;
    Crontab **loaded; /* not yet added */
    size_t n_loaded;
    int error;
} Loader;

Host *host_new(const char *root, Dialect dialect, time_t now) {
    _cleanup_free_ char *path = path_below(root, "/etc/machine-id");
    _cleanup_(buffer_done) Buffer id = {};
    Host *host = xcalloc(1, sizeof(Host));

    *host = (Host){.root = root, .dialect = dialect, .now = now, .zone = zone_of_host(root)};

    int r = read_file_at(AT_FDCWD, path, 64, &id);
    exit_if_host_failed(r, path);
    if (r >= 0)
        memcpy(host->machine_id, id.data, MIN(id.size, sizeof host->machine_id - 1));
    return host;
}

void host_free(Host *host) {
    if (!host)
        return;

    FOREACH_ARRAY(crontab, host->crontabs, host->n_crontabs)
        crontab_free(*crontab);
    free(host->crontabs);
    map_done(&host->crontabs_by_path);
    free(host->jobs);
    map_done(&host->jobs_by_name);
    strv_free(host->links);
    free(host);
}

ParseContext host_parse_context(const Host *host, const char *path, Format format, const char *user) {
    return (ParseContext){
        .source = {.path = path, .format = format, .dialect = host->dialect},
        .user = user,
        .host_zone = host->zone,
        .machine_id = host->machine_id,
    };
}

void host_add(Host *host, Crontab *crontab) {
    ARRAY_APPEND(host->crontabs, host->n_crontabs, crontab);
    *map_slot(&host->crontabs_by_path, crontab->source.path) = crontab;
    names_assign(crontab, &host->jobs_by_name);
    FOREACH_ARRAY(job, crontab->jobs, crontab->n_jobs) {
        stamp_load(job, host->root, host->now);
        ARRAY_APPEND(host->jobs, host->n_jobs, job);
    }
}

static void refuse(Loader *loader, const Source *source, Refusal refusal, const char *hint) {
    Crontab *crontab = crontab_new(source);

    crontab_add_diagnostic(crontab, (Diagnostic){
                                        .severity = hint ? SEVERITY_HINT : SEVERITY_ERROR,
                                        .id = hint,
                                        .field = FIELD_NONE,
                                        .cause = refusal.cause,
                                        .fix = refusal.fix,
                                    });
    ARRAY_APPEND(loader->loaded, loader->n_loaded, crontab);
}

static void note_failure(Loader *loader, const char *path, int error) {
    if (abs(error) == EACCES && geteuid() != 0)
        loader->host->partly_hidden = true;
    else if (abs(error) != ENOENT && abs(error) != ENOTDIR)
        loader->error = log_errno(error, "Cannot read %s", path);
}

static void load_file(Loader *loader, const char *path, Format format, bool public_directory) {
    Host *host = loader->host;
    ParseContext context = host_parse_context(host, path, format, format == FORMAT_USER ? path_filename(path) : NULL);
    _cleanup_free_ char *full = path_below(host->root, path);
    _cleanup_close_ int fd = -1;
    struct stat entry, file;

    if (lstat(full, &entry) < 0) {
        note_failure(loader, full, errno);
        return;
    }

    file = entry;
    if (S_ISLNK(entry.st_mode)) {
        strv_consume(&host->links, xstrdup(path));
        if (stat(full, &file) < 0) {
            if (errno == ENOENT || errno == ENOTDIR || errno == ELOOP)
                refuse(loader, &context.source,
                       (Refusal){"the link leads nowhere", "Remove it, or restore its target."}, /* hint= */ NULL);
            else
                note_failure(loader, full, errno);
            return;
        }
    }

    /* Opening anything else could block, or set a device going. What counts is the file that was opened. */
    if (S_ISREG(file.st_mode)) {
        fd = open(full, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK | (S_ISLNK(entry.st_mode) ? 0 : O_NOFOLLOW));
        if (fd < 0 || fstat(fd, &file) < 0) {
            note_failure(loader, full, errno);
            return;
        }
    }

    Refusal refusal = trust_file(&entry, &file, &context.source, loader->admin);
    if (refusal.cause) {
        refuse(loader, &context.source, refusal, S_ISDIR(file.st_mode) ? "ignored-file" : NULL);
        return;
    }

    context.source.owner = file.st_uid;
    /* Others may have no way to a link's target. */
    context.source.public = public_directory && (file.st_mode & S_IROTH) && !S_ISLNK(entry.st_mode);
    context.inherited = loader->inherited;

    Crontab *crontab;
    int r = crontab_parse_fd(fd, &context, &crontab);
    if (r < 0)
        note_failure(loader, full, r);
    else
        ARRAY_APPEND(loader->loaded, loader->n_loaded, crontab);
}

static void load_directory(Loader *loader, const char *directory, Format format) {
    _cleanup_free_ char *full = path_below(loader->host->root, directory);
    _cleanup_(strv_freep) char **names = NULL;
    struct stat st;

    int r = list_directory(full, &names);
    if (r < 0) {
        note_failure(loader, full, r);
        return;
    }

    if (stat(full, &st) < 0) {
        note_failure(loader, full, errno);
        return;
    }

    bool public = format == FORMAT_SYSTEM && (st.st_mode & S_IXOTH);
    STRV_FOREACH(name, names) {
        _cleanup_free_ char *path = xasprintf("%s/%s", directory, *name);
        Refusal refusal = trust_name(*name, format, loader->host->dialect);

        if (!refusal.cause)
            load_file(loader, path, format, public);
        else if (!name_is_leftover(*name))
            refuse(loader, &(Source){.path = path, .format = format, .dialect = loader->host->dialect}, refusal,
                   "ignored-file");
    }
}

/* systemd-cron's way to set a variable for all crontabs. */
static char **variables_to_inherit(const Crontab *crontab) {
    _cleanup_free_ char *names =
        xasprintf("CRON_MAIL_SUCCESS CRON_MAIL_FORMAT %s", env_get(crontab->variables, "CRON_INHERIT_VARIABLES") ?: "");
    char **inherited = NULL, *state = NULL;

    for (const char *name = strtok_r(names, BLANKS ",", &state); name; name = strtok_r(NULL, BLANKS ",", &state))
        if (!strchr(name, '=') && env_get(crontab->variables, name))
            env_set(&inherited, name, env_get(crontab->variables, name));
    return inherited;
}

/* Root's own crontab may run a directory too. The new jobs go before the spool's, so no user can take their names. */
static void cover_directories(Loader *loader, size_t n_system) {
    ParseContext context = host_parse_context(loader->host, PERIODIC_SOURCE, FORMAT_SYSTEM, /* user= */ NULL);

    context.inherited = loader->inherited;
    Crontab *rest = periodic_cover_rest(loader->loaded, loader->n_loaded, loader->host->root, &context);
    if (!rest)
        return;

    ARRAY_APPEND(loader->loaded, loader->n_loaded, NULL);
    memmove(loader->loaded + n_system + 1, loader->loaded + n_system,
            (loader->n_loaded - 1 - n_system) * sizeof(Crontab *));
    loader->loaded[n_system] = rest;
}

static void add_loaded(Loader *loader) {
    FOREACH_ARRAY(crontab, loader->loaded, loader->n_loaded)
        host_add(loader->host, *crontab);
    free(TAKE_PTR(loader->loaded));
    loader->n_loaded = 0;
}

static int load_system_crontab(Loader *loader) {
    const char *root = loader->host->root;
    struct stat st = {};

    if (root && stat(root, &st) < 0)
        return log_errno(errno, "Cannot read %s", root);
    loader->admin = st.st_uid;

    load_file(loader, SYSTEM_CRONTAB, FORMAT_SYSTEM, /* public_directory= */ true);
    if (loader->n_loaded > 0)
        loader->inherited = variables_to_inherit(loader->loaded[0]);
    return 0;
}

char **host_inherited_variables(Host *host) {
    Loader loader = {.host = host};

    (void)load_system_crontab(&loader);
    FOREACH_ARRAY(crontab, loader.loaded, loader.n_loaded)
        crontab_free(*crontab);
    free(loader.loaded);
    return loader.inherited;
}

int host_load(Host *host) {
    _cleanup_free_ char *anacron = path_below(host->root, "/usr/sbin/anacron");
    Loader loader = {.host = host};

    int r = load_system_crontab(&loader);
    if (r < 0)
        return r;
    load_directory(&loader, SYSTEM_CRONTAB_DIR, FORMAT_SYSTEM);

    /* While anacron is installed, it runs its own table and the directories. */
    host->has_anacron = access(anacron, X_OK) >= 0;
    bool as_anacron = !host->has_anacron || host->replace_anacron;
    if (as_anacron) {
        load_file(&loader, ANACRONTAB, FORMAT_ANACRON, /* public_directory= */ true);
        periodic_drop_doubles(loader.loaded, loader.n_loaded);
    }

    size_t n_system = loader.n_loaded;
    load_directory(&loader, dialect_spool_directory(host->dialect), FORMAT_USER);
    if (as_anacron)
        cover_directories(&loader, n_system);

    add_loaded(&loader);
    strv_free(loader.inherited);
    return loader.error;
}
