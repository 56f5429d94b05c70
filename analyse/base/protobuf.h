/* protobuf.h - the wire format of protocol buffers, as far as profile.proto uses it. */
#ifndef ANALYSE_BASE_PROTOBUF_H
#define ANALYSE_BASE_PROTOBUF_H

#include <stdbool.h>

#include "analyse/base/array.h"

/* A message being written. It starts as all zeroes, and array_free() frees it. */
struct message {
	unsigned char *items;
	uint32_t count, capacity;
};

/* Adds a number without a field's tag, as an item of a packed list. */
void message_add_varint(struct message *message, uint64_t number);

/* A number of 0 is left out, as proto3 does. */
void message_add_number(struct message *message, unsigned field, uint64_t number);
void message_add_bytes(struct message *message, unsigned field, const void *bytes, size_t size);

/* Adds `part`, which is a message or a packed list, as a field, and then empties `part`. */
void message_add_part(struct message *message, unsigned field, struct message *part);

/* What is left of a message being read. */
struct wire {
	const unsigned char *at, *end;
};

struct wire_field {
	uint64_t id, number;
	bool has_bytes;    /* the field holds bytes, and not a number */
	struct wire bytes; /* for a number, its own encoding: a packed list of one */
};

/* These return 1, 0 at the end, or -1 if the bytes are malformed or cut short. */
int wire_next_varint(struct wire *wire, uint64_t *number);
int wire_next_field(struct wire *wire, struct wire_field *field);

/* Stores the numbers of fields 1 to count - 1, with 0 for those that are missing. Returns 0 or -1. */
int wire_numbers(struct wire wire, uint64_t *numbers, size_t count);

#endif
