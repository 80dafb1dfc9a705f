// SPDX-License-Identifier: MIT
/* Works out which sets count a command, whole CPUs or running tasks, and which lines they make. */
#include <fcntl.h>
#include <glob.h>
#include <mntent.h>

#include "base/files.h"
#include "base/options.h"
#include "base/util.h"
#include "lib/shim/names/names.h"
#include "stat/subjects.h"

static struct subject *add_subject(struct subjects *subjects, char *label)
{
	struct subject *subject = must(pmcd_append(subjects->all, subjects->count));

	*subject = (struct subject){ label, PMCD_ALL_CPUS };
	return subject;
}

static struct target *add_target(struct subjects *subjects, enum pmcd_scope scope, uint32_t flags)
{
	struct target *target = must(pmcd_append(subjects->targets, subjects->nr_targets));

	*target = (struct target){
		{ sizeof(target->options), flags, scope }, { .is_lenient = true }
	};
	return target;
}

/* It reads the latest target. */
static struct source *add_source(struct subjects *subjects, int cpu, const struct subject *subject)
{
	struct source *source = must(pmcd_append(subjects->sources, subjects->nr_sources));

	*source = (struct source){ subjects->nr_targets - 1, cpu, subject - subjects->all };
	return source;
}

static struct source *add_task(struct subjects *subjects, const struct task *task,
			       const struct subject *subject)
{
	add_target(subjects, task->is_thread ? PMCD_SCOPE_THREAD : PMCD_SCOPE_PROCESS,
		   task->is_thread ? 0 : PMCD_CHILDREN)->options.pid = task->id;
	return add_source(subjects, PMCD_ALL_CPUS, subject);
}

/* The threads that begin later are what their processes count beyond the known ones. */
static void add_threads(struct subjects *subjects, const struct request *request)
{
	bool has_guardians = !request->no_inherit && !request->has_every_thread;
	const struct subject *later = NULL;

	for (const struct task *thread = subjects->tasks.all;
	     thread < subjects->tasks.all + subjects->tasks.count; thread++) {
		struct subject *subject =
			add_subject(subjects, text_of("%s-%d", thread->name, thread->id));
		bool is_known = has_guardians && thread->process;

		subject->thread = thread;
		add_task(subjects, thread, subject)->is_known = is_known;
		subjects->targets[subjects->nr_targets - 1].extras.has_guardian =
			is_known || request->has_every_thread;
	}
	for (size_t i = 0; has_guardians && i < subjects->named.count; i++) {
		if (subjects->named.all[i].is_thread)
			continue;
		later = later ?: add_subject(subjects, "later-threads");
		add_task(subjects, &subjects->named.all[i], later);
	}
	subjects->has_later_threads = later;
}

static void find_attached(struct subjects *subjects, const struct request *request)
{
	struct tasks all = request->has_every_thread ? every_process() :
			   find_tasks(request->processes, request->threads);

	subjects->named = request->has_every_thread ? (struct tasks){ } : all;
	subjects->tasks = request->grouping || request->no_inherit ? threads_of(&all) : all;
	if (!subjects->tasks.count)
		errx(STATUS_FAILED, "the process has ended already");
	if (request->grouping)
		return add_threads(subjects, request);
	add_subject(subjects, NULL);
	for (size_t i = 0; i < subjects->tasks.count; i++)
		add_task(subjects, &subjects->tasks.all[i], subjects->all);
}

/* Where Linux does not know a number, it gives -1, and perf shows 0. */
static int topology_of(int cpu, const char *file)
{
	char path[96];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/topology/%s", cpu, file);
	return atoi(first_line(path)) > 0 ? atoi(first_line(path)) : 0;
}

static int node_of(int cpu)
{
	glob_t found = { };
	char pattern[64];
	int node;

	snprintf(pattern, sizeof(pattern), "/sys/devices/system/cpu/cpu%d/node[0-9]*", cpu);
	node = glob(pattern, 0, NULL, &found) ? 0 : atoi(last_part_of(*found.gl_pathv) + 4);
	globfree(&found);
	return node;
}

