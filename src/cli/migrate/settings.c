/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "cli/migrate/settings.h"
#include "base/alloc.h"
#include "base/strv.h"
#include "base/text.h"
#include "cli/migrate/dropins.h"
#include "cli/migrate/files.h"
#include "cli/migrate/monitors.h"
#include "cli/migrate/pam-rules.h"
#include "state/hold.h"

static const struct {
    CronKind kind;
    char letter;
    bool has_value;
    const char *effect; /* NULL if it makes no difference to jobs */
} daemon_flags[] = {
    {CRON_DEBIAN, 'f'},
    {CRON_DEBIAN, 'l',
     .effect = "crontimer reads only those files in /etc/cron.d whose names are letters, digits, _ and -"},
    {CRON_DEBIAN, 'L', true, "crontimer records the start and the end of every run in the journal"},
    {CRON_DEBIAN, 'n', .effect = "the subject of crontimer's mail has the short host name"},
    {CRON_CRONIE, 'f'},
    {CRON_CRONIE, 'n'},
    {CRON_CRONIE, 'i'},
    {CRON_CRONIE, 'c', .effect = "crontimer has no cluster mode, so every host runs the users' crontabs"},
    {CRON_CRONIE, 'm', true, "crontimer mails through /usr/sbin/sendmail, unless a crontab sets MAILTO=\"\""},
    {CRON_CRONIE, 'p', .effect = "crontimer checks the owner and mode of every crontab"},
    {CRON_CRONIE, 'P', .effect = "jobs get cron's default PATH, unless their crontab sets one"},
    {CRON_CRONIE, 's',
     .effect = "crontimer logs the output of jobs, and mails it too unless a crontab sets MAILTO=\"\""},
};

/* The last value of a variable in a settings file, without quotes. */
static char *value_of(char *const *lines, const char *name) {
    const char *value = "";

    STRV_FOREACH(line, lines) {
        const char *rest = startswith(*line, name);

        if (rest && *rest == '=')
            value = rest + 1;
    }
    value += strspn(value, "\"'");
    return xstrndup(value, strcspn(value, "\"'"));
}

/* The letters of the flags that the daemon is started with. */
static char *flag_letters(const Cron *cron, char *const *lines) {
    _cleanup_free_ char *flags = value_of(lines, cron->flags_variable);
    _cleanup_(buffer_done) Buffer letters = {};

    for (char *rest = flags, *word; (word = strsep(&rest, BLANKS));) {
        bool is_value = *word != '-';

        while (!is_value && *++word) {
            buffer_putc(&letters, *word);
            FOREACH_ARRAY(flag, daemon_flags, ELEMENTSOF(daemon_flags))
                is_value |= flag->kind == cron->kind && flag->letter == *word && flag->has_value;
        }
    }
    return buffer_take(&letters);
}

bool settings_use_lsb_names(const char *root, const Cron *cron) {
    if (cron->kind != CRON_DEBIAN)
        return false;

    _cleanup_(strv_freep) char **lines = read_setting_lines(root, cron->settings);
    _cleanup_free_ char *letters = flag_letters(cron, lines);
    return strchr(letters, 'l');
}

static void compare_daemon_settings(const char *root, const Cron *cron, Findings *findings) {
    _cleanup_(strv_freep) char **lines = read_setting_lines(root, cron->settings);
    _cleanup_free_ char *letters = flag_letters(cron, lines);

    for (const char *letter = letters; *letter; letter++) {
        const char *effect = "crontimer has nothing like it";

        FOREACH_ARRAY(flag, daemon_flags, ELEMENTSOF(daemon_flags))
            if (flag->kind == cron->kind && flag->letter == *letter)
                effect = flag->effect;
        if (effect)
            findings_add(findings, "daemon-flag", "%s gives %s the flag -%c; %s.", cron->settings, cron->name, *letter,
                         effect);
    }

    STRV_FOREACH(line, lines) {
        _cleanup_free_ char *name = xstrndup(*line, strcspn(*line, "="));

        if (startswith(*line, "TZ="))
            findings_add(findings, "daemon-zone",
                         "%s sets %s, which moves every job; crontimer goes by the host's zone. Put CRON_TZ at the top "
                         "of each crontab.",
                         cron->settings, *line);
        else if (!streq(name, cron->flags_variable) && !streq(name, "READ_ENV"))
            findings_add(findings, "daemon-variable",
                         "%s sets %s, which crontimer does not read. Set it in the crontabs that need it.",
                         cron->settings, name);
    }
}

void settings_compare(const char *root, const Predecessor *old, Dialect dialect, Findings *findings) {
    const Cron *cron = old->cron;

    if (cron->settings)
        compare_daemon_settings(root, cron, findings);
    dropins_compare(root, dialect, findings);
    if (cron_is_masked(root))
        findings_add(findings, "masked", "cron is masked, and crontimer too starts no job until you unmask it.");
    pam_rules_compare(root, dialect, findings);
    if (cron->kind != CRON_SYSTEMD)
        monitors_compare(root, findings);

    if (old->anacron && !old->keeps_anacron)
        findings_add(findings, "anacron",
                     "anacron starts jobs only on mains power; crontimer also on battery. Both keep their dates in the "
                     "same files.");
    if (cron->kind == CRON_SYSTEMD) {
        findings_add(findings, "overlap",
                     "systemd-cron starts no job that is still running; crontimer does, as cron does. "
                     "CRON_OVERLAP=skip prevents that.");
        findings_add(findings, "mail",
                     "systemd-cron mails every failure; crontimer mails output, as cron does. "
                     "CRON_MAIL_SUCCESS=nonempty mails both.");
        findings_add(findings, "periodic-scripts",
                     "systemd-cron can give each script in /etc/cron.daily and the like a unit, and skip one that is "
                     "named like a timer; crontimer runs each directory whole, as cron does.");
        findings_add(findings, "unit-names",
                     "The jobs' units get new names, so drop-ins for the old ones no longer apply.");
    }
}
