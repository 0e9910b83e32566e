/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "schedule/field.h"

#define QUOTE_MAX 40

typedef struct FieldRules {
    const char *name;
    int low, high;
    int cycle;
    const char *const *names; /* `cycle` of them, from `low` on */
    const char *fix;
} FieldRules;

static const char *const month_names[] = {"january", "february", "march",     "april",   "may",      "june",
                                          "july",    "august",   "september", "october", "november", "december"};
static const char *const weekday_names[] = {"sunday",   "monday", "tuesday", "wednesday",
                                            "thursday", "friday", "saturday"};

static const FieldRules field_rules[N_FIELDS] = {
    [FIELD_MINUTE] = {"minute", 0, 59, 60, NULL, "Use 0-59, as in 5, 0,30, 10-20 or */15."},
    [FIELD_HOUR] = {"hour", 0, 23, 24, NULL, "Use 0-23, as in 3, 8,20, 9-17 or */6; midnight is 0."},
    [FIELD_DAY] = {"day of month", 1, 31, 31, NULL, "Use 1-31, as in 1,15, 1-7 or */2, or L, L-3, 15W or LW."},
    [FIELD_MONTH] = {"month", 1, 12, 12, month_names, "Use 1-12 or jan-dec, as in 6, jan,jul or */3."},
    [FIELD_WEEKDAY] = {"day of week", 0, 7, 7, weekday_names, "Use 0-7 or sun-sat, as in 1-5, sat,sun, 5L or +fri."},
};

typedef struct Reader {
    Field field;
    const FieldRules *rules;
    Dialect dialect;
    uint64_t seed;
    bool has_tilde;
    const char *text, *position, *end;
    FieldValue value;
    SyntaxError *error;
} Reader;

const char *field_to_string(Field field) {
    return field_rules[field].name;
}

/* Blames the text from `from` up to the reader's position. */
static int reject(const Reader *reader, const char *from, const char *fix, const char *complaint) {
    size_t length = (size_t)(reader->position - from);

    return syntax_error(reader->error, reader->field, (size_t)(from - reader->text), length, fix ?: reader->rules->fix,
                        "%s %.*s %s", reader->rules->name, (int)MIN(length, QUOTE_MAX), from, complaint);
}

static int reject_out_of_bounds(const Reader *reader, const char *from) {
    char complaint[40];

    (void)snprintf(complaint, sizeof complaint, "is outside %i-%i", reader->rules->low, reader->rules->high);
    return reject(reader, from, NULL, complaint);
}

/* What to write in place of another scheduler's form, or NULL. */
static const char *advice_on_foreign_form(Field field, const char *item, size_t length) {
    bool one_letter = !is_alphanumerical(item[1]);

    if (*item == '?')
        return "Write * in place of ?.";
    if (*item == 'H' && one_letter)
        return "For a value that is chosen once for the job, write ~ in place of H, and 0~29 in place of H(0-29).";
    if (field == FIELD_MINUTE && startswith(item, "cron("))
        return "Leave out cron( ) and the year, write * in place of ?, and give days of the week by name.";
    if (field == FIELD_MINUTE && startswith(item, "rate("))
        return "Write rate(5 minutes) as @every 5m.";
    if (field == FIELD_WEEKDAY && (*item | 0x20) == 'l' && (length == 1 || strchr(DIGITS "-", item[1])))
        return "For the last Friday of the month, write 5L or friL. For the last day of the week, write sat.";
    if (field == FIELD_DAY && (*item | 0x20) == 'w' && one_letter)
        return "For the weekday nearest a date, write 15W. For all weekdays, write mon-fri as the day of week.";
    if (field == FIELD_DAY && (*item == '-' || strncasecmp(item, "last", 4) == 0))
        return "For the last day of the month, write L, and for the day before it, L-1.";
    if (*item == '+' && field >= FIELD_DAY)
        return "A + stands only at the start of the day of week, as in 0 6 1-7 * +fri.";
    return NULL;
}

