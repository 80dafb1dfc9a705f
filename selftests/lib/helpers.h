/* SPDX-License-Identifier: GPL-2.0 */
/* Shared by the selftests. A helper that cannot do its job ends the test, as a failure. */
#ifndef SELFTESTS_HELPERS_H
#define SELFTESTS_HELPERS_H

#include <err.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <linux/perf_event.h>
#include <pmcdirect.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <time.h>

#include "lib/harness.h"
#include "modules/helper/commands.h"

#if defined(__aarch64__) || defined(__arm__)
#include "lib/arm.h"
#elif defined(__riscv)
#include "lib/riscv.h"
#elif defined(__x86_64__)
#include "lib/x86.h"
#endif

#define NOBODY	65534

#define MUST(call) do {								\
	if ((call) < 0)								\
		err(KSFT_FAIL, "%s:%d: %s", __FILE__, __LINE__, #call);		\
} while (0)

/* Each causes one minor fault. */
static inline void touch_new_pages(unsigned int count)
{
	size_t size = (count + 1UL) * getpagesize();
	volatile char *pages = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	MUST(pages == MAP_FAILED ? -1 : 0);
	madvise((void *)pages, size, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < count; i++)
		pages[i * getpagesize()];
	munmap((void *)pages, size);
}

#if THROUGH_PERF
#include "lib/work_through_perf.h"
#else
#define TICKS	"cycles"
#endif

#define EXPECT_ERROR_SAYS(words)						\
	EXPECT_NE(NULL, strstr(pmcd_error(), words))				\
		TH_LOG("no \"%s\" in: %s", words, pmcd_error())

#define EXPECT_ERRNO(code, call)	EXPECT_EQ(code, (call) < 0 ? errno : 0)

#define OPTIONS(...) (&(struct pmcd_options){ .size = sizeof(struct pmcd_options), __VA_ARGS__ })
#define PROCESS(...) OPTIONS(.scope = PMCD_SCOPE_PROCESS, __VA_ARGS__)

static inline struct pmcd *open_set(const char *events, const struct pmcd_options *options)
{
	struct pmcd *set;

	if (pmcd_open(&set, events, options))
		errx(KSFT_FAIL, "pmcd_open(%s): %s", events, pmcd_error());
	return set;
}

static inline int try_open(const char *events, const struct pmcd_options *options)
{
	struct pmcd *set;
	int result = pmcd_open(&set, events, options);

	pmcd_close(set);
	return result;
}

/* The page that the set's inline reads go by. */
static inline const volatile struct pmcd_page *page_of(const struct pmcd *set)
{
	return pmcd__head_of(set)->any.page;
}

static inline bool kernel_is_before(const char *release)
{
	struct utsname kernel;

	MUST(uname(&kernel));
	return strverscmp(kernel.release, release) < 0;
}

/* Before Linux 5.13, perf counts the threads of a process only together with its children. */
static inline bool perf_needs_children(void)
{
	return try_open("page-faults", PROCESS()) == -EOPNOTSUPP;
}

/* The flags of a process's set, in a case whose children do no work. */
static inline unsigned int process_flags(void)
{
	return THROUGH_PERF && perf_needs_children() ? PMCD_CHILDREN : 0;
}

/* The first event's total. */
static inline uint64_t total(struct pmcd *set)
{
	uint64_t counts[PMCD_MAX_EVENTS];

	if (pmcd_read(set, counts))
		errx(KSFT_FAIL, "pmcd_read: %s", pmcd_error());
	return counts[0];
}

struct sample {
	unsigned int flags;
	uint64_t counts[PMCD_MAX_EVENTS];
};

#define MEASURE(set, ...) ({							\
	struct pmcd_snapshot before_, after_;					\
	struct sample sample_;							\
										\
	pmcd_start(set, &before_);						\
	__VA_ARGS__;								\
	pmcd_stop(set, &after_);						\
	sample_.flags = pmcd_delta(set, &before_, &after_, sample_.counts);	\
	sample_;								\
})

/* What is measured is what runs between the two calls, the same for every @turns. */
static __attribute__((noipa, unused)) struct sample measure_loop(struct pmcd *set, uint64_t turns)
{
	return MEASURE(set, spin(turns));
}

static __attribute__((noinline, unused)) uint64_t cost_of_read(struct pmcd *set)
{
	uint64_t first, second;

	if (pmcd_read(set, &first) || pmcd_read(set, &second))
		errx(KSFT_FAIL, "%s", pmcd_error());
	return second - first;
}

/* Far from any amount of work that a test does. */
#define NOT_WHOLE_UNITS	1000000000

/*
 * The units of work() in a count. The count may have @most_stray further events, from the
 * test's own code.
 */
static inline uint64_t work_within(uint64_t count, uint64_t most_stray)
{
	if ((count + MOST_MISSING) % WORK_UNIT <= most_stray + MOST_MISSING)
		return (count + MOST_MISSING) / WORK_UNIT;
	warnx("%ju events are no whole number of units of %d", (uintmax_t)count, WORK_UNIT);
	return NOT_WHOLE_UNITS;
}

