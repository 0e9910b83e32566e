/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "crontab/setting-lines.h"
#include "base/alloc.h"
#include "base/strv.h"
#include "base/text.h"
#include "crontab/limits.h"
#include "crontab/settings.h"
#include "crontab/typing.h"

#define NAME "crontimer"
#define MARKER NAME ":"
#define KEY_MAX 64
#define FORM_FIX "Write \"# " MARKER " KEY=VALUE\" on a line of its own, above the job."

static void forget(Parser *parser) {
    parser->settings = (PendingSettings){.items = parser->settings.items};
}

static void begin(Parser *parser) {
    if (parser->settings.commented_out)
        forget(parser);
    if (parser->settings.line == 0) {
        parser->settings.line = parser->line;
        parser->settings.text = parser->text;
    }
}

static void refuse(Parser *parser, const char *at, size_t length, const char *fix, const char *cause) {
    parser_reject(parser, FIELD_NONE, at, MAX(length, 1), fix, "%s; the job is not scheduled", cause);
    parser->settings.refused = true;
}

static void add(Parser *parser, const char *key, const char *value) {
    char *setting = crontab_own(parser->crontab, text_join(key, "=", value, NULL));

    FOREACH_ARRAY(earlier, parser->settings.items, parser->settings.n)
        if (streq(*earlier, setting) && streq(key, "NoNewPrivileges"))
            return;
    ARRAY_APPEND(parser->settings.items, parser->settings.n, setting);
}

static size_t key_length(const char *text) {
    size_t length = 0;

    while (is_alphanumerical(text[length]) || text[length] == '_' || text[length] == '-')
        length++;
    return length <= KEY_MAX ? length : 0;
}

static bool is_assignment(const char *text) {
    return key_length(text) > 0 && *skip_separators(text + key_length(text)) == '=';
}

static bool starts_with_key(const char *text) {
    _cleanup_free_ char *word = xstrndup(text, key_length(text));

    return setting_is_known(word);
}

/* Tells a setting, however it is mistyped, from a remark such as "crontimer: see the wiki". */
static bool looks_like_setting(const char *text) {
    const char *second = skip_separators(skip_word(text));

    if (startswith(text, "ignore ") || startswith(text, "ignore-file "))
        return false;
    return is_assignment(text + strspn(text, "\"'`")) || (is_assignment(second) && starts_with_key(second)) ||
           (starts_with_key(text) && (!*skip_separators(skip_word(second)) || text[key_length(text)] == ':'));
}

/* If `text` starts with something close to the marker, and a setting follows, returns the length of the former. */
static size_t near_marker_length(const char *text) {
    size_t length = strspn(text, LETTERS "-_");

    if (strncasecmp(text, "cron timer", strlen("cron timer")) == 0)
        length = strlen("cron timer");
    if (length + 2 < strlen(NAME) || length > strlen(NAME) + 2)
        return 0;

    _cleanup_free_ char *word = xstrndup(text, length);
    const char *rest = skip_separators(text + length);
    rest = skip_separators(rest + strspn(rest, ":;.,=-"));
    return typing_distance(word, NAME) <= 2 && looks_like_setting(rest) ? length : 0;
}

static void read_setting(Parser *parser, const char *text) {
    if (!is_assignment(text)) {
        refuse(parser, text, strlen(text), FORM_FIX, "this setting is not KEY=VALUE");
        return;
    }

    const char *value_at = skip_separators(strchr(text, '=') + 1);
    _cleanup_free_ char *key = xstrndup(text, key_length(text));
    _cleanup_free_ char *value = xstrndup(value_at, length_without_trailing_blanks(value_at, strlen(value_at)));
    bool plain_user = parser_is_plain_users(parser);
    SettingFault fault;

    for (char *tab = value; (tab = strchr(tab, '\t'));)
        *tab = ' ';

    /* Looking for the key that was meant takes time, and is of no use once errors are no longer listed. */
    if (parser->crontab->n_diagnostics > CRONTAB_DIAGNOSTICS_MAX && !setting_is_known(key))
        parser->settings.refused = true;
    else if (!setting_check(key, value, (SettingPlace){plain_user, parser->crontab->source.public}, &fault))
        refuse(parser, fault.in_value ? value_at : text, strlen(fault.in_value ? value : key), fault.fix, fault.cause);
    else if (parser->settings.n + (plain_user && setting_bars_privileges(key)) >= JOB_SETTINGS_MAX)
        refuse(parser, text, strlen(key), "Put lists on one line, or use a drop-in.", "there are too many settings");
    else {
        add(parser, key, value);
        if (plain_user && setting_bars_privileges(key))
            add(parser, "NoNewPrivileges", "yes");
    }
}