static int reject_item(Reader *reader, const char *item) {
    char advice[sizeof reader->error->fix];

    reader->position = memchr(item, ',', (size_t)(reader->end - item)) ?: reader->end;
    size_t length = (size_t)(reader->position - item);
    if (length == 0)
        return syntax_error(reader->error, reader->field, (size_t)(item - reader->text), 1,
                            "Remove the stray comma, or the blank next to it.", "the %s list has an empty item",
                            reader->rules->name);

    if (reader->field == FIELD_WEEKDAY && field_advice_on_nth_weekday(item, length, advice, sizeof advice))
        return reject(reader, item, advice, "is another scheduler's form");

    const char *fix = advice_on_foreign_form(reader->field, item, length);
    if (*item == '/' && reader->field != FIELD_MINUTE)
        fix = "A step follows * or a range, as in */5. A command follows five time fields.";
    else if (memchr(item, '\033', length))
        fix = "Remove the colour codes, which came with text from a terminal.";
    else if (memmem(item, length, "\xe2\x80", 2))
        fix = "Replace the typographic dash or quote with the plain character.";
    else if (!fix && reader->field == FIELD_WEEKDAY && strspn(item, LETTERS) > 0)
        fix = "Use 0-7 or sun-sat. If this is the command, one of the five time fields is missing.";
    return reject(reader, item, fix, "is not a number, range or step");
}

static bool in_bounds(const Reader *reader, int64_t value) {
    return value >= reader->rules->low && value <= reader->rules->high;
}

static bool accept(Reader *reader, char c) {
    if (*reader->position != c)
        return false;
    reader->position++;
    return true;
}

/* A letter, in either case. */
static bool accept_letter(Reader *reader, char lowercase) {
    return accept(reader, lowercase) || accept(reader, (char)(lowercase & ~0x20));
}

static size_t word_length(const char *word) {
    size_t length = 0;

    while (is_alphanumerical(word[length]))
        length++;
    return length;
}

/* Moves on only if the next `length` bytes are a value. */
static bool read_word(Reader *reader, size_t length, bool allow_names, int64_t *ret) {
    const char *word = reader->position;

    if (length > 0 && strspn(word, DIGITS) == length) {
        *ret = (int32_t)(uint32_t)strtoll(word, NULL, 10); /* both crons wrap at 32 bits */
        reader->position += length;
        return true;
    }

    for (int i = 0; allow_names && reader->rules->names && i < reader->rules->cycle; i++) {
        const char *name = reader->rules->names[i];

        if ((length == 3 || length == strlen(name)) && strncasecmp(word, name, length) == 0) {
            if (length > 3)
                reader->value.quirks |= QUIRK_LONG_NAME;
            *ret = reader->rules->low + i;
            reader->position += length;
            return true;
        }
    }
    return false;
}

static bool read_value(Reader *reader, bool allow_names, int64_t *ret) {
    return read_word(reader, word_length(reader->position), allow_names, ret);
}

static bool at_end_of_item(const Reader *reader) {
    return reader->position == reader->end || *reader->position == ',';
}

/* "A~B", with either end left out. Moves on only if the item is one. */
static bool read_random(Reader *reader) {
    Reader ahead = *reader;
    int64_t first = reader->rules->low, last;

    (void)read_value(&ahead, /* allow_names= */ true, &first);
    if (!accept(&ahead, '~'))
        return false;
    if (!read_value(&ahead, /* allow_names= */ true, &last)) {
        /* An open end stays within the days that every month has, and counts Sunday once. */
        int usual = reader->field == FIELD_DAY ? 28 : reader->rules->low + reader->rules->cycle - 1;
        last = first > usual ? reader->rules->high : usual;
    }
    if (!at_end_of_item(&ahead) || first > last || !in_bounds(reader, first) || !in_bounds(reader, last))
        return false;

    *reader = ahead;
    reader->value.values |= BIT(first + (int64_t)(reader->seed % (uint64_t)(last - first + 1)));
    reader->value.quirks |= QUIRK_RANDOM;
    return true;
}

