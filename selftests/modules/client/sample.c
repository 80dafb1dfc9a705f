// SPDX-License-Identifier: GPL-2.0
/* Samples for the selftests, and has a known chain of calls to be sampled. */
#include <linux/delay.h>

#include "client.h"

static bool is_well_formed(const struct pmcd_sample *sample)
{
	if (sample->cpu != smp_processor_id() || sample->task != current ||
	    !(in_nmi() || hardirq_count()) || sample->nr_kernel_frames > PMCD_MAX_FRAMES ||
	    !!sample->nr_user_frames != !!(sample->flags & PMCD_SAMPLE_USER_FRAMES) ||
	    !!sample->mhz != !!(sample->flags & PMCD_SAMPLE_MHZ))
		return false;
	if (!sample->user_mode)
		return sample->nr_kernel_frames && sample->kernel_frames[0] == sample->ip;
	return !sample->nr_kernel_frames &&
	       (!sample->nr_user_frames || sample->user_frames[0] == sample->ip);
}

static void read_set(struct client *client, unsigned int cpu)
{
	u64 counts[PMCD_MAX_KERNEL_EVENTS];
	struct pmcd_snapshot now;

	pmcd_stop(client->set, &now);
	client->seen.sound_deltas +=
		!(pmcd_delta(client->set, &client->sampled[cpu], &now, counts) & PMCD_INVALID);
	client->sampled[cpu] = now;
}

/* Only samples[] is right while several CPUs are busy. */
static void on_sample(const struct pmcd_sample *sample, void *context)
{
	struct client *client = context;
	struct client_seen *seen = &client->seen;
	unsigned int i;

	atomic_inc(&client->running);
	seen->samples[sample->cpu]++;
	seen->malformed += !is_well_formed(sample);
	seen->in_nmi += !!in_nmi();
	seen->in_user_mode += sample->user_mode;
	seen->with_mhz += !!sample->mhz;
	seen->mhz = sample->mhz ?: seen->mhz;
	seen->pid = sample->task->pid;
	seen->time_ns = sample->time_ns;
	seen->nr_user_frames = max(seen->nr_user_frames, sample->nr_user_frames);
	for (i = 0; i < min_t(size_t, sample->nr_user_frames, ARRAY_SIZE(*seen->user_frames)); i++)
		seen->user_frames[sample->user_mode][i] = sample->user_frames[i];

	if (client->set)
		read_set(client, sample->cpu);
	client_measure_if_asked(client);
	mdelay(client->delay_ms);
	atomic_dec(&client->running);
}

/* The barriers keep calls from becoming jumps, and this one gives its callers a frame. */
static noinline void rest(void)
{
	barrier();
}

static noinline void heavy(unsigned long turns)
{
	spin(3 * turns);
	rest();
	barrier();
}

static noinline void light(unsigned long turns)
{
	spin(turns);
	rest();
	barrier();
}

static noinline void middle(unsigned long turns)
{
	heavy(turns);
	light(turns);
	barrier();
}

static noinline void outer(unsigned long turns)
{
	middle(turns);
	barrier();
}

int client_sample(struct client *client, unsigned int command)
{
	struct client_request *request = &client->request;
	struct pmcd_sampler_options options = {
		.callback	= command == CLIENT_START ? on_sample : client_count_sample,
		.context	= client,
		.cpus		= request->cpus ? &client->cpus : NULL,
		.hz		= request->hz,
		.flags		= request->flags,
	};
	struct pmcd_sampler_stats stats = { };

	if (command == CLIENT_CHAIN) {
		outer(request->turns);
		return 0;
	}
	if (command != CLIENT_SEEN) {
		client_stop(client);
		client->delay_ms = request->delay_ms;
	}
	if (command == CLIENT_START_RIVAL)
		return client_start_rival(client);
	if (command == CLIENT_START || command == CLIENT_START_PLAIN)
		return pmcd_sampler_start(&client->sampler, &options, &client->why);

	if (client->sampler)
		stats = pmcd_sampler_stats(client->sampler);
	request->seen = client->seen;
	request->seen.running = atomic_read(&client->running);
	request->seen.delivered = stats.delivered;
	request->seen.lost = stats.lost;
	request->seen.missed_cpus = stats.missed_cpus;
	memset(&client->seen, 0, sizeof(client->seen));
	return 0;
}
