// SPDX-License-Identifier: MIT
/* Follows which code each process has where. A process that has ended takes no memory. */
#include <inttypes.h>
#include <search.h>

#include "base/util.h"
#include "record/processes.h"

struct mapping_record {
	struct perf_event_header header;
	uint32_t pid, thread;
	uint64_t start, length, offset;
	uint32_t major, minor;
	uint64_t inode, generation;
	uint32_t protection, flags;
	char path[];
};

/* That of a new name has only the first field too. */
struct task_record {
	struct perf_event_header header;
	uint32_t pid, parent;
};

static void *processes;

static int by_pid(const void *left, const void *right)
{
	return ((const struct process *)left)->pid - ((const struct process *)right)->pid;
}

/* Returns NULL if it is not known. */
struct process *find_process(int pid)
{
	struct process **found = tfind(&(struct process){ pid }, &processes, by_pid);

	return found ? *found : NULL;
}

static struct process *need_process(int pid)
{
	struct process *process = find_process(pid);

	if (process)
		return process;
	process = must(calloc(1, sizeof(*process)));
	process->pid = pid;
	must(tsearch(process, &processes, by_pid));
	return process;
}

static void add_mapping(struct process *process, struct mapping mapping)
{
	size_t kept = 0;

	for (size_t i = 0; i < process->nr_mappings; i++)
		if (process->mappings[i].start < mapping.start ||
		    process->mappings[i].end > mapping.end)
			process->mappings[kept++] = process->mappings[i];
	mapping.object = mapping.object ?: object_for(&mapping, process->pid);
	mapping.path = NULL;
	process->mappings = must(realloc(process->mappings, (kept + 1) * sizeof(mapping)));
	process->mappings[kept] = mapping;
	process->nr_mappings = kept + 1;
}

/* Returns NULL if there is none. @process may be NULL. */
const struct mapping *mapping_at(const struct process *process, uint64_t address)
{
	for (size_t i = process ? process->nr_mappings : 0; i--;)
		if (process->mappings[i].start <= address && address < process->mappings[i].end)
			return &process->mappings[i];
	return NULL;
}

void read_running_process(int pid)
{
	char *path = text_of("/proc/%d/maps", pid), *line = NULL, may_execute;
	FILE *maps = fopen(path, "re");
	size_t size;

	while (maps && getline(&line, &size, maps) > 0) {
		struct mapping mapping = { };
		int skipped = 0;

		line[strcspn(line, "\n")] = 0;
		if (sscanf(line,
			   "%" SCNx64 "-%" SCNx64 " %*c%*c%c%*c %" SCNx64 " %*s %" SCNu64 " %n",
			   &mapping.start, &mapping.end, &may_execute, &mapping.offset,
			   &mapping.inode, &skipped) < 5 || may_execute != 'x')
			continue;
		mapping.path = line + skipped;
		add_mapping(need_process(pid), mapping);
	}
	if (maps)
		fclose(maps);
	free(line);
	free(path);
}

static void note_mapping(const struct mapping_record *record)
{
	const uint64_t *end = (const uint64_t *)((const char *)record + record->header.size);
	struct process *process = need_process(record->pid);

	process->has_executed = false;
	add_mapping(process, (struct mapping){
		record->start, record->start + record->length, record->offset, record->inode,
		end[-2], record->path
	});
}

static void note_fork(const struct task_record *record)
{
	struct process *parent = need_process(record->parent), *child = need_process(record->pid);
	size_t size = parent->nr_mappings * sizeof(*parent->mappings);

	if (child == parent) {
		parent->nr_threads += !!parent->nr_threads;
		return;
	}
	free(child->mappings);
	*child = (struct process){
		child->pid, 1, false, must(malloc(size ?: 1)), parent->nr_mappings
	};
	if (size)
		memcpy(child->mappings, parent->mappings, size);
}

/* perf lets go of a privileged program at its exec, which looks like an exit with no mappings. */
static bool note_exit(const struct task_record *record)
{
	struct process *process = find_process(record->pid);
	bool is_seen = !process || !process->has_executed;

	if (process && process->nr_threads && !--process->nr_threads) {
		tdelete(process, &processes, by_pid);
		free(process->mappings);
		free(process);
	}
	return is_seen;
}

/* Takes any record but a sample. Returns false if it shows that a program goes unsampled. */
bool follow_processes(const struct perf_event_header *record)
{
	const struct task_record *task = (const void *)record;

	if (record->type == PERF_RECORD_MMAP2)
		note_mapping((const void *)record);
	if (record->type == PERF_RECORD_FORK)
		note_fork(task);
	if (record->type == PERF_RECORD_COMM && record->misc & PERF_RECORD_MISC_COMM_EXEC) {
		need_process(task->pid)->nr_mappings = 0;
		need_process(task->pid)->has_executed = true;
	}
	return record->type != PERF_RECORD_EXIT || note_exit(task);
}
