/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/strv.h"
#include "base/text.h"
#include "systemd/cron-unit.h"

#define FILE_SIZE_MAX (1U << 20)

/* The first match counts. */
static const struct {
    Heritage heritage;
    const char *keys;
} heritages[] = {
    {HERITAGE_VARIABLE, "@(Environment|EnvironmentFile)"},
    {HERITAGE_PROCESS, "@(Nice|UMask|Limit*|?(IO|CPU)Scheduling*|CPUAffinity|NUMA*|OOMScoreAdjust|TimerSlackNSec|"
                       "CoredumpFilter|MemoryKSM|Personality)"},
    {HERITAGE_SLICE, "@(Memory!(DenyWriteExecute)|CPU*|Allowed*|Startup*|Tasks*|IO*|BlockIO*|IP!(C*)|SocketBind*|"
                     "RestrictNetworkInterfaces|Device*|ManagedOOM*)"},
    {HERITAGE_SANDBOX, "@(Protect*|Private*|Restrict*|SystemCall*|*Paths|*Directories|TemporaryFileSystem|ProcSubset|"
                       "*NamespacePath|Mount*|Root*|NoNewPrivileges|CapabilityBoundingSet|SecureBits|LockPersonality|"
                       "MemoryDenyWriteExecute|AppArmorProfile)"},
    {HERITAGE_LOST, "@(Slice|KillMode|User|Group|DynamicUser|SELinuxContext|@(Runtime|State|Cache|Logs)Directory)"},
};

Heritage heritage_of(const UnitEntry *entry) {
    if (streq(entry->key, "KillMode") && streq(entry->value, "process"))
        return HERITAGE_NONE;
    FOREACH_ARRAY(row, heritages, ELEMENTSOF(heritages))
        if (fnmatch(row->keys, entry->key, FNM_EXTMATCH) == 0)
            return row->heritage;
    return HERITAGE_NONE;
}

/* Keeps them sorted by their files' names, of which the first found counts. */
static void add_drop_in(UnitDropIns *all, DropIn *drop_in) {
    size_t at = 0;
    int order = 1;

    while (at < all->n && (order = strcmp(path_filename(drop_in->path), path_filename(all->items[at].path))) > 0)
        at++;
    if (order == 0)
        return;

    ARRAY_APPEND(all->items, all->n, *drop_in);
    memmove(all->items + at + 1, all->items + at, (all->n - at - 1) * sizeof(DropIn));
    all->items[at] = *drop_in;
    drop_in->path = NULL;
}

static void read_replacement(UnitEntries *entries, const char *root, const char *path) {
    _cleanup_free_ char *full = path_below(root, path);
    _cleanup_(buffer_done) Buffer text = {};
    struct stat st;

    /* A link is a mask or an alias. */
    if (lstat(full, &st) >= 0 && S_ISREG(st.st_mode) && read_file_at(AT_FDCWD, full, FILE_SIZE_MAX, &text) >= 0)
        unit_entries_parse(entries, text.data, path);
}

/* Its own, and then its aliases. */
static const char *const *names_of_unit(Dialect dialect) {
    static const char *const debian[] = {"cron", "crond", "cronie", NULL}, *const cronie[] = {"crond", "cron", NULL};

    return dialect == DIALECT_CRONIE ? cronie : debian;
}

static bool is_own(const DropIn *drop_in) {
    return streq(path_filename(drop_in->path), CRON_UNIT_OWN_DROP_IN);
}

UnitEntries cron_unit_read(const DropIns *index, Dialect dialect) {
    const char *const *names = names_of_unit(dialect);
    _cleanup_(unit_drop_ins_done) UnitDropIns all = {};
    _cleanup_(unit_entries_done) UnitEntries entries = {};
    UnitEntries service = {};

    STRV_FOREACH(name, names) {
        _cleanup_(unit_drop_ins_done) UnitDropIns found = drop_ins_find(index, *name, "service");

        if (found.replacement && name == names)
            read_replacement(&entries, drop_ins_root(index), found.replacement);
        /* Those for all services reach the jobs by themselves. */
        FOREACH_ARRAY(drop_in, found.items, found.n)
            if (!drop_in->type_wide && !drop_in->dependency && !is_own(drop_in))
                add_drop_in(&all, drop_in);
    }
    exit_if_host_failed(unit_entries_read(&entries, &all), cron_unit_name(dialect));

    FOREACH_ARRAY(entry, entries.items, entries.n)
        if (entry->value && streq(entry->section, "Service"))
            ARRAY_APPEND(service.items, service.n, TAKE_VALUE(*entry, (UnitEntry){}));
    return service;
}