static bool starts_like_job(const char *text) {
    return *text && strchr(DIGITS "*@~-", *text) && !is_assignment(text);
}

/* Not just a remark that starts with a number. */
static bool is_job(const Parser *parser, const char *text) {
    bool anacron = parser->crontab->source.format == FORMAT_ANACRON;
    const char *end = anacron ? skip_word(skip_separators(skip_word(text))) : text + schedule_length(text);
    _cleanup_free_ char *schedule = xstrndup(text, (size_t)(end - text));
    Job job = {.source = parser->crontab->source, .schedule_text = schedule};
    SyntaxError error;

    return starts_like_job(text) && *skip_separators(end) && job_resolve(&job, parser->context->host_zone, &error) >= 0;
}

static void read_job(Parser *parser, const char *start) {
    PendingSettings *pending = &parser->settings;

    if (pending->commented_out)
        refuse(parser, start, 1,
               "Move them right above this job, or put an empty line above it if they are not its own.",
               "the settings above may be for this job, or for the one that is commented out");
    else if (pending->doubled)
        refuse(parser, start, 1, "Start it with one \"#\" to use it, or with \"# #\" to switch it off.",
               "a setting above this job starts with \"##\"");

    for (const char *hash = start; (hash = strchr(hash + 1, '#'));) {
        const char *marker = skip_separators(hash + 1), *rest = startswith(marker, MARKER);

        if (rest && strchr(BLANKS, hash[-1]) && is_assignment(skip_separators(rest)) &&
            starts_with_key(skip_separators(rest))) {
            refuse(parser, marker, strlen(MARKER), FORM_FIX, "a setting cannot follow the command");
            break;
        }
    }
    pending->used = true;
}

static const char *skip_hashes(const char *text) {
    while (*text == '#')
        text = skip_separators(text + 1);
    return text;
}

bool setting_lines_read(Parser *parser, const char *start, bool whole) {
    PendingSettings *pending = &parser->settings;
    const char *text = skip_hashes(start);

    /* An empty line or a name ends the part of a job that was commented out. */
    if (pending->used ||
        (pending->commented_out && (!*start || startswith(text, "name:") || startswith(text, "Ansible:"))))
        forget(parser);

    if (starts_like_job(start)) {
        read_job(parser, start);
        return false;
    }

    size_t marker = near_marker_length(text);
    if (marker == 0) {
        if ((pending->line > 0 || pending->doubled) && *start == '#' && is_job(parser, text)) {
            pending->commented_out = pending->line > 0;
            pending->doubled = false;
        }
        return false;
    }

    /* "# # crontimer:" is switched off. So is "## crontimer:", but only together with its job. */
    if (text > start && text != skip_separators(start + 1)) {
        if (start[1] == '#' && pending->commented_out)
            forget(parser);
        pending->doubled |= start[1] == '#';
        return false;
    }
    if (!parser_admit_line(parser))
        return true;

    begin(parser);
    if (!whole)
        refuse(parser, strchr(text, '\0'), 1, "Save the file as plain text in UTF-8.", "the line holds a NUL byte");
    else if (text == start || !startswith(text, MARKER))
        refuse(parser, text, marker, FORM_FIX, "this looks like a setting, but starts differently");
    else
        read_setting(parser, skip_separators(text + strlen(MARKER)));
    return true;
}

void setting_lines_finish(Parser *parser) {
    const PendingSettings *pending = &parser->settings;

    if (pending->line == 0 || pending->used || pending->commented_out || pending->refused || parser->full)
        return;

    parser->line = pending->line;
    parser->text = pending->text;
    parser_reject(parser, FIELD_NONE, skip_separators(pending->text), 1, "Put it above its job.",
                  "there is no job below this setting");
}
