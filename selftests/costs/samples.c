// SPDX-License-Identifier: GPL-2.0
/* What a sample takes from kernel code that is busy in a known chain of calls. */
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "../modules/client/requests.h"
#include "costs.h"

#define SAMPLES_HZ	10000
#define TURNS		2000000

static struct client_request ask(int fd, enum client_command command, struct client_request request)
{
	if (ioctl(fd, command, &request))
		err(1, "the sampler: %s", request.reason);
	return request;
}

struct runs {
	int fd;
	long count;
};

DEFINE_REPEATER(run_chain, struct runs *, subject->count++;
		ask(subject->fd, CLIENT_CHAIN, (struct client_request){ .turns = TURNS }))

static void print_sample(const char *what, int fd, enum client_command start, struct cost plain)
{
	struct runs runs = { fd };
	struct client_seen seen;
	struct cost sampled;

	ask(fd, start, (struct client_request){ .cpus = 1, .hz = SAMPLES_HZ });
	ask(fd, CLIENT_SEEN, (struct client_request){ });
	sampled = measure(run_chain, &runs, 1);
	seen = ask(fd, CLIENT_SEEN, (struct client_request){ }).seen;
	ask(fd, CLIENT_STOP, (struct client_request){ });
	if (!seen.samples[0] || seen.malformed)
		errx(1, "%s: %u samples, %u without the chain", what, seen.samples[0],
		     seen.malformed);
	print_cost(what, difference(sampled, plain, (double)seen.samples[0] / runs.count));
}

void compare_samples(void)
{
	struct runs runs = { open(CLIENT_DEVICE, O_RDONLY) };
	struct cost plain;

	if (runs.fd < 0) {
		print_absent("a sample with a call chain", "needs selftests/client loaded");
		return;
	}
	plain = measure(run_chain, &runs, 1);
	print_sample("a sample with a call chain: pmcdirect", runs.fd, CLIENT_START_PLAIN, plain);
	print_sample("a sample with a call chain: perf", runs.fd, CLIENT_START_RIVAL, plain);
	close(runs.fd);
}