UnitEntries cron_unit_read_for_run(const DropIns *index, Dialect dialect) {
    return !index && access(GENERATOR_DIR "/" NOTHING_INHERITED_FLAG, F_OK) >= 0 ? (UnitEntries){}
                                                                                 : cron_unit_read(index, dialect);
}

void cron_unit_put(const UnitEntries *entries, Heritage heritage, Dialect dialect, Buffer *out) {
    _cleanup_(buffer_done) Buffer lines = {};
    bool counts = heritage != HERITAGE_SANDBOX, has_namespace = false;

    FOREACH_ARRAY(entry, entries->items, entries->n) {
        /* Each service has a limit of its own too, which must not stay the lower one. */
        bool also_for_each = heritage == HERITAGE_PROCESS && streq(entry->key, "TasksMax");

        if (heritage_of(entry) != heritage && !also_for_each)
            continue;
        buffer_printf(&lines, "%s=%s\n", entry->key, entry->value);
        counts |= parse_boolean(entry->value) != 0;
        has_namespace |= word_in(entry->key, "PrivateTmp PrivateNetwork PrivateIPC");
    }
    /* Jobs had one private /tmp between them, which outlasted each. */
    if (has_namespace)
        buffer_printf(&lines, "[Unit]\nJoinsNamespaceOf=%s\n[Service]\n", cron_unit_name(dialect));
    if (counts && lines.data)
        buffer_puts(out, lines.data);
}

static void put_variable(char ***variables, const char *assignment) {
    size_t length = strspn(assignment, ALPHANUMERICAL "_");
    _cleanup_free_ char *name = xstrndup(assignment, length);

    /* These were flags for the daemon. */
    if (length > 0 && assignment[length] == '=' && !word_in(name, "EXTRA_OPTS READ_ENV CRONDARGS DAEMON_ARGS"))
        env_put(variables, assignment);
}

/* Returns the next word without its quotes, and moves past it. */
static char *take_word(const char **text, const char *separators) {
    const char *p = skip_blanks(*text);
    Buffer word = {};

    for (char quote = '\0'; *p && (quote || !strchr(separators, *p)); p++)
        if (*p == quote)
            quote = '\0';
        else if (!quote && (*p == '"' || *p == '\''))
            quote = *p;
        else
            buffer_putc(&word, *p == '\\' && p[1] && strchr("\\\"' ", p[1]) ? *++p : *p);
    *text = p;
    return buffer_take(&word);
}

static void put_assignments(char ***variables, const char *text) {
    while (*text) {
        _cleanup_free_ char *word = take_word(&text, BLANKS);

        for (char *p = word; (p = strstr(p, "%%")); p++)
            memmove(p, p + 1, strlen(p));
        put_variable(variables, word);
    }
}

static void put_file(char ***variables, const char *root, const char *path) {
    _cleanup_free_ char *full = path_below(root, path);
    _cleanup_free_ char *directory = xstrndup(full, (size_t)(path_filename(full) - full));
    _cleanup_(buffer_done) Buffer text = {};
    struct stat st, parent;

    if (*path != '/' || stat(full, &st) < 0 || !S_ISREG(st.st_mode) || !(st.st_mode & S_IROTH) ||
        stat(directory, &parent) < 0 || !(parent.st_mode & S_IXOTH) ||
        read_file_at(AT_FDCWD, full, FILE_SIZE_MAX, &text) < 0)
        return;

    for (char *rest = text.data, *line; (line = strsep(&rest, "\r\n"));) {
        line[length_without_trailing_blanks(line, strlen(line))] = '\0';

        _cleanup_free_ char *assignment = take_word(&(const char *){line}, "");
        put_variable(variables, assignment);
    }
}

