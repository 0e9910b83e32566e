/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "crontab/date-line.h"
#include "base/strv.h"
#include "base/text.h"
#include "schedule/syntax.h"

#define LEAP_YEAR 2000

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static const char *skip_any(const char *s, const char *const *prefixes) {
    STRV_FOREACH(prefix, prefixes)
        if (strncasecmp(s, *prefix, strlen(*prefix)) == 0)
            return s + strlen(*prefix);
    return s;
}

/* Blanks, and what a spreadsheet puts around a cell. */
static const char *skip_punctuation(const char *s) {
    while (*(s = skip_separators(s)) && strchr(",;\"'", *s))
        s++;
    return s;
}

/* A layout is strptime()'s, in pieces. After a piece that ends in %d may come "th", "." and "of". */
static const char *read_layout(const char *s, const char *const *pieces, Date *ret) {
    struct tm tm = {.tm_year = INT16_MIN};

    STRV_FOREACH(piece, pieces) {
        if (!(s = strptime(s, *piece, &tm)))
            return NULL;
        if (word_in(*piece, "%d %b%n%d %b.%n%d"))
            s = skip_any(skip_any(s, WORDS("st", "nd", "rd", "th")), WORDS(". ", " of "));
    }

    bool yearly = tm.tm_year == INT16_MIN;
    Date date = {.year = yearly ? 0 : tm.tm_year + 1900, .month = tm.tm_mon + 1, .day = tm.tm_mday};
    if (is_alphanumerical(*s) || (!yearly && (date.year < LISTED_YEAR_MIN || date.year > LISTED_YEAR_MAX)) ||
        date_from_days(days_from_date(date.year ?: LEAP_YEAR, date.month, date.day)).day != date.day)
        return NULL;
    /* What follows may be a year that no layout took, as in "25 Dec 27". */
    if (yearly && is_digit(*skip_any(skip_punctuation(s), WORDS("-", ". ", "."))))
        return NULL;
    *ret = date;
    return s;
}

static const char *read_date(const char *s, Date *ret) {
    static const char *const layouts[][3] = {
        {"%Y-%m-%d"},       {"%Y/%m/%d"},        {"%Y.%m.%d"},       {"%d.%m.%Y"},        {"%d-%b-%Y"},
        {"%d", "%n%b%n%Y"}, {"%d", "%n%b,%n%Y"}, {"%b%n%d", "%n%Y"}, {"%b%n%d", ",%n%Y"}, {"%b.%n%d", ",%n%Y"},
        {"*-%m-%d"},        {"%d", "%n%b"},      {"%b%n%d"},
    };
    const char *rest = strptime(s, "%a", &(struct tm){});

    if (rest)
        s = skip_punctuation(rest);
    if (strspn(s, DIGITS) == strlen("20271225"))
        return read_layout(s, WORDS("%Y%m%d"), ret);
    FOREACH_ARRAY(layout, layouts, ELEMENTSOF(layouts))
        if ((rest = read_layout(s, *layout, ret)))
            return rest;
    return NULL;
}

static int64_t day_number(Date date) {
    return days_from_date(date.year, date.month, date.day);
}

/* Whether the text starts like a date or a time of day, rather than like "4th of July". */
static bool starts_like_date(const char *s) {
    size_t n = strspn(s, DIGITS);

    return n > 0 && (!s[n] || n > 4 || (strchr("-/.:", s[n]) && is_digit(s[n + 1])));
}

const char *date_line_read(const char *line, DateRange *ret) {
    DateRange range;
    Date other;

    const char *rest = read_date(skip_punctuation(line), &range.first);
    if (!rest)
        return NULL;
    range.last = range.first;

    const char *joint = skip_separators(rest), *end;
    const char *after = skip_any(joint, WORDS("...", "..", "-", "/", "\xe2\x80\x93", "to ", "until ", "through "));
    if (after != joint) {
        after = skip_separators(after);
        if ((end = read_date(after, &other)) && (other.year == 0) == (range.first.year == 0)) {
            range.last = other;
            rest = end;
        } else if (startswith(joint, "..") || joint == rest || starts_like_date(after) || (end && other.year != 0))
            return NULL; /* otherwise a dash stands before the day's name */
    }
    if (range.first.year != 0 && day_number(range.last) < day_number(range.first))
        return NULL;

    /* After a date with a year, "1 May" is that day's name. */
    rest = skip_punctuation(rest);
    bool more = read_date(rest, &other) && (other.year != 0 || range.first.year == 0);
    if (!more && starts_like_date(rest))
        return NULL;
    *ret = range;
    return more ? rest : "";
}