/* No cron takes the forms with L and W, so their numbers need not wrap as cron's do. */
static bool read_small_number(Reader *reader, int64_t *ret) {
    size_t length = strspn(reader->position, DIGITS);

    if (length == 0)
        return false;
    *ret = MIN(strtoll(reader->position, NULL, 10), 100);
    reader->position += length;
    return true;
}

/* "L", "L-3", "15W", "LW" and "L-3W". Returns 0, and stays, if the item is none of them. */
static int read_relative_day(Reader *reader) {
    const char *item = reader->position;
    Reader ahead = *reader;
    int64_t number = 0;

    bool last = accept_letter(&ahead, 'l'), has_number = !last || accept(&ahead, '-');
    if (has_number && !read_small_number(&ahead, &number))
        return 0;
    bool nearest = accept_letter(&ahead, 'w');
    if (!(last || nearest) || !at_end_of_item(&ahead))
        return 0;

    *reader = ahead;
    if (last && number >= MONTH_DAYS_MAX)
        return reject(reader, item, "Use L-1 to L-30.", "is before the start of every month");
    if (!last && (number < 1 || number > MONTH_DAYS_MAX))
        return reject_out_of_bounds(reader, item);

    RelativeDays *relative = &reader->value.relative;
    uint32_t *days = !last ? &relative->nearest : nearest ? &relative->nearest_before_last : &relative->before_last;
    *days |= 1U << number;
    if (last)
        reader->value.quirks |= has_number ? QUIRK_BEFORE_LAST_DAY : QUIRK_LAST_DAY;
    if (nearest)
        reader->value.quirks |= QUIRK_NEAREST_WEEKDAY;
    return 1;
}

/* "5L" and "friL". Returns 0, and stays, if the item is neither. */
static int read_last_weekday(Reader *reader) {
    const char *item = reader->position;
    size_t length = word_length(item);
    Reader ahead = *reader;
    int64_t weekday;

    if (length < 2 ||
        !(read_small_number(&ahead, &weekday) || read_word(&ahead, length - 1, /* allow_names= */ true, &weekday)) ||
        !accept_letter(&ahead, 'l') || !at_end_of_item(&ahead))
        return 0;

    *reader = ahead;
    if (!in_bounds(reader, weekday))
        return reject_out_of_bounds(reader, item);
    reader->value.relative.last_weekdays |= 1U << (weekday % 7);
    reader->value.quirks |= QUIRK_LAST_DAY;
    return 1;
}

bool field_advice_on_nth_weekday(const char *item, size_t length, char *out, size_t size) {
    static const char *const weeks[] = {"1-7", "8-14", "15-21", "22-28", "29-31"};
    Reader reader = {.rules = &field_rules[FIELD_WEEKDAY], .position = item};
    int64_t weekday, nth;

    if (!read_value(&reader, /* allow_names= */ true, &weekday) || !in_bounds(&reader, weekday) ||
        !accept(&reader, '#'))
        return false;

    const char *name = weekday_names[weekday % 7];
    const char *numbering =
        strchr(DIGITS, *item) ? " Check the day: Quartz counts from 1 for Sunday, and cron from 0." : "";
    if (accept_letter(&reader, 'l'))
        (void)snprintf(out, size, "For the last one in the month, write %.3sL.%s", name, numbering);
    else if (read_small_number(&reader, &nth) && nth >= 1 && nth <= (int64_t)ELEMENTSOF(weeks))
        (void)snprintf(out, size,
                       "For that one in the month, write %s as the day of month and +%.3s as the day of week.%s",
                       weeks[nth - 1], name, numbering);
    else
        return false;
    return reader.position == item + length;
}

