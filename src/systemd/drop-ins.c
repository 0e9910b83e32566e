/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/map.h"
#include "base/strv.h"
#include "base/text.h"
#include "crontab/names.h"
#include "systemd/drop-ins.h"

/* The first wins. Ours would follow the first N_BEFORE_OURS. */
static const char *const unit_directories[] = {
    "/etc/systemd/system.control",  "/run/systemd/system.control",  "/run/systemd/transient",
    "/run/systemd/generator.early", "/etc/systemd/system",          "/etc/systemd/system.attached",
    "/run/systemd/system",          "/run/systemd/system.attached", "/usr/local/lib/systemd/system",
    "/lib/systemd/system",          "/usr/lib/systemd/system",      "/run/systemd/generator.late",
};
#define N_BEFORE_OURS 8
#define N_DIRECTORIES ELEMENTSOF(unit_directories)
/* In place of one bit for each directory. */
#define ANYWHERE UINTPTR_MAX

typedef struct Kind {
    const char *suffix, *dependency;
} Kind;

static const Kind kinds[] = {{".d"}, {".wants", "Wants"}, {".requires", "Requires"}, {".upholds", "Upholds"}};

struct DropIns {
    char *root;
    Map places; /* from an entry's name to the directories that have it, one bit each */
    char **paths;
    size_t n_paths;
};

/* One unit's search. */
typedef struct Search {
    const DropIns *index;
    const char *root;
    const char *const *directories;
    size_t n_directories;
    int fds[N_DIRECTORIES]; /* for the jobs' directories, without an index */
    int error;              /* the first, which is about `unreadable` */
    char *unreadable;
    Map seen;
    UnitDropIns found;
} Search;

static void index_directory(DropIns *index, size_t place) {
    _cleanup_free_ char *path = path_below(index->root, unit_directories[place]);
    DIR *directory = opendir(path);

    if (!directory) {
        exit_if_host_failed(errno, path);
        return;
    }
    for (const struct dirent *entry; errno = 0, (entry = readdir(directory));) {
        const char *name = entry->d_name;
        bool for_jobs = startswith(name, JOB_NAME_PREFIX);

        if (startswith(name, "cron") || startswith(name, "service.") || startswith(name, "timer."))
            *(uintptr_t *)map_slot(&index->places, name) |= BIT(place);
        if (for_jobs)
            ARRAY_APPEND(index->paths, index->n_paths, text_join(unit_directories[place], "/", name, NULL));
    }
    exit_if_host_failed(errno, path);
    (void)closedir(directory);
}

DropIns *drop_ins_none(void) {
    return xcalloc(1, sizeof(DropIns));
}

DropIns *drop_ins_load(const char *root) {
    DropIns *index = drop_ins_none();

    index->root = path_below(root, "");
    for (size_t place = 0; place < N_DIRECTORIES; place++)
        index_directory(index, place);
    index->paths = grow(index->paths, index->n_paths + 1, sizeof(char *));
    index->paths[index->n_paths] = NULL;
    return index;
}

void drop_ins_free(DropIns *index) {
    if (!index)
        return;

    free(index->root);
    map_done(&index->places);
    strv_free(index->paths);
    free(index);
}

const char *drop_ins_root(const DropIns *index) {
    return index && index->root ? index->root : "";
}

char *const *drop_ins_paths(const DropIns *index) {
    return index->paths;
}

/* The directories that have an entry of this name, one bit each. */
static uintptr_t places_of(const Search *search, const char *name) {
    uintptr_t places = 0;
    struct stat st;

    if (search->directories != unit_directories)
        return ANYWHERE;
    if (search->index)
        return (uintptr_t)map_get(&search->index->places, name);

    for (size_t place = 0; place < N_DIRECTORIES; place++) {
        if (search->fds[place] < 0)
            continue;
        if (fstatat(search->fds[place], name, &st, AT_SYMLINK_NOFOLLOW) >= 0)
            places |= BIT(place);
        else
            exit_if_host_failed(errno, name);
    }
    return places;
}

/* A link to nothing is no mask: in UNIT.wants it still names a unit. */
static bool is_mask(const char *path) {
    struct stat st;

    return stat(path, &st) >= 0 && (S_ISCHR(st.st_mode) || (S_ISREG(st.st_mode) && st.st_size == 0));
}

static void collect(Search *search, size_t place, const char *entry, const Kind *kind, bool type_wide) {
    _cleanup_free_ char *directory = text_join(search->root, search->directories[place], "/", entry, NULL);
    _cleanup_(strv_freep) char **names = NULL;

    int r = list_directory(directory, &names);
    exit_if_host_failed(r, directory);
    if (r < 0 && r != -ENOTDIR && search->error == 0) {
        search->error = r;
        search->unreadable = xstrdup(directory + strlen(search->root));
    }

    STRV_FOREACH(name, names) {
        if (!kind->dependency && !endswith(*name, ".conf"))
            continue;

        void **seen = map_slot(&search->seen, *name);
        if (*seen)
            continue;
        *seen = search;

        char *path = text_join(directory, "/", *name, NULL);
        DropIn item = {path, path + strlen(search->root), kind->dependency, type_wide};
        if (is_mask(path))
            free(path);
        else
            ARRAY_APPEND(search->found.items, search->found.n, item);
    }
}

static int compare_filenames(const void *a, const void *b) {
    return strcmp(path_filename(((const DropIn *)a)->path), path_filename(((const DropIn *)b)->path));
}