static inline uint64_t work_in(uint64_t count)
{
	return work_within(count, MOST_STRAY);
}

/* For a count that also spans the start of a program, many rounds, or the like. */
static inline uint64_t work_in_long_run(uint64_t count)
{
	return work_within(count, WORK_UNIT / 8);
}

/* For a count of whole CPUs or of many programs, which has code that the test does not know. */
static inline uint64_t work_among_others(uint64_t count)
{
	return work_within(count, WORK_UNIT / 2);
}

/* The work in a sample's first count, or -1 if the sample is invalid. */
static inline int64_t work_of(struct sample sample)
{
	return sample.flags & PMCD_INVALID ? -1 : (int64_t)work_in(sample.counts[0]);
}

static inline void move_to(int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	MUST(sched_setaffinity(0, sizeof(cpus), &cpus));
}

static inline void run_anywhere(void)
{
	cpu_set_t cpus;

	memset(&cpus, 0xff, sizeof(cpus));
	MUST(sched_setaffinity(0, sizeof(cpus), &cpus));
}

static inline void write_file(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);

	if (fd < 0 || write(fd, text, strlen(text)) < 0)
		err(KSFT_FAIL, "writing %s to %s", text, path);
	close(fd);
}

static inline int64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

static inline long switches(void)
{
	struct rusage usage;

	MUST(getrusage(RUSAGE_THREAD, &usage));
	return usage.ru_nvcsw + usage.ru_nivcsw;
}

/* A short sleep can be over before the thread has left the CPU. */
static inline void be_switched_out(void)
{
	struct rusage before, after;

	MUST(getrusage(RUSAGE_THREAD, &before));
	do {
		usleep(1000);
		MUST(getrusage(RUSAGE_THREAD, &after));
	} while (after.ru_nvcsw == before.ru_nvcsw);
}

/*
 * Keeps the CPU without sleeping, in the kernel, where it is no WORK. The loop itself is WORK on
 * x86, so its requests grow until one lasts a millisecond, however fast the CPU is. The C library's
 * getrandom() may do everything in user mode, through the vDSO.
 */
static inline void busy_ms(int duration)
{
	static __thread size_t size = 1 << 16;
	static char sink[1 << 22];
	int64_t now = now_ms(), end = now + duration;

	while (now <= end) {
		int64_t before = now;

		MUST(syscall(SYS_getrandom, sink, size, GRND_INSECURE));
		now = now_ms();
		if (now == before && size < sizeof(sink))
			size *= 2;
	}
}

#define PARAMETERS	"/sys/module/pmcdirect/parameters/"
#define CPU1		"/sys/devices/system/cpu/cpu1/online"
#define WAKE_ALARM	"/sys/class/rtc/rtc0/wakealarm"
#define WATCHDOG	"/proc/sys/kernel/nmi_watchdog"
#define PARANOID	"/proc/sys/kernel/perf_event_paranoid"

/* The first character of a file, or 0 if there is none. */
static inline char peek(const char *path)
{
	int fd = open(path, O_RDONLY);
	char first = 0;

	if (fd >= 0) {
		MUST(read(fd, &first, 1));
		close(fd);
	}
	return first;
}

/* Before a command whose work is counted on whole CPUs. On Arm it needs a set of its own. */
#if defined(__arm__) || defined(__aarch64__)
#define LET_WORK	"pmcdirect stat -o /dev/null -e " WORK " "
#else
#define LET_WORK	""
#endif

#ifndef __GLIBC__
#define closefrom(lowest)	syscall(SYS_close_range, lowest, ~0U, 0)
#endif

static pid_t watchdog_keeper __attribute__((unused));

static inline void restore_watchdog(void)
{
	if (getpid() == watchdog_keeper)
		write_file(WATCHDOG, "1");
}

/* For a program with exclusive sets, in place of test_harness_run(). */
static inline int run_without_watchdog(int argc, char **argv)
{
	skip_unless_possible();
	if (!THROUGH_PERF && peek(WATCHDOG) == '1') {
		write_file(WATCHDOG, "0");
		watchdog_keeper = getpid();
		atexit(restore_watchdog);
	}
	return test_harness_run(argc, argv);
}

/* A machine sleeps for ever if the alarm rings first, and a debug kernel is slow to fall asleep. */
static inline void suspend(void)
{
	write_file(WAKE_ALARM, access("/proc/lockdep", F_OK) ? "+3" : "+15");
	write_file("/sys/power/state", "mem");
}

static inline void become_nobody(gid_t group)
{
	MUST(setgroups(1, &group));
	MUST(setgid(NOBODY));
	MUST(setuid(NOBODY));
}

static inline gid_t device_group(void)
{
	struct stat device;

	if (THROUGH_PERF)
		return NOBODY;
	MUST(stat(PMCD_DEVICE, &device));
	return device.st_gid;
}

