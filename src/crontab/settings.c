/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <glob.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/strv.h"
#include "base/text.h"
#include "crontab/limits.h"
#include "crontab/setting-rules.h"
#include "crontab/settings.h"
#include "crontab/typing.h"

/* The first rule for the key, or NULL. */
static const SettingRule *rule_for(const SettingRules *rules, const char *key) {
    FOREACH_ARRAY(rule, rules->items, rules->n)
        if (word_in(key, rule->keys))
            return rule;
    return NULL;
}

static const SettingRule *rule_that_takes(const SettingRules *rules, const char *key, const char *value) {
    FOREACH_ARRAY(rule, rules->items, rules->n)
        if (word_in(key, rule->keys) && form_takes(&rule->form, value))
            return rule;
    return NULL;
}

static const SettingRules *rules_of(const char *key) {
    return rule_for(&unit_rules, key) ? &unit_rules : &service_rules;
}

bool setting_is_known(const char *key) {
    return rule_for(rules_of(key), key);
}

const char *setting_section(const char *setting) {
    _cleanup_free_ char *key = xstrndup(setting, strcspn(setting, "="));

    return rules_of(key) == &unit_rules ? "Unit" : "Service";
}

char *setting_similar_key(const char *key) {
    const SettingRules *const tables[] = {&unit_rules, &service_rules};
    size_t best = strlen(key) / 4 + 1;
    char *similar = NULL;

    FOREACH_ARRAY(table, tables, ELEMENTSOF(tables))
        FOREACH_ARRAY(rule, (*table)->items, (*table)->n)
            for (const char *word = rule->keys; *word; word = skip_blanks(skip_word(word))) {
                _cleanup_free_ char *candidate = xstrndup(word, strcspn(word, " "));
                size_t distance = typing_distance(key, candidate);

                if (distance < best) {
                    best = distance;
                    free(similar);
                    similar = TAKE_PTR(candidate);
                }
            }
    return similar;
}

const char *setting_successor(const char *key) {
    static const struct {
        const char *old, *new;
    } renames[] = {
        {"MemoryLimit", "MemoryMax"},
        {"CPUShares", "CPUWeight"},
        {"BlockIOWeight", "IOWeight"},
        {"BlockIOReadBandwidth", "IOReadBandwidthMax"},
        {"BlockIOWriteBandwidth", "IOWriteBandwidthMax"},
        {"ReadWriteDirectories", "ReadWritePaths"},
        {"ReadOnlyDirectories", "ReadOnlyPaths"},
        {"InaccessibleDirectories", "InaccessiblePaths"},
        {"StartLimitInterval", "StartLimitIntervalSec"},
    };

    FOREACH_ARRAY(rename, renames, ELEMENTSOF(renames))
        if (streq(key, rename->old))
            return rename->new;
    return NULL;
}

/* A generator cannot ask PID 1, but systemd's own library has the version in its name. */
static unsigned installed_systemd_version(void) {
    static unsigned version;
    glob_t found = {};

    if (version > 0)
        return version;

    int r = glob("/usr/{lib,lib64,lib/*-linux-*}/systemd/libsystemd-shared-*.so", GLOB_BRACE, NULL, &found);
    if (r == GLOB_NOSPACE)
        out_of_memory();
    version =
        r == 0 ? (unsigned)strtoul(startswith(path_filename(found.gl_pathv[0]), "libsystemd-shared-"), NULL, 10) : 0;
    globfree(&found);
    return version = MAX(version, SYSTEMD_VERSION_MIN);
}

const char *setting_obstacle(const char *key, const char *value) {
    bool on = parse_boolean(value) > 0;

    if (streq(key, "ExecStart"))
        return "the command comes from the job's line";
    if (word_in(key, "StandardInput StandardInputText StandardInputData"))
        return "the input comes from the job's line, after a %";
    if (streq(key, "PAMName") && *value)
        return "every job has its PAM session already";
    if ((streq(key, "Type") && word_in(value, "forking dbus notify notify-reload")) ||
        (word_in(key, "BusName PIDFile") && *value))
        return "a job is no daemon, and its run lasts as long as its command";
    if ((streq(key, "RemainAfterExit") && on) || (streq(key, "Restart") && word_in(value, "always on-success")))
        return "a run that succeeds would never end";
    if (word_in(key, "RefuseManualStart RefuseManualStop StopWhenUnneeded") && on)
        return "crontimer starts and stops the service for each run";
    return NULL;
}

_printf_(4, 5) static bool refuse(SettingFault *fault, bool in_value, const char *fix, const char *format, ...) {
    va_list arguments;

    fault->in_value = in_value;
    (void)snprintf(fault->fix, sizeof fault->fix, "%s", fix);
    va_start(arguments, format);
    (void)vsnprintf(fault->cause, sizeof fault->cause, format, arguments);
    va_end(arguments);
    return false;
}

