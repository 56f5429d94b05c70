/* event-ring - plays the kernel's part of a ring, for what only a PMU would bring about. */
#include "lib/modes/sampling/event_ring.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) \
	((condition) ? (void)0 : (fprintf(stderr, "line %d: not true: %s\n", __LINE__, #condition), exit(1)))

enum { WORDS = 32, WORD = sizeof(uint64_t) };

static struct {
	struct perf_event_mmap_page page;
	uint64_t data[WORDS];
} mapping;

static struct event_ring new_ring(void)
{
	mapping.page = (struct perf_event_mmap_page){ .data_offset = sizeof(mapping.page),
						      .data_size = sizeof(mapping.data) };
	return (struct event_ring){ .page = &mapping.page, .sample_type = PERF_SAMPLE_READ };
}

static void put(uint32_t type, const uint64_t *words, size_t count)
{
	struct perf_event_header header = { type, PERF_RECORD_MISC_KERNEL, (uint16_t)((count + 1) * WORD) };
	size_t at = mapping.page.data_head / WORD;

	memcpy(&mapping.data[at % WORDS], &header, WORD);
	for (size_t i = 0; i < count; i++)
		mapping.data[(at + 1 + i) % WORDS] = words[i];
	mapping.page.data_head += header.size;
}

static void put_sample(uint64_t value)
{
	put(PERF_RECORD_SAMPLE, (uint64_t[]){ value, 3 * value, 2 * value }, 3);
}

static bool takes(struct event_ring *ring, uint64_t value)
{
	uint64_t buffer[8];
	struct event_sample sample;

	return event_ring_next(ring, buffer, sizeof(buffer), &sample) && sample.in_kernel &&
	       sample.reading.value == value && sample.reading.enabled_ns == 3 * value &&
	       sample.reading.running_ns == 2 * value;
}

static void records(void)
{
	struct event_ring ring = new_ring();

	for (uint64_t i = 1; i <= 100; i++) { /* seven words, so that records wrap at every place */
		put(PERF_RECORD_LOST, (uint64_t[]){ 99, 2 }, 2);
		put_sample(i);
		CHECK(takes(&ring, i) && ring.lost == 2 * i && !event_ring_ended_full(&ring));
	}
	CHECK(!takes(&ring, 0) && !ring.was_throttled);
	put(PERF_RECORD_THROTTLE, (uint64_t[]){ 1, 2, 3 }, 3);
	put_sample(5);
	CHECK(takes(&ring, 5) && ring.was_throttled && ring.lost == 200);
}

/* The kernel keeps one byte free, so the eighth sample would not fit. */
static void overflow(void)
{
	struct event_ring ring = new_ring();

	for (uint64_t i = 1; i <= 7; i++)
		put_sample(i);
	for (uint64_t i = 1; i <= 7; i++)
		CHECK(takes(&ring, i));
	CHECK(event_ring_ended_full(&ring));
	put_sample(8);
	CHECK(takes(&ring, 8) && !event_ring_ended_full(&ring));
}

static void readings(void)
{
	struct event_ring ring = new_ring();

	mapping.page.offset = 70;
	mapping.page.time_enabled = 30;
	mapping.page.time_running = 10;

	struct event_reading reading = event_ring_reading(&ring, true);

	CHECK(reading.value == 70 &&
	      event_scale(reading.value, reading.enabled_ns, reading.running_ns) == 210);
	mapping.page.lock = 1;
	CHECK(event_ring_reading(&ring, false).value == 0);
	mapping.page.lock = 2;
	mapping.page.index = 3; /* the offset then means nothing without the register */
	CHECK(event_ring_reading(&ring, false).value == 0 && event_ring_reading(&ring, true).value == 0);
}

/* An event has the counter for one turn of 4 ms in `turns`, and happens three times a nanosecond. */
static void shared_counter(uint64_t turns, uint64_t first)
{
	enum { STEP_NS = 1000000, STEPS = 2000, PERIOD = 10000019 };
	struct event_reading reading = { 0 }, last = { 0 };
	uint64_t total = 0, truth = 3 * (uint64_t)STEP_NS * STEPS;

	for (uint64_t step = 0; step < STEPS; step++) {
		reading.enabled_ns += STEP_NS;
		reading.running_ns += step / 4 % turns == first ? STEP_NS : 0;
		reading.value = 3 * reading.running_ns;
		if (reading.value / PERIOD > last.value / PERIOD) {
			total += event_scale(reading.value - last.value, reading.enabled_ns - last.enabled_ns,
					     reading.running_ns - last.running_ns);
			last = reading;
		}
	}
	CHECK(total > truth / 100 * 95 && total < truth / 100 * 105);
}

int main(void)
{
	const uint64_t day_ns = 86400 * UINT64_C(1000000000);

	records();
	overflow();
	readings();
	CHECK(event_scale(7, 5, 5) == 7 && event_scale(10000019, 4 * day_ns, day_ns) == 40000076);
	for (uint64_t turns = 1; turns <= 4; turns++)
		for (uint64_t first = 0; first < turns; first++)
			shared_counter(turns, first);
	return 0;
}
