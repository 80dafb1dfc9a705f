/* SPDX-License-Identifier: GPL-2.0 */
/* Asks selftests/modules/client/ to use the kernel API. */
#ifndef SELFTESTS_CLIENT_H
#define SELFTESTS_CLIENT_H

#include "modules/client/requests.h"
#include "lib/open.h"

#define MODULES		"/usr/local/bin/"
#define CPU(n)		(1U << (n))

/* As in <linux/pmcdirect.h>. */
#define USER_FRAMES	1
#define MHZ		2

static struct client_request answer;

static inline int new_client(void)
{
	int fd = open(CLIENT_DEVICE, O_RDONLY | O_CLOEXEC);

	MUST(fd);
	return fd;
}

static inline int send_request(int fd, enum client_command command, struct client_request request)
{
	answer = request;
	return ioctl(fd, command, &answer) ? -errno : 0;
}

/* Returns 0 or a negative errno, and leaves the rest in answer. */
#define TRY(fd, command, ...) \
	send_request(fd, CLIENT_##command, (struct client_request){ __VA_ARGS__ })

#define ASK(fd, command, ...) ({						\
	int result_ = TRY(fd, command, __VA_ARGS__);				\
										\
	if (result_)								\
		errx(KSFT_FAIL, "line %d: %d, %s", __LINE__, result_, answer.reason); \
	&answer;								\
})

#define EXPECT_REASON(words)							\
	EXPECT_NE(NULL, strstr(answer.reason, words))				\
		TH_LOG("no \"%s\" in: %s", words, answer.reason)

#define NEW_CLIENT(command, ...) ({						\
	int fd_ = new_client();							\
										\
	ASK(fd_, command, __VA_ARGS__);						\
	fd_;									\
})

/* Between the two snapshots of the file's set. */
#define KERNEL_MEASURE(fd, ...) ({ ASK(fd, BEGIN); __VA_ARGS__; ASK(fd, END); })

/* Keeps @cpu busy until it has given some samples, however slow the emulator, or time is up. */
static inline bool is_sampled(int fd, int cpu)
{
	int64_t end = now_ms() + 10000;
	unsigned int samples = 0;

	move_to(cpu);
	ASK(fd, SEEN);
	while (samples <= 5 && now_ms() < end) {
		busy_ms(10);
		samples += ASK(fd, SEEN)->seen.samples[cpu];
	}
	return samples > 5;
}

#define EXPECT_SAMPLED(fd, cpu)	EXPECT_TRUE(is_sampled(fd, cpu))

static inline void unload_client(int status __attribute__((unused)), void *main_pid)
{
	if (getpid() == (long)main_pid && shell("rmmod pmcdirect_client"))
		_exit(KSFT_FAIL);
}

/* Until the program ends. */
static inline void load_client(int flags)
{
	skip_unless_possible();
	MUST(syscall(SYS_finit_module, open(MODULES "pmcdirect_client.ko", O_RDONLY), "", flags));
	on_exit(unload_client, (void *)(long)getpid());
}

#endif