/* perf's name for the part of the machine that has this CPU. */
static char *label_for(int cpu, enum grouping grouping)
{
	switch (grouping) {
	case BY_CPU:
		return text_of("CPU%d", cpu);
	case BY_NODE:
		return text_of("N%d", node_of(cpu));
	case BY_SOCKET:
		return text_of("S%d", topology_of(cpu, "physical_package_id"));
	case BY_DIE:
		return text_of("%s-D%d", label_for(cpu, BY_SOCKET), topology_of(cpu, "die_id"));
	default:
		return text_of("%s-C%d", label_for(cpu, BY_DIE), topology_of(cpu, "core_id"));
	}
}

static void add_cpus(struct subjects *subjects, const struct request *request, const char *cgroup)
{
	size_t first = subjects->count;
	uint8_t cpus[MAX_CPUS / 8];

	if (!request->grouping) {
		add_source(subjects, PMCD_ALL_CPUS, add_subject(subjects, NULL));
		subjects->all[first].cgroup = cgroup;
		return;
	}
	if (pmcd_parse_cpus(strcasestr(request->cpus, "all") ? online_cpus() : request->cpus, cpus))
		fail_usage("%s", pmcd_error());
	for_each_cpu(cpu, cpus) {
		char *label = label_for(cpu, request->grouping);
		size_t i = request->grouping == BY_CPU ? subjects->count : first;

		while (i < subjects->count && strcmp(subjects->all[i].label, label))
			i++;
		if (i == subjects->count)
			add_subject(subjects, label)->cgroup = cgroup;
		if (request->grouping == BY_CPU)
			subjects->all[i].cpu = cpu;
		else
			subjects->all[i].nr_cpus++;
		add_source(subjects, cpu, &subjects->all[i]);
	}
}

/* perf's own hierarchy of version 1 goes before the unified one. */
static const char *cgroup_root(void)
{
	FILE *mounts = setmntent("/proc/mounts", "re");
	static const char *root;
	struct mntent *mount;

	while (mounts && (mount = getmntent(mounts)))
		if (!strcmp(mount->mnt_type, "cgroup") ? !!hasmntopt(mount, "perf_event") :
		    !root && !strcmp(mount->mnt_type, "cgroup2"))
			root = must(strdup(mount->mnt_dir));
	if (mounts)
		endmntent(mounts);
	if (!root)
		errx(STATUS_FAILED, "-G needs control groups: mount cgroup2 on /sys/fs/cgroup");
	return root;
}

static int open_cgroup(const char *name)
{
	char *path = text_of("%s/%s", cgroup_root(), name);
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0)
		fail_usage("there is no control group '%s': give a folder's path below %s", name,
			   cgroup_root());
	free(path);
	return fd;
}

/* An empty name stands for the whole CPUs. */
static void find_cpus(struct subjects *subjects, const struct request *request)
{
	char *rest = request->cgroups ? must(strdup(request->cgroups)) : NULL;

	do {
		const char *name = strsep(&rest, ",");
		struct target *target;
		bool is_new = true;

		for (size_t i = 0; i < subjects->nr_cgroups; i++)
			is_new &= !!strcmp(subjects->cgroups[i], name);
		if (name)
			*(const char **)must(pmcd_append(subjects->cgroups, subjects->nr_cgroups)) =
				name;
		if (!is_new)
			continue;
		target = add_target(subjects, PMCD_SCOPE_CPUS, 0);
		target->options.cpus = request->cpus;
		target->extras.cgroup = name && *name ? open_cgroup(name) : 0;
		add_cpus(subjects, request, name);
	} while (rest);
}

/* Ends the program if they are not there. */
void find_subjects(struct subjects *subjects, const struct request *request)
{
	if (request->cpus)
		return find_cpus(subjects, request);
	if (attaches(request))
		return find_attached(subjects, request);
	if (request->no_inherit)
		add_target(subjects, PMCD_SCOPE_THREAD, 0);
	else
		add_target(subjects, PMCD_SCOPE_PROCESS, PMCD_CHILDREN | PMCD_FROM_EXEC);
	add_source(subjects, PMCD_ALL_CPUS, add_subject(subjects, NULL));
}
