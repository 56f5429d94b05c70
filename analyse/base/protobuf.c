#include "analyse/base/protobuf.h"

#include <string.h>

#include "analyse/base/varint.h"

enum wire_type { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_BYTES = 2, WIRE_FIXED32 = 5 };

void message_add_varint(struct message *message, uint64_t number)
{
	size_t start = message->count;

	array_extend(message, start + VARINT_MAX_BYTES);
	message->count = (uint32_t)(varint_put(message->items + start, number) - message->items);
}

void message_add_number(struct message *message, unsigned field, uint64_t number)
{
	if (!number)
		return;
	message_add_varint(message, field << 3 | WIRE_VARINT);
	message_add_varint(message, number);
}

void message_add_bytes(struct message *message, unsigned field, const void *bytes, size_t size)
{
	message_add_varint(message, field << 3 | WIRE_BYTES);
	message_add_varint(message, size);
	array_extend(message, message->count + size);
	if (size)
		memcpy(message->items + message->count - size, bytes, size);
}

void message_add_part(struct message *message, unsigned field, struct message *part)
{
	message_add_bytes(message, field, part->items, part->count);
	part->count = 0;
}

int wire_next_varint(struct wire *wire, uint64_t *number)
{
	*number = 0;
	if (wire->at == wire->end)
		return 0;
	return varint_take(&wire->at, wire->end, number) ? 1 : -1;
}

int wire_next_field(struct wire *wire, struct wire_field *field)
{
	uint64_t tag, size;
	int rc = wire_next_varint(wire, &tag);

	if (rc <= 0)
		return rc;
	*field = (struct wire_field){ .id = tag >> 3,
				      .has_bytes = (tag & 7) != WIRE_VARINT,
				      .bytes.at = wire->at };
	if (!field->has_bytes) {
		rc = wire_next_varint(wire, &field->number);
		field->bytes.end = wire->at;
		return rc > 0 && field->id ? 1 : -1;
	}
	if ((tag & 7) == WIRE_FIXED32 || (tag & 7) == WIRE_FIXED64)
		size = (tag & 7) == WIRE_FIXED32 ? 4 : 8;
	else if ((tag & 7) != WIRE_BYTES || wire_next_varint(wire, &size) <= 0)
		return -1;
	if (!field->id || size > (size_t)(wire->end - wire->at))
		return -1;
	field->bytes = (struct wire){ wire->at, wire->at + size };
	wire->at += size;
	return 1;
}

int wire_numbers(struct wire wire, uint64_t *numbers, size_t count)
{
	struct wire_field field;
	int rc;

	memset(numbers, 0, count * sizeof(*numbers));
	while ((rc = wire_next_field(&wire, &field)) > 0)
		if (field.id < count)
			numbers[field.id] = field.number;
	return rc;
}
