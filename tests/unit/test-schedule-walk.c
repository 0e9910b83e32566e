/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* schedule_next() against a walk through every minute, which asks the C library what the wall clock shows. */

#include "base/fs.h"
#include "support.h"

#define WALK_MINUTES (3 * MINUTES_PER_DAY)
#define SCHEDULES_PER_CHANGE 10

typedef struct Walk {
    const char *zone;
    time_t first;
    time_t wall[WALK_MINUTES];
} Walk;

static time_t library_wall(time_t t) {
    struct tm tm;

    assert_non_null(localtime_r(&t, &tm));
    return t + tm.tm_gmtoff;
}

static void select_zone(const char *name) {
    assert_int_equal(setenv("TZ", name, 1), 0);
    tzset();
}

/* The C library carries a day past either end of the month over. */
static struct tm day_of_month(const struct tm *month, int day) {
    struct tm tm = {.tm_year = month->tm_year, .tm_mon = month->tm_mon, .tm_mday = day};

    assert_true(timegm(&tm) > 0);
    return tm;
}

/* Searches outwards from the target. 0 if the month lacks it. */
static int nearest_weekday(const struct tm *month, int target) {
    for (int i = 0; day_of_month(month, target).tm_mon == month->tm_mon; i++) {
        struct tm tm = day_of_month(month, target + (i % 2 ? -1 : 1) * ((i + 1) / 2));

        if (tm.tm_mon == month->tm_mon && tm.tm_wday % 6 != 0)
            return tm.tm_mday;
    }
    return 0;
}

static bool matches_relative_day(const RelativeDays *relative, const struct tm *tm) {
    int last = 31;

    while (day_of_month(tm, last).tm_mon != tm->tm_mon)
        last--;
    for (int n = 0; n < 32; n++)
        if (((relative->before_last & BIT(n)) && tm->tm_mday == last - n) ||
            ((relative->nearest & BIT(n)) && tm->tm_mday == nearest_weekday(tm, n)) ||
            ((relative->nearest_before_last & BIT(n)) && tm->tm_mday == nearest_weekday(tm, last - n)))
            return true;
    return false;
}

static bool matches(const ScheduleSyntax *syntax, time_t wall) {
    const FieldValue *f = syntax->fields;
    struct tm tm;

    if (!(f[FIELD_MINUTE].values & BIT(wall / 60 % 60)) || !(f[FIELD_HOUR].values & BIT(wall / 3600 % 24)))
        return false;
    assert_non_null(gmtime_r(&wall, &tm));

    bool day = f[FIELD_DAY].values & BIT(tm.tm_mday), weekday = f[FIELD_WEEKDAY].values & BIT(tm.tm_wday);
    bool both = f[FIELD_DAY].star || f[FIELD_WEEKDAY].star || (syntax->quirks & QUIRK_BOTH_DAYS);

    if (syntax->quirks & QUIRKS_OF_RELATIVE_DAYS) {
        day |= matches_relative_day(&f[FIELD_DAY].relative, &tm);
        weekday |= (f[FIELD_WEEKDAY].relative.last_weekdays & BIT(tm.tm_wday)) &&
                   day_of_month(&tm, tm.tm_mday + 7).tm_mon != tm.tm_mon;
    }
    return (f[FIELD_MONTH].values & BIT(tm.tm_mon + 1)) && (both ? day && weekday : day || weekday);
}

static void walk_starts(const Walk *walk, const ScheduleSyntax *syntax, bool *starts) {
    const FieldValue *minute = &syntax->fields[FIELD_MINUTE];
    bool all_day = syntax->fields[FIELD_HOUR].values == ALL_HOURS;
    bool both_passes = all_day || (minute->star && __builtin_popcountll(minute->values) > 1);
    time_t latest = walk->wall[0];

    for (int i = 1; i < WALK_MINUTES; i++) {
        starts[i] = matches(syntax, walk->wall[i]) && (both_passes || walk->wall[i] > latest);
        for (time_t skipped = walk->wall[i - 1] + 60; !all_day && skipped < walk->wall[i]; skipped += 60)
            starts[i] |= matches(syntax, skipped);
        latest = MAX(latest, walk->wall[i]);
    }
}

/* Most of them touch the hour and the day of the change. */
static char *random_schedule(uint64_t *seed, time_t wall) {
    struct tm tm;
    wall += ((time_t)random_below(seed, 3) - 1) * SEC_PER_HOUR;
    assert_non_null(gmtime_r(&wall, &tm));

    char minutes[5][16] = {"*", "*/15", "0"}, hours[6][32] = {"*", "*/2", "0-23"}, days[10][32] = {"* * *", "* * *"};
    (void)sprintf(minutes[3], "%u,%u", random_below(seed, 60), random_below(seed, 60));
    (void)sprintf(minutes[4], "*/%u", 1 + random_below(seed, 70));
    (void)sprintf(hours[3], "%i", tm.tm_hour);
    (void)sprintf(hours[4], "%i,%u", tm.tm_hour, random_below(seed, 24));
    (void)sprintf(hours[5], "%i-%i", MAX(tm.tm_hour - 1, 0), MIN(tm.tm_hour + 2, 23));
    (void)sprintf(days[2], "%i %i *", tm.tm_mday, tm.tm_mon + 1);
    (void)sprintf(days[3], "* * %i", tm.tm_wday);
    (void)sprintf(days[4], "%i * %u", tm.tm_mday, random_below(seed, 8));
    (void)sprintf(days[5], "*/2 * %i", tm.tm_wday);
    (void)sprintf(days[6], "%i * +%i", tm.tm_mday, tm.tm_wday);
    (void)sprintf(days[7], "L-%i * *", MAX(30 - tm.tm_mday, 0));
    (void)sprintf(days[8], "%iW,LW * *", tm.tm_mday);
    (void)sprintf(days[9], "* * %iL", tm.tm_wday);

    unsigned minute = random_below(seed, 5), hour = random_below(seed, 6), day = random_below(seed, 10);
    return xasprintf("%s %s %s", minutes[minute], hours[hour], days[day]);
}