static int add_range(Reader *reader, const char *item, int64_t first, int64_t last, int64_t step) {
    if (reader->field == FIELD_WEEKDAY && last == 0 && first > 0 && first <= 7) {
        last = 7;
        reader->value.quirks |= QUIRK_RANGE_TO_SUNDAY;
    }
    if (!in_bounds(reader, first) || !in_bounds(reader, last)) {
        if (reader->dialect == DIALECT_DEBIAN)
            return reject_out_of_bounds(reader, item);
        reader->value.quirks |= QUIRK_END_OUT_OF_BOUNDS; /* cronie checks only the values that it lands on */
    }
    if (first > last) {
        reader->value.quirks |= QUIRK_BACKWARD_RANGE;
        return 0;
    }

    last -= (last - first) % step;
    if (!in_bounds(reader, first) || !in_bounds(reader, last))
        return reject_out_of_bounds(reader, item);
    for (uint64_t value = (uint64_t)first; value <= (uint64_t)last; value += (uint64_t)step)
        reader->value.values |= BIT(value);
    return 0;
}

static int read_item(Reader *reader) {
    const char *item = reader->position;
    int64_t first = reader->rules->low, last = reader->rules->high, step = 1;

    if (reader->has_tilde && read_random(reader))
        return 0;

    int r = reader->field == FIELD_DAY       ? read_relative_day(reader)
            : reader->field == FIELD_WEEKDAY ? read_last_weekday(reader)
                                             : 0;
    if (r != 0)
        return r;

    if (!accept(reader, '*')) {
        if (!read_value(reader, /* allow_names= */ true, &first))
            return reject_item(reader, item);

        if (accept(reader, '/')) {
            (void)read_value(reader, /* allow_names= */ false, &step);
            return reject(reader, item, "Give the range to step through, as in 5-59/10, or use */10.",
                          "has a step but no range");
        }
        if (!accept(reader, '-'))
            return in_bounds(reader, first) ? add_range(reader, item, first, first, 1)
                                            : reject_out_of_bounds(reader, item);
        if (!read_value(reader, /* allow_names= */ true, &last))
            return reject_item(reader, item);
    }

    if (accept(reader, '/')) {
        if (!read_value(reader, /* allow_names= */ false, &step))
            return reject_item(reader, item);
        if (step <= 0)
            return reject(reader, item, "Use a step of 1 or more.", "has no usable step");
        if (*item == '*' && reader->rules->cycle % step != 0)
            reader->value.quirks |= QUIRK_UNEVEN_STEP;
    }
    return add_range(reader, item, first, last, step);
}

int field_parse(Field field, const char *text, size_t offset, Dialect dialect, uint64_t seed, FieldValue *ret,
                SyntaxError *error) {
    Reader reader = {
        .field = field,
        .rules = &field_rules[field],
        .dialect = dialect,
        .seed = seed,
        .has_tilde = strchr(text + offset, '~'),
        .text = text,
        .position = text + offset,
        .end = skip_word(text + offset),
        .value.star = text[offset] == '*',
        .error = error,
    };
    const char *item;

    if (field == FIELD_WEEKDAY && reader.end > reader.position + 1 && accept(&reader, '+'))
        reader.value.quirks |= QUIRK_BOTH_DAYS;
    do {
        item = reader.position;
        int r = read_item(&reader);
        if (r < 0)
            return r;
    } while (accept(&reader, ','));

    if (reader.position != reader.end) {
        /* Text is dropped only where Debian's cron does so, and it refuses a field with these forms. */
        if (dialect != DIALECT_DEBIAN || (reader.value.quirks & QUIRKS_OF_DAY_FORMS))
            return reject_item(&reader, item);
        reader.value.quirks |= QUIRK_IGNORED_TEXT;
    }
    if (field == FIELD_WEEKDAY && (reader.value.values & BIT(7)))
        reader.value.values = (reader.value.values & ~BIT(7)) | BIT(0);
    *ret = reader.value;
    return 0;
}
