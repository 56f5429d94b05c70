#include "analyse/report/db/rows.h"

#include <string.h>

void rows_flush(struct table_writer *w)
{
	if (w->batch.rows)
		w->sink->insert(w->sink, &w->batch);
	w->batch.rows = 0;
}

void rows_add_record(struct table_writer *w, const char *table, const struct cell *first, uint32_t count,
		     const void *record, const struct field *fields)
{
	struct cell cells[32];

	memcpy(cells, first, count * sizeof(*first));
	for (const struct field *field = fields; field->name; field++)
		cells[count++] = field->type == FIELD_NUMBER
					 ? integer_if(field_number(record, field) != ABSENT,
						      field_number(record, field))
					 : text(w, field_text(record, field));
	rows_add(w, table, cells, count);
}
