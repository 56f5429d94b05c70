/* charge.c - turns the readings of a stream into amounts, and adds those to records. */
#include "lib/modes/perf/events.h"

#include "lib/modes/sampling/short_children.h"
#include "lib/process/process.h"
#include "lib/record/axis.h"

#define LONGEST_ROTATION_NS (100 * NS_PER_MS) /* events that share the PMU rotate faster */

struct event_totals events_totals[EVENTS_MAX];

static struct event_totals *totals_of(unsigned index)
{
	return &events_totals[events_specs[index].counter];
}

/* Each step from one reading to the next is scaled by its own times, since the share of the PMU changes. A
 * long stretch without a counter says nothing about the stack that happens to follow it, and is left for
 * events_charge_rest(). */
uint64_t events_take_reading(struct events_recorder *recorder, unsigned index, struct event_reading reading)
{
	struct stream *stream = &recorder->streams[index];
	uint64_t counted = sampling_advance(&stream->counted, reading.value);
	uint64_t running_ns = sampling_advance(&stream->running_ns, reading.running_ns);
	uint64_t missed_ns = sampling_advance(
		&stream->missed_ns,
		reading.enabled_ns > reading.running_ns ? reading.enabled_ns - reading.running_ns : 0);
	bool is_gap = !running_ns || (missed_ns > LONGEST_ROTATION_NS && missed_ns > EVENTS_MAX * running_ns);
	uint64_t estimated = counted + (is_gap ? 0 : event_scale(counted, missed_ns, running_ns));

	if (recorder_is_paused())
		return 0;
	if (is_gap)
		stream->gaps_ns += missed_ns;
	if (stream->ring.was_throttled)
		totals_of(index)->was_throttled = true;
	if (!reading.running_ns && reading.enabled_ns > LONGEST_ROTATION_NS)
		totals_of(index)->was_starved = true;
	totals_of(index)->counted += counted;
	totals_of(index)->estimated += estimated;
	return estimated;
}

/* Estimates what a stream has missed in its gaps, from its mean rate. */
static uint64_t take_gaps(struct stream *stream, struct event_totals *totals)
{
	uint64_t running_ns = stream->running_ns;
	uint64_t amount =
		running_ns ? event_scale(stream->counted, atomic_exchange(&stream->gaps_ns, 0), running_ns)
			   : 0;

	totals->estimated += amount;
	return amount;
}

static void charge(uint32_t record, unsigned index, uint64_t amount, bool is_sample)
{
	if (!amount)
		return;
	totals_of(index)->samples += is_sample;
	if (!record) {
		profiler_lose(&events_profiler, LOSS_NO_MEMORY, 1);
		return;
	}
	struct tally *tally =
		(struct tally *)profiler_record(&events_profiler, record) + events_specs[index].counter;

	tally->count += is_sample;
	tally->amount += amount;
	axis_note(&events_profiler, record, process_age_ns());
}

/* The task clock also counts the mode that it does not sample. Returns the part of `amount` that the samples
 * do not explain. That time may belong to any function, so it goes to [unsampled]. */
static uint64_t part_in_other_mode(const struct event *event, uint64_t amount, uint64_t samples)
{
	uint64_t sampled = samples * event->period;
	bool skips_a_mode = events_is_clock(event) && event->in_user != event->in_kernel;

	return skips_a_mode && amount > sampled + event->period / 2 ? amount - sampled : 0;
}

/* If the ring has overflowed, `amount` also covers the samples that were lost. Their share goes to the record
 * of the last sample that fitted, as they followed it, most often within the same system call. */
void events_charge_sample(struct events_recorder *recorder, unsigned index, uint32_t record, uint64_t amount)
{
	struct stream *stream = &recorder->streams[index];
	uint64_t lost = stream->ring.lost,
		 other = part_in_other_mode(&events_specs[index].event, amount, lost + 1);
	uint64_t earlier = stream->last_record ? (amount - other) / (lost + 1) * lost : 0;

	charge(recorder->unsampled, index, other, false);
	charge(stream->last_record, index, earlier, false);
	charge(record, index, amount - other - earlier, true);
	if (amount && events_specs[index].is_copied)
		totals_of(index)->lost += lost;
	stream->ring.lost = 0;
	stream->last_record = record;
}

/* The kernel reports an overflow only with the next sample, which may never come. So if the ring was left
 * full, the rest goes to the last sample's record, and otherwise to [unsampled]. */
void events_charge_rest(struct events_recorder *recorder)
{
	bool is_own = recorder->sampled.recorder.thread == threads_self;

	for (unsigned i = 0; i < events_stream_count; i++) {
		struct stream *stream = &recorder->streams[i];
		uint64_t amount = events_take_reading(recorder, i, event_ring_reading(&stream->ring, is_own));
		bool was_lost = stream->last_record && event_ring_ended_full(&stream->ring);

		if (was_lost)
			totals_of(i)->lost += amount / events_specs[i].event.period;
		charge(was_lost ? stream->last_record : recorder->unsampled, i, amount, false);
		charge(recorder->unsampled, i, take_gaps(stream, totals_of(i)), false);
	}
}

void events_take_from_children(uint32_t record)
{
	for (unsigned i = 0; record && i < events_chosen.count; i++) {
		uint64_t amount = short_children_take(&events_profiler, i);

		((struct tally *)profiler_record(&events_profiler, record))[i].amount += amount;
		events_totals[i].of_children += amount;
	}
}

void events_give_to_parent(void)
{
	for (unsigned i = 0; i < events_chosen.count; i++)
		short_children_give(&events_profiler, i,
				    atomic_exchange(&events_totals[i].estimated, 0) +
					    atomic_exchange(&events_totals[i].of_children, 0));
}