static bool refuse_unknown(const char *key, SettingFault *fault) {
    const char *successor = setting_successor(key);
    _cleanup_free_ char *similar = successor ? xstrdup(successor) : setting_similar_key(key);
    _cleanup_free_ char *fix = similar ? xasprintf("Did you mean %s=?", similar) : NULL;

    if (successor)
        return refuse(fault, false, fix, "%s= is an old name", key);
    if (startswith(key, "CRON_") || word_in(key, "MAILTO PATH SHELL PERSISTENT RANDOM_DELAY"))
        return refuse(fault, false, "Put it on a line of its own, without \"# crontimer:\".", "this is a variable");
    return refuse(fault, false, fix ?: "See systemd.directives(7). One that is newer than crontimer needs a drop-in.",
                  "there is no such setting for a service");
}

/* Unit files are UTF-8, and a backslash at the end would join the next line. */
static bool is_unit_text(const char *value) {
    _cleanup_free_ char *printable = text_printable(value);

    return strlen(printable) == strlen(value) && !endswith(value, "\\") && !strstr(value, "\xc2\xa0");
}

/* `fix` may be NULL. */
static bool check_value(const char *key, const char *value, const char *fix, SettingFault *fault) {
    const SettingRules *rules = rules_of(key);
    const SettingRule *first = rule_for(rules, key);

    if (strlen(value) > SETTING_LENGTH_MAX)
        return refuse(fault, true, "Spread a list over several lines.", "the value is longer than %u bytes",
                      SETTING_LENGTH_MAX);
    if (!is_unit_text(value))
        return refuse(fault, true, "Type it again, on one line.",
                      "the value ends in a backslash, or has a character that is invisible or not UTF-8");

    const SettingRule *rule = rule_that_takes(rules, key, value);
    if (strstr(value, " #") && !(rule && (rule->form.flags & FORM_QUOTES)))
        return refuse(fault, true, "Put the comment on a line of its own.",
                      "a comment is part of the value of %s=", key);
    if (!rule)
        return refuse(fault, true, fix ?: first->form.fix, *value ? "%s= does not take this value" : "%s= has no value",
                      key);
    if (rule->since > 0 && rule->since > installed_systemd_version())
        return refuse(fault, rule != first, "Remove it.", "this %s= needs systemd %u, and the host has %u", key,
                      rule->since, installed_systemd_version());
    return true;
}

bool setting_check_value(const char *key, const char *value, SettingFault *fault) {
    return check_value(key, value, /* fix= */ NULL, fault);
}

static bool would_leak(const char *key, const char *value) {
    return word_in(key, "Environment SetCredential") ||
           ((rule_for(rules_of(key), key)->form.flags & FORM_COMMAND) && strchr(value, ' '));
}

bool setting_check(const char *key, const char *value, SettingPlace place, SettingFault *fault) {
    const SettingRule *allowed = rule_for(&user_limit_rules, key) ?: rule_for(&user_sandbox_rules, key);
    const char *obstacle = setting_obstacle(key, value);

    if (obstacle)
        return refuse(fault, false, "Remove it.", "a job cannot have this %s=, since %s", key, obstacle);
    if (!setting_is_known(key))
        return refuse_unknown(key, fault);
    if (place.plain_user && !allowed)
        return refuse(fault, false, "crontab(5) lists the settings that anyone may use.", "only root may set %s=", key);
    if (!check_value(key, value, place.plain_user && *allowed->form.fix ? allowed->form.fix : NULL, fault))
        return false;
    if (place.plain_user && !form_takes(&allowed->form, value))
        return refuse(fault, true, allowed->form.fix, "only root may give %s= this value", key);
    if (!place.public && would_leak(key, value))
        return refuse(fault, false,
                      startswith(key, "Exec") ? "Put the command into a script, and give only its path."
                                              : "Use a variable of the crontab, EnvironmentFile= or LoadCredential=.",
                      "%s= would show text of this private crontab to every user", key);
    return true;
}

bool setting_bars_privileges(const char *key) {
    return rule_for(&user_sandbox_rules, key);
}

bool settings_are_plain_users(const Job *job) {
    return job->source.format == FORMAT_USER && !streq(job->user, "root");
}

void settings_put(const Job *job, Buffer *out) {
    STRV_FOREACH(section, WORDS("Unit", "Service")) {
        size_t n = 0;

        STRV_FOREACH(setting, job->settings) {
            if (!streq(setting_section(*setting), *section))
                continue;
            if (n++ == 0)
                buffer_printf(out, "\n[%s]\n", *section);
            buffer_printf(out, "%s\n", *setting);
        }
    }
}