char **cron_unit_variables(const UnitEntries *entries, const char *root) {
    _cleanup_(strv_freep) char **files = NULL;
    char **variables = NULL;

    FOREACH_ARRAY(entry, entries->items, entries->n) {
        bool is_file = streq(entry->key, "EnvironmentFile");

        if (heritage_of(entry) != HERITAGE_VARIABLE)
            continue;
        if (!*entry->value)
            strv_free(is_file ? TAKE_PTR(files) : TAKE_PTR(variables));
        else if (is_file)
            strv_consume(&files, xstrdup(entry->value + (*entry->value == '-')));
        else
            put_assignments(&variables, entry->value);
    }
    STRV_FOREACH(file, files)
        put_file(&variables, root, *file);
    return variables;
}

static bool looks_for_daemon(const char *command) {
    return fnmatch("*@(MAINPID|crond.pid|@(pidof|pgrep|pkill|killall) *cron)*", command, FNM_EXTMATCH) == 0;
}

/* Such a command fails without a daemon, and so would the unit. All of that key are written anew, but for those. */
static void put_commands_without_daemon(const UnitEntries *entries, const char *key, Buffer *out) {
    _cleanup_(buffer_done) Buffer rest = {};
    bool any = false;

    buffer_printf(&rest, "%s=\n", key);
    FOREACH_ARRAY(entry, entries->items, entries->n) {
        if (!streq(entry->key, key))
            continue;
        if (looks_for_daemon(entry->value))
            any = true;
        else
            buffer_printf(&rest, "%s=%s\n", key, entry->value);
    }
    if (any)
        buffer_puts(out, rest.data);
}

static int write_drop_in(int directory, const char *unit, const char *name, const char *section, const Buffer *lines) {
    _cleanup_free_ char *subdirectory = text_join(unit, ".d", NULL), *path = text_join(subdirectory, "/", name, NULL);
    _cleanup_(buffer_done) Buffer text = {};

    if (lines->size == 0)
        return 0;

    buffer_printf(&text, "# Written by crontimer-generator for the drop-ins of cron's unit\n[%s]\n%s", section,
                  lines->data);
    (void)mkdirat(directory, subdirectory, 0755);
    int r = replace_file_at(directory, path, &text, 0644, /* durable= */ false);
    return r < 0 ? log_errno(r, "Cannot write %s", path) : 0;
}

/* Beside a source install that has not switched, the unit is the daemon's. */
static bool unit_is_ours(const DropIns *index, Dialect dialect) {
    _cleanup_(unit_drop_ins_done) UnitDropIns found = drop_ins_find(index, *names_of_unit(dialect), "service");

    FOREACH_ARRAY(drop_in, found.items, found.n)
        if (is_own(drop_in))
            return true;
    return false;
}

int cron_unit_write_drop_ins(const UnitEntries *entries, const DropIns *index, int directory, Dialect dialect) {
    _cleanup_(buffer_done) Buffer limits = {}, process = {}, commands = {};

    cron_unit_put(entries, HERITAGE_SLICE, dialect, &limits);
    cron_unit_put(entries, HERITAGE_PROCESS, dialect, &process);
    if (unit_is_ours(index, dialect)) {
        put_commands_without_daemon(entries, "ExecStartPost", &commands);
        put_commands_without_daemon(entries, "ExecStop", &commands);
    }

    /* By their names, the admin's drop-ins come after the first two, and before the last. The runner needs the second
     * since it hands its PAM session's limits, umask and nice level to the job. */
    return write_drop_in(directory, "system-cron.slice", "00-cron-service.conf", "Slice", &limits)
               ?: write_drop_in(directory, "crontimer@.service", "00-cron-service.conf", "Service", &process)
               ?: write_drop_in(directory, cron_unit_name(dialect), "zzzz-no-daemon.conf", "Service", &commands);
}
