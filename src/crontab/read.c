/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From bytes as people save them to clean lines, which go to the file's grammar. */

#include <errno.h>
#include <iconv.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/strv.h"
#include "base/text.h"
#include "crontab/anacrontab.h"
#include "crontab/fleet.h"
#include "crontab/limits.h"
#include "crontab/line.h"
#include "crontab/setting-lines.h"

#define UTF8_BOM "\xef\xbb\xbf"

static void reject_file(Crontab *crontab, const char *cause, const char *fix) {
    crontab_add_diagnostic(crontab, (Diagnostic){.field = FIELD_NONE, .cause = cause, .fix = fix});
}

static Crontab *too_large(const Source *source) {
    Crontab *crontab = crontab_new(source);

    reject_file(crontab, "the file is larger than 4 MiB and is not read", "Move long commands into scripts.");
    return crontab;
}

static int convert_utf16(const char *data, size_t size, char *out, size_t *out_size) {
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    size_t room = *out_size;

    if ((intptr_t)converter == -1)
        return -errno;

    int r = iconv(converter, (char **)&data, &size, &out, &room) == (size_t)-1 ? -errno : 0;
    (void)iconv_close(converter);
    *out_size -= room;
    return r;
}

/* Sets crontab->text and returns its size. */
static size_t decode(Crontab *crontab, const char *data, size_t size) {
    bool utf16 = size >= 2 && (memcmp(data, "\xff\xfe", 2) == 0 || memcmp(data, "\xfe\xff", 2) == 0);
    size_t decoded = utf16 ? size * 2 : size;

    crontab->text = crontab_own(crontab, xcalloc(decoded + 1, 1));
    if (!utf16) {
        memcpy(crontab->text, data, size);
        return size;
    }

    crontab->quirks |= QUIRK_UTF16;
    if (convert_utf16(data, size, crontab->text, &decoded) >= 0)
        return decoded;
    reject_file(crontab, "the file starts like UTF-16 but cannot be read as that", "Save it as UTF-8.");
    return 0;
}

/* Cuts the next line out of [*position, end) and returns its length. */
static size_t take_line(Parser *parser, char **position, char *end, char separator) {
    char *line = *position, *stop = memchr(line, separator, (size_t)(end - line));

    *position = stop ? stop + 1 : end;
    if (!stop) {
        stop = end;
        parser->line_quirks |= QUIRK_NO_FINAL_NEWLINE;
    }
    if (separator == '\r')
        parser->line_quirks |= QUIRK_CRLF;
    for (; stop > line && stop[-1] == '\r'; stop--)
        parser->line_quirks |= QUIRK_CRLF;
    *stop = '\0';
    return (size_t)(stop - line);
}

static void parse_line(Parser *parser, size_t length) {
    const char *start = skip_separators(parser->text);
    size_t readable = strlen(parser->text);

    if (setting_lines_read(parser, start, /* whole= */ readable == length))
        return;
    if ((*start ? *start != '#' : readable < length) && !parser_admit_line(parser))
        return;

    /* Unless the line turns out to be sound, the jobs under it would run on every host. */
    parser->options.fleet_bad |= fleet_is_subject_of(start);

    if (*start == '#')
        line_parse_comment(parser, start + 1);
    else if (readable < length)
        parser_reject(parser, FIELD_NONE, parser->text + readable, 1, "Save the file as plain text in UTF-8.",
                      "the line holds a NUL byte");
    else if (length > CRONTAB_LINE_MAX)
        parser_reject(parser, FIELD_NONE, parser->text + CRONTAB_LINE_MAX, 1, "Move the command into a script.",
                      "the line is longer than %u KiB", CRONTAB_LINE_MAX >> 10);
    else if (*start) {
        (parser->crontab->source.format == FORMAT_ANACRON ? anacrontab_parse_line : line_parse)(parser, start);
        parser->label = NULL;
    }
    if (*start && *start != '#')
        parser->crontab->quirks |= parser->line_quirks;
}

static void parse_lines(Parser *parser, char *position, char *end) {
    /* In a file without any newline, carriage returns end the lines. */
    char separator = memchr(position, '\n', (size_t)(end - position)) || !strchr(position, '\r') ? '\n' : '\r';
    bool continues = parser->crontab->source.format == FORMAT_ANACRON;

    for (unsigned number = 1; position < end && !parser->full; number++) {
        parser->line = number;
        parser->line_quirks = parser->crontab->quirks & QUIRK_UTF16;
        if (startswith(position, UTF8_BOM)) { /* also further down, where files were joined */
            position += strlen(UTF8_BOM);
            parser->line_quirks |= QUIRK_BOM;
            parser->crontab->quirks |= QUIRK_BOM;
        }

        char *line = position;
        size_t length = take_line(parser, &position, end, separator);
        for (; continues && length > 0 && line[length - 1] == '\\' && position < end; number++) {
            const char *next = position;
            size_t more = take_line(parser, &position, end, separator);

            memmove(line + length - 1, next, more + 1);
            length += more - 1;
        }

        parser->text = line;
        parse_line(parser, length);
    }
}

Crontab *crontab_parse(const char *data, size_t size, const ParseContext *context) {
    if (size > CRONTAB_SIZE_MAX)
        return too_large(&context->source);

    Crontab *crontab = crontab_new(&context->source);
    _cleanup_(parser_done) Parser parser = {.crontab = crontab, .context = context, .text = ""};

    parser.user = crontab_own(crontab, xstrdup(context->user ?: "root"));
    size = decode(crontab, size > 0 ? data : "", size);
    char *lines = memcpy(crontab_own(crontab, xcalloc(size + 1, 1)), crontab->text, size);

    STRV_FOREACH(variable, context->inherited)
        parser_add_variable(&parser, crontab_own(crontab, xstrdup(*variable)), /* value_at= */ NULL);
    parse_lines(&parser, lines, lines + size);
    setting_lines_finish(&parser);
    crontab->variables = parser_variables(&parser);
    return crontab;
}

int crontab_parse_fd(int fd, const ParseContext *context, Crontab **ret) {
    _cleanup_(buffer_done) Buffer content = {};

    int r = read_all(fd, CRONTAB_SIZE_MAX, &content);
    if (r < 0 && r != -EFBIG)
        return r;
    *ret = r < 0 ? too_large(&context->source) : crontab_parse(content.data, content.size, context);
    return 0;
}
