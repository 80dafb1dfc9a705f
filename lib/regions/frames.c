// SPDX-License-Identifier: MIT
/*
 * Calls that do not nest simply, and calls that get no sample.
 *
 * A begin of the current region is a recursion, or else shows that an end is missing. Only the
 * outer call's end tells which, so the inner calls are added up as pending until then.
 *
 * A call that is still open when the one round it ends overlaps with that, or else lacks its end.
 * It is loose, and counts as lacking its end unless that comes after all.
 */
#include "lib/regions/regions.h"

#define MOST_FRAMES	1024

/* When there are too many, the older half go. Their calls get no samples of their own. */
static struct pmcd_frame *add_frame(struct pmcd_frames *frames)
{
	if (frames->count == MOST_FRAMES) {
		frames->count /= 2;
		memcpy(frames->all, frames->all + frames->count,
		       frames->count * sizeof(*frames->all));
	}
	return pmcd_append(frames->all, frames->count);
}

/* Returns the innermost frame of the current region, and notes it there for the quick ways. */
static struct pmcd_frame *find_frame(struct pmcd_region_thread *thread)
{
	struct pmcd_frames *frames = &thread->nested;
	struct pmcd_region *region = thread->current;
	struct pmcd_frame *frame =
		frames->count && frames->all[frames->count - 1].region == region ?
		&frames->all[frames->count - 1] : NULL;

	region->frame_level = frame ? frame->level : 0;
	region->frame_stack = frame ? frame->stack : 0;
	return frame;
}

/*
 * A call from deeper in the stack than one that has a frame is taken for a true recursion, and
 * needs none. @now is NULL if the thread has no counts.
 */
void pmcd_begin_nested(struct pmcd_region_thread *thread, const uint64_t *now, uintptr_t stack)
{
	struct pmcd_region *region = thread->current;
	struct pmcd_frame *frame = NULL;

	if (now && stack >= region->frame_stack)
		frame = add_frame(&thread->nested);
	/* The level stops short of the flags, where so many ends lack that it hardly matters. */
	region->state += (region->state & REGION_LEVEL) < REGION_LEVEL / 2;
	region->state |= REGION_HAS_NESTED;
	if (frame) {
		*frame = (struct pmcd_frame){ region, NULL, region->state & REGION_LEVEL, stack,
					      region->nested - region->nested_done };
		for_each_term(i)
			frame->starts[i] = now[i] - region->terms[i].pending;
		find_frame(thread);
	}
	region->nested++;
}

/* Its sample takes the place of those of the calls inside it. */
void pmcd_end_nested(struct pmcd_region_thread *thread, const uint64_t *now)
{
	struct pmcd_frame *frame = find_frame(thread);
	struct pmcd_region *region = thread->current;

	if (now && frame && frame->level == (region->state & REGION_LEVEL)) {
		for_each_term(i)
			region->terms[i].pending = now[i] - frame->starts[i];
		region->nested_done = region->nested - frame->uncovered;
		thread->nested.count--;
		find_frame(thread);
	}
	region->state--;
}

/* Forgets all that is particular to the current call, and keeps its nested calls as counted. */
void pmcd_close_call(struct pmcd_region_thread *thread)
{
	struct pmcd_region *region = thread->current;

	while (find_frame(thread))
		thread->nested.count--;
	for_each_in(frame, thread->loose.all,
		    region->state & REGION_HAS_LOOSE ? thread->loose.count : 0) {
		if (frame->home != region)
			continue;
		frame->home = region->parent;
		region->parent->state |= REGION_HAS_LOOSE;
	}
	for_each_term(i)
		region->terms[i].pending = 0;
	region->tally.recursions += region->nested;
	region->nested = 0;
	region->nested_done = 0;
	region->state = 0;
}

/* Counts the open call of @region, or of a copy, as invalid. Its finished nested calls remain. */
void pmcd_give_up_call(struct pmcd_region *region, bool has_end)
{
	bool is_ours = !(region->state & REGION_INHERITED);

	region->tally.invalid += is_ours + region->nested - region->nested_done;
	region->tally.unended += is_ours ? !has_end + (region->state & REGION_LEVEL) : 0;
	region->tally.recursions += region->nested_done;
	region->nested = 0;
	for_each_term(i)
		region->terms[i].sum += region->terms[i].pending;
}

/* Leaves the current region without a sample. */
void pmcd_abandon(struct pmcd_region_thread *thread, bool has_end)
{
	pmcd_machine_end(thread->current, false);
	pmcd_give_up_call(thread->current, has_end);
	pmcd_close_call(thread);
	thread->current = thread->current->parent;
}

/* Leaves the current region, because one round it ends. */
void pmcd_loosen(struct pmcd_region_thread *thread)
{
	struct pmcd_region *region = thread->current;
	bool may_end = !(region->state & ~(REGION_HAS_LOOSE | REGION_WATCHED | REGION_IN_GATES)) &&
		       !region->is_spanning && !region->catches_all;
	struct pmcd_frame *frame = may_end ? add_frame(&thread->loose) : NULL;

	if (frame) {
		*frame = (struct pmcd_frame){ region, region };
		for_each_term(i)
			frame->starts[i] = region->terms[i].start + region->terms[i].sum;
		region->state |= REGION_HAS_LOOSE;
	}
	pmcd_abandon(thread, false);
}

/* Returns whether a loose call has that name. It then no longer counts where it began. */
bool pmcd_take_loose(struct pmcd_region_thread *thread, const char *name, struct pmcd_frame *frame)
{
	struct pmcd_frames *loose = &thread->loose;

	for (size_t i = loose->count; name && i--;) {
		if (strcmp(loose->all[i].region->name, name))
			continue;
		*frame = loose->all[i];
		memmove(loose->all + i, loose->all + i + 1, (--loose->count - i) * sizeof(*frame));
		/* A reset may have come in between. */
		frame->region->tally.invalid -= !!frame->region->tally.invalid;
		frame->region->tally.unended -= !!frame->region->tally.unended;
		return true;
	}
	return false;
}