static void compare(const Walk *walk, const char *text, uint64_t *seed) {
    const Zone *zone = zone_named(walk->zone);
    bool starts[WALK_MINUTES] = {};
    ScheduleSyntax syntax;
    Schedule schedule;
    SyntaxError error;
    time_t after = walk->first, next = 0, previous = 0;

    assert_int_equal(schedule_parse(text, &(ScheduleContext){}, &schedule, &syntax, &error), 0);
    walk_starts(walk, &syntax, starts);

    for (int i = 1; i < WALK_MINUTES; i++) {
        time_t start = walk->first + i * SEC_PER_MINUTE;

        if (!starts[i])
            continue;
        /* From the start before, and from anywhere in between. */
        time_t froms[] = {after, after + random_below(seed, (unsigned)(start - after))};
        FOREACH_ARRAY(from, froms, ELEMENTSOF(froms))
            if (schedule_next(&schedule, zone, *from, &next) < 0 || next != start)
                fail_msg("%s in %s after %s: %s, not %s", text, walk->zone, format_utc(*from).text,
                         format_utc(next).text, format_utc(start).text);
        if (after != walk->first && random_below(seed, 40) == 0) {
            assert_int_equal(schedule_previous(&schedule, zone, froms[1], &previous), 0);
            assert_int_equal(previous, after);
        }
        after = start;
    }

    assert_int_equal(schedule_next(&schedule, zone, after, &next), 0);
    assert_true(next >= walk->first + WALK_MINUTES * SEC_PER_MINUTE);
}

static void check_around(const char *zone, time_t change, uint64_t *seed) {
    _cleanup_free_ Walk *walk = xcalloc(1, sizeof(Walk));

    walk->zone = zone;
    walk->first = change - WALK_MINUTES / 2 * SEC_PER_MINUTE;
    select_zone(zone);
    for (int i = 0; i < WALK_MINUTES; i++)
        walk->wall[i] = library_wall(walk->first + i * SEC_PER_MINUTE);

    for (int n = 0; n < SCHEDULES_PER_CHANGE; n++) {
        _cleanup_free_ char *text = random_schedule(seed, walk->wall[WALK_MINUTES / 2 - 1]);
        compare(walk, text, seed);
    }
}

TEST(every_zone_from_2026_to_2030) {
    _cleanup_fclose_ FILE *list = fopen("/usr/share/zoneinfo/tzdata.zi", "re");
    time_t from = utc("2026-01-01T00:00:00Z"), until = utc("2031-01-01T00:00:00Z"), step = 6 * SEC_PER_HOUR;
    unsigned n_zones = 0, n_changes = 0;
    uint64_t seed = 20270314;
    char line[256], name[128];
    const Zone *zone;

    assert_non_null(list);
    while (fgets(line, sizeof line, list)) {
        if (sscanf(line, "Z %127s", name) != 1 || zone_get(name, &zone) < 0)
            continue;

        n_zones++;
        check_around(name, from + random_below(&seed, 1800) * SEC_PER_DAY, &seed);
        for (time_t t = from; t < until; t += step) {
            select_zone(name);
            while (t < until && library_wall(t + step) - library_wall(t) == step)
                t += step;
            if (t >= until)
                break;

            time_t change = t;
            while (library_wall(change) - change == library_wall(t) - t)
                change += 15 * SEC_PER_MINUTE;
            check_around(name, change, &seed);
            n_changes++;
        }
    }
    print_message("%u zones, %u clock changes\n", n_zones, n_changes);
    assert_true(n_zones > 300 && n_changes > 800);
}

/* Day by day through the 28 years in which every month has every shape. */
static void compare_days(const char *text) {
    time_t first = utc("2027-01-01T12:00:00Z"), next = first - 1;
    ScheduleSyntax syntax;
    Schedule schedule;
    SyntaxError error;

    assert_int_equal(schedule_parse(text, &(ScheduleContext){}, &schedule, &syntax, &error), 0);
    for (time_t noon = first; noon < first + 28 * 366 * SEC_PER_DAY; noon += SEC_PER_DAY) {
        if (next < noon)
            assert_int_equal(schedule_next(&schedule, zone_utc(), next, &next), 0);
        if (matches(&syntax, noon) != (next == noon))
            fail_msg("%s at %s", text, format_utc(noon).text);
    }
}

TEST(every_day_form) {
    static const char *const mixed[] = {"1-7 * +fri", "L * mon", "L * +mon", "1,LW 2 5L", "*/2 * 0L", "25-28 * +1L,2"};
    char text[32];

    for (int n = 0; n <= 30; n++) {
        (void)sprintf(text, "0 12 L-%i * *", n);
        compare_days(text);
        (void)sprintf(text, "0 12 L-%iW * *", n);
        compare_days(text);
        (void)sprintf(text, "0 12 %iW * *", n + 1);
        compare_days(text);
    }
    for (int weekday = 0; weekday <= 7; weekday++) {
        (void)sprintf(text, "0 12 * * %iL", weekday);
        compare_days(text);
    }
    FOREACH_ARRAY(days, mixed, ELEMENTSOF(mixed)) {
        (void)sprintf(text, "0 12 %s", *days);
        compare_days(text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_zone_from_2026_to_2030),
        cmocka_unit_test(every_day_form),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
