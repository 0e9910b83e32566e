/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <libsmartcols.h>
#include <locale.h>

#include "base/alloc.h"
#include "base/text.h"
#include "cli/table.h"
#include "cli/terminal.h"

struct Table {
    struct libscols_table *table;
    struct libscols_line *row;
    size_t n_columns, next;
};

Table *table_new(const Column *columns) {
    Table *table = xcalloc(1, sizeof(Table));

    table->table = must_allocate(scols_new_table());
    /* The library would look at standard output, which is the pager by the time we print. */
    (void)scols_table_set_termforce(table->table,
                                    terminal_columns() > 0 ? SCOLS_TERMFORCE_ALWAYS : SCOLS_TERMFORCE_NEVER);
    (void)scols_table_set_termwidth(table->table, terminal_columns());
    (void)scols_table_enable_colors(table->table, terminal_has_colour());
    if (scols_table_set_column_separator(table->table, "  ") < 0)
        out_of_memory();

    for (const Column *column = columns; column->title; column++, table->n_columns++)
        (void)must_allocate(
            scols_table_new_column(table->table, column->title, 0,
                                   (column->right ? SCOLS_FL_RIGHT : 0) | (column->shrinks ? SCOLS_FL_TRUNC : 0)));
    return table;
}

void table_free(Table *table) {
    if (table)
        scols_unref_table(table->table);
    free(table);
}

void table_add(Table *table, const char *text, const char *colour) {
    if (table->next == 0)
        table->row = must_allocate(scols_table_new_line(table->table, NULL));

    struct libscols_cell *cell = scols_line_get_cell(table->row, table->next);
    if (scols_cell_refer_data(cell, text_printable(text)) < 0 || (colour && scols_cell_set_color(cell, colour) < 0))
        out_of_memory();
    table->next = (table->next + 1) % table->n_columns;
}

void table_print(Table *table) {
    if (!table->row)
        return;

    /* The cells are UTF-8. Unless it may escape them, the library loops for ever on bytes that the locale lacks. */
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0), own = uselocale(utf8);
    (void)scols_table_enable_noencoding(table->table, utf8 != (locale_t)0);
    if (scols_print_table(table->table) < 0 && !ferror(stdout))
        out_of_memory();

    (void)uselocale(own);
    if (utf8)
        freelocale(utf8);
}