static inline void become_member(void)
{
	become_nobody(device_group());
}

/* For a while, as root. */
static inline void drop_capabilities(bool dropped)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[2];

	MUST(syscall(SYS_capget, &header, sets));
	for (int i = 0; i < 2; i++)
		sets[i].effective = dropped ? 0 : sets[i].permitted;
	MUST(syscall(SYS_capset, &header, sets));
}

/* From the environment, where a long run has more. */
static inline long setting(const char *name, long otherwise)
{
	return getenv(name) ? atol(getenv(name)) : otherwise;
}

static inline pthread_t start_thread(void *(*function)(void *), void *argument)
{
	pthread_t thread;

	errno = pthread_create(&thread, NULL, function, argument);
	MUST(-errno);
	return thread;
}

static inline long join(pthread_t thread)
{
	void *result;

	errno = pthread_join(thread, &result);
	MUST(-errno);
	return (long)result;
}

/* From now on, no ordinary task preempts the calling thread. */
static inline void take_real_time_priority(void)
{
	/* musl has no sched_setscheduler(). */
	MUST(syscall(SYS_sched_setscheduler, 0, SCHED_FIFO,
		     &(struct sched_param){ .sched_priority = 1 }));
}

/* Returns the exit status, or minus the fatal signal. */
static inline int wait_for(pid_t pid)
{
	int status;

	MUST(waitpid(pid, &status, 0));
	return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

/* Runs the statements in a child, which exits with 0 if they let it. */
#define SPAWN(...) ({								\
	pid_t pid_ = fork();							\
										\
	MUST(pid_);								\
	if (!pid_) {								\
		__VA_ARGS__;							\
		_exit(0);							\
	}									\
	pid_;									\
})

#define IN_CHILD(...)	wait_for(SPAWN(__VA_ARGS__))

/* A process that keeps a set open until it is killed. */
static inline pid_t spawn_holder(const char *events, const struct pmcd_options *options)
{
	pid_t pid = SPAWN(open_set(events, options); raise(SIGSTOP));
	int status;

	MUST(waitpid(pid, &status, WUNTRACED));
	if (!WIFSTOPPED(status))
		errx(KSFT_FAIL, "the holder of %s died", events);
	return pid;
}

static inline void kill_holder(pid_t pid)
{
	MUST(kill(pid, SIGKILL));
	wait_for(pid);
}

static inline int open_device(void)
{
	int fd = open(PMCD_DEVICE, O_RDONLY | O_CLOEXEC);

	MUST(fd);
	return fd;
}

static inline struct pmcd_info describe(int cpu)
{
	struct pmcd_info info = { .size = sizeof(info), .cpu = cpu };
	int fd = open_device();

	MUST(ioctl(fd, PMCD_IOC_INFO, &info));
	close(fd);
	return info;
}

/* The first of that kind on CPU 0, or one with no slots. */
static inline struct pmcd_holder holder_of(enum pmcd_holder_kind kind)
{
	struct pmcd_holder holders[8] = { };

	MUST(pmcd_get_holders(0, holders, ARRAY_SIZE(holders)));
	for (size_t i = 0; i < ARRAY_SIZE(holders); i++)
		if (holders[i].kind == kind)
			return holders[i];
	return (struct pmcd_holder){ };
}

/* @count events that each need a general counter of their own. */
static inline const char *spare_events(unsigned int first, unsigned int count)
{
	static char list[PMCD_MAX_EVENTS * 24];
	char *end = list;

	while (count--)
		end += sprintf(end, SPARE_EVENT_FORMAT ",", SPARE_EVENT_FIRST + first++);
	return list;
}

static inline int ask_test_module(unsigned long command, unsigned long argument)
{
	int fd = open(TEST_DEVICE, O_RDONLY), result;

	MUST(fd);
	MUST(result = ioctl(fd, command, argument));
	close(fd);
	return result;
}

/* Where perf lets no program read a counter, all there is to test of a window is its refusal. */
static inline bool refuses_windows(struct __test_metadata *_metadata, struct pmcd *set)
{
	struct pmcd_window window;

	if (!THROUGH_PERF || !(pmcd_properties(set) & PMCD_READS_BY_SYSCALL))
		return false;
	EXPECT_EQ(-EOPNOTSUPP, pmcd_enter(set, &window));
	EXPECT_ERROR_SAYS("use pmcd_start()");
	return true;
}

/* Through perf, sets do not share counters, and QEMU's RISC-V counts an event on only one. */
#if THROUGH_PERF && defined(__riscv)
#define TWO_SETS_COUNT_WORK	false
#define BESIDE_WORK		"dTLB-load-misses"
#else
#define TWO_SETS_COUNT_WORK	true
#define BESIDE_WORK		WORK
#endif

#if THROUGH_PERF
#include "lib/through_perf.h"
#else
#define let_competitor_run(runs)	((void)(runs))
#endif

#endif
