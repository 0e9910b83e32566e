/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/strv.h"
#include "base/text.h"
#include "crontab/host.h"
#include "crontab/names.h"
#include "crontab/periodic.h"
#include "crontab/stamp.h"
#include "crontab/trust.h"

typedef struct Loader {
    Host *host;
    const Snapshot *snapshot;
    uid_t admin;
    char **inherited;
    Crontab **loaded; /* not yet added */
    size_t n_loaded;
    bool covers_unknown;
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
    strv_free(host->unread);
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

static void add(Host *host, Crontab *crontab, const Map *holders) {
    ARRAY_APPEND(host->crontabs, host->n_crontabs, crontab);
    *map_slot(&host->crontabs_by_path, crontab->source.path) = crontab;
    names_assign_unheld(crontab, &host->jobs_by_name, holders, host->name_memo);
    FOREACH_ARRAY(job, crontab->jobs, crontab->n_jobs)
        ARRAY_APPEND(host->jobs, host->n_jobs, job);
}

void host_add(Host *host, Crontab *crontab) {
    add(host, crontab, &(Map){});
    FOREACH_ARRAY(job, crontab->jobs, crontab->n_jobs)
        stamp_load(job, host->root, host->now);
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

/* Reports what kept the file from being read this time. Returns NULL if no text of it is known. */
static const FileCopy *take(Loader *loader, const char *path) {
    const SnapshotFile *file = snapshot_get(loader->snapshot, path);
    _cleanup_free_ char *full = path_below(loader->host->root, path);
    bool known = copy_state_is_known(file->copy.facts.state);
    const char *meanwhile = known ? "; its last text still counts" : "";

    if (file->seen.state == COPY_FAILED && file->seen.error == EACCES && geteuid() != 0) {
        loader->host->partly_hidden = true;
        return NULL;
    }

    if (file->seen.state == COPY_FAILED)
        loader->error = log_failure(EIO, "Cannot read %s: %s%s", full, strerror(file->seen.error), meanwhile);
    else if (file->seen.state == COPY_LATE && !loader->host->hurried)
        loader->error = log_failure(EIO, "Cannot read %s: its file system does not answer%s", full, meanwhile);
    else if (file->seen.state == COPY_UNFINISHED)
        log_info("%s waits until it has been written to its end%s.", full, meanwhile);

    if (!known)
        strv_consume(&loader->host->unread, xstrdup(path));
    return known ? &file->copy : NULL;
}

static void load_file(Loader *loader, const char *path, Format format, bool public_directory) {
    ParseContext context =
        host_parse_context(loader->host, path, format, format == FORMAT_USER ? path_filename(path) : NULL);
    const FileCopy *copy = take(loader, path);

    if (!copy) {
        /* It may well be what runs the periodic directories. */
        loader->covers_unknown |= word_in(path, SYSTEM_CRONTAB " " ANACRONTAB);
        return;
    }

    const FileFacts *facts = &copy->facts;
    if (facts->state == COPY_ABSENT) {
        if (S_ISLNK(facts->entry_mode))
            refuse(loader, &context.source, (Refusal){"the link leads nowhere", "Remove it, or restore its target."},
                   /* hint= */ NULL);
        return;
    }

    struct stat entry = {.st_mode = facts->entry_mode, .st_uid = facts->entry_owner};
    struct stat file = {.st_mode = facts->mode, .st_uid = facts->owner, .st_nlink = facts->n_links};
    Refusal refusal = trust_file(&entry, &file, &context.source, loader->admin);
    if (refusal.cause) {
        refuse(loader, &context.source, refusal, S_ISDIR(file.st_mode) ? "ignored-file" : NULL);
        return;
    }

    context.source.owner = file.st_uid;
    context.source.selinux_label = *facts->selinux_label ? facts->selinux_label : NULL;
    /* Others may have no way to a link's target. */
    context.source.public = public_directory && (file.st_mode & S_IROTH) && !S_ISLNK(entry.st_mode);
    context.inherited = loader->inherited;
    ARRAY_APPEND(
        loader->loaded, loader->n_loaded,
        crontab_parse(copy->content.data, facts->state == COPY_TOO_LARGE ? SIZE_MAX : copy->content.size, &context));
}

static void load_directory(Loader *loader, const char *directory, Format format) {
    const FileCopy *copy = take(loader, directory);

    if (!copy)
        return;

    bool public = format == FORMAT_SYSTEM && (copy->facts.mode & S_IXOTH);
    COPY_FOREACH_NAME(name, copy) {
        _cleanup_free_ char *path = xasprintf("%s/%s", directory, name);
        Refusal refusal = trust_name(name, format, loader->host->dialect);

        if (!refusal.cause)
            load_file(loader, path, format, public);
        else if (!name_is_leftover(name))
            refuse(loader, &(Source){.path = path, .format = format, .dialect = loader->host->dialect}, refusal,
                   "ignored-file");
    }
}

static bool holds_scripts(Loader *loader, const char *directory) {
    const FileCopy *copy = take(loader, directory);

    if (copy)
        COPY_FOREACH_NAME(name, copy)
    if (!streq(name, "0anacron"))
        return true;
    return false;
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
    bool filled[ELEMENTSOF(periodic_directories)];

    for (size_t i = 0; i < ELEMENTSOF(filled); i++)
        filled[i] = holds_scripts(loader, periodic_directories[i].path);
    context.inherited = loader->inherited;
    Crontab *rest = periodic_cover_rest(loader->loaded, loader->n_loaded, filled, &context);
    if (!rest)
        return;

    ARRAY_APPEND(loader->loaded, loader->n_loaded, NULL);
    memmove(loader->loaded + n_system + 1, loader->loaded + n_system,
            (loader->n_loaded - 1 - n_system) * sizeof(Crontab *));
    loader->loaded[n_system] = rest;
}

static void add_loaded(Loader *loader) {
    Host *host = loader->host;
    _cleanup_free_ char *text = xstrdup(snapshot_get(loader->snapshot, NAME_HOLDERS_FILE)->copy.content.data ?: "");
    _cleanup_(map_done) Map holders = {};

    FOREACH_ARRAY(crontab, loader->loaded, loader->n_loaded) {
        if ((*crontab)->source.format == FORMAT_USER && !holders.root)
            holders = names_parse_holders(text);
        add(host, *crontab, &holders);
    }
    free(TAKE_PTR(loader->loaded));

    FOREACH_ARRAY(job, host->jobs, host->n_jobs)
        if ((*job)->schedule.class == SCHEDULE_PERIODIC) {
            const SnapshotFile *stamp = snapshot_get(loader->snapshot, path_in(STAMP_DIR, (*job)->label).text);

            host->clock_in_doubt |= stamp_apply(*job, stamp ? stamp->copy.content.data : NULL, host->now,
                                                host->root ? NEVER : monotonic_now());
        }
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
    _cleanup_(snapshot_done) Snapshot snapshot =
        snapshot_take(host->root, host->dialect, SNAPSHOT_SYSTEM_CRONTAB, SNAPSHOT_PATIENCE);
    Loader loader = {.host = host, .snapshot = &snapshot};

    (void)load_system_crontab(&loader);
    FOREACH_ARRAY(crontab, loader.loaded, loader.n_loaded)
        crontab_free(*crontab);
    free(loader.loaded);
    return loader.inherited;
}

int host_load(Host *host) {
    _cleanup_(snapshot_done) Snapshot snapshot =
        snapshot_take(host->root, host->dialect, SNAPSHOT_TO_SHOW, SNAPSHOT_PATIENCE);

    return host_load_snapshot(host, &snapshot);
}

int host_load_snapshot(Host *host, const Snapshot *snapshot) {
    _cleanup_free_ char *anacron = path_below(host->root, "/usr/sbin/anacron");
    Loader loader = {.host = host, .snapshot = snapshot};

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
    if (as_anacron && !loader.covers_unknown)
        cover_directories(&loader, n_system);

    add_loaded(&loader);
    strv_free(loader.inherited);
    return loader.error;
}