/* Directories such as a-.service.d that may exist, with their places. */
typedef struct Entries {
    char **names;
    uintptr_t *places;
    size_t n;
} Entries;

static void entries_done(Entries *entries) {
    strv_free(entries->names);
    free(entries->places);
}

static void add_entry(Entries *entries, const Search *search, const char *name) {
    uintptr_t places = places_of(search, name);

    if (places != 0) {
        strv_consume(&entries->names, xstrdup(name));
        ARRAY_APPEND(entries->places, entries->n, places);
    }
}

/* For "a-b@c": that, "a-b@", "a-@c", "a-@" and "a-". */
static void add_entries_of(Entries *entries, const Search *search, const char *name, const char *type,
                           const Kind *kind) {
    _cleanup_free_ char *entry = xcalloc(strlen(name) + strlen(type) + strlen(kind->suffix) + 2, 1);
    size_t full = strcspn(name, "@");
    const char *tails[] = {name + full, "@", ""};

    for (size_t length = full; length > 1 || length == full; length--) {
        if (length < full && name[length - 1] != '-')
            continue;
        for (size_t i = 0; i < (!name[full] ? 1U : length == full ? 2U : 3U); i++) {
            (void)stpcpy(stpcpy(stpcpy(stpcpy(mempcpy(entry, name, length), tails[i]), "."), type), kind->suffix);
            add_entry(entries, search, entry);
        }
    }
}

static void collect_entries(Search *search, const Entries *entries, const Kind *kind, bool type_wide) {
    for (size_t place = 0; place < search->n_directories; place++)
        for (size_t i = 0; i < entries->n; i++)
            if (entries->places[i] == ANYWHERE || (entries->places[i] & BIT(place)))
                collect(search, place, entries->names[i], kind, type_wide);
}

/* Of files with one name, the first found counts: by directory, then from the full name to the shortest prefix, and
 * the type-wide ones last of all. */
static void find_kind(Search *search, const char *const *names, const char *type, const Kind *kind,
                      bool with_type_wide) {
    _cleanup_(entries_done) Entries own = {}, for_all = {};
    size_t first = search->found.n;

    STRV_FOREACH(name, names)
        add_entries_of(&own, search, *name, type, kind);
    if (with_type_wide) {
        _cleanup_free_ char *entry = text_join(type, kind->suffix, NULL);

        add_entry(&for_all, search, entry);
    }
    collect_entries(search, &own, kind, /* type_wide= */ false);
    collect_entries(search, &for_all, kind, /* type_wide= */ true);

    if (search->found.n > first)
        qsort(search->found.items + first, search->found.n - first, sizeof(DropIn), compare_filenames);
    map_done(&search->seen);
}

static void find_replacement(Search *search, const char *name, const char *type) {
    _cleanup_free_ char *unit = text_join(name, ".", type, NULL);
    uintptr_t places = places_of(search, unit) & (BIT(N_BEFORE_OURS) - 1);

    if (places == 0)
        return;
    search->found.replacement = text_join(unit_directories[__builtin_ctzl(places)], "/", unit, NULL);

    _cleanup_free_ char *path = path_below(search->root, search->found.replacement);
    search->found.masked = is_mask(path);
}

static UnitDropIns find(const DropIns *index, const char *name, const char *type, bool everything) {
    Search search = {index, drop_ins_root(index), unit_directories, N_DIRECTORIES};

    for (size_t place = 0; !index && place < N_DIRECTORIES; place++) {
        search.fds[place] = open(unit_directories[place], O_PATH | O_DIRECTORY | O_CLOEXEC);
        if (search.fds[place] < 0)
            exit_if_host_failed(errno, unit_directories[place]);
    }

    FOREACH_ARRAY(kind, kinds, ELEMENTSOF(kinds))
        find_kind(&search, WORDS(name), type, kind, everything);
    if (everything)
        find_replacement(&search, name, type);

    for (size_t place = 0; !index && place < N_DIRECTORIES; place++)
        closep(&search.fds[place]);
    free(search.unreadable);
    return search.found;
}

UnitDropIns drop_ins_find(const DropIns *index, const char *name, const char *type) {
    return find(index, name, type, /* everything= */ true);
}

int drop_ins_search(const char *root, char *const *directories, const char *const *names, const char *type,
                    UnitDropIns *found, char **unreadable) {
    Search search = {NULL, root ?: "", (const char *const *)directories, strv_length(directories)};

    find_kind(&search, names, type, &kinds[0], /* with_type_wide= */ true);
    *found = search.found;
    *unreadable = search.unreadable;
    return search.error;
}

void unit_drop_ins_done(UnitDropIns *found) {
    FOREACH_ARRAY(item, found->items, found->n)
        free(item->path);
    free(found->items);
    free(found->replacement);
    *found = (UnitDropIns){};
}

bool job_has_settings(const Job *job, const DropIns *index) {
    if (job->settings)
        return true;
    if (index && index->n_paths == 0)
        return false;

    _cleanup_(unit_drop_ins_done) UnitDropIns found = find(index, job->name, "service", /* everything= */ false);
    return found.n > 0;
}

bool job_is_confined_by_admin(const Job *job) {
    if (job->source.format != FORMAT_USER || streq(job->user, "root"))
        return false;

    _cleanup_(unit_drop_ins_done) UnitDropIns drop_ins = drop_ins_find(/* index= */ NULL, job->name, "service");
    bool confined = drop_ins.replacement;
    FOREACH_ARRAY(drop_in, drop_ins.items, drop_ins.n)
        confined |= !drop_in->type_wide && !drop_in->dependency;
    return confined;
}
