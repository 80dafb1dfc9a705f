// SPDX-License-Identifier: MIT
/* Gets hold of the files that were mapped, and has elfutils read their symbols and lines. */
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <search.h>
#include <sys/stat.h>
#include <time.h>

#include "base/child.h"
#include "base/util.h"
#include "record/objects.h"

#define VDSO	"[vdso]"
#define ELF_HEADER	ElfW(Ehdr)
#define ENTRY_SIZE	96
#define DELETED	" (deleted)"

static struct table objects;

static uint64_t ns_in(struct timespec time)
{
	return time.tv_sec * SECOND + time.tv_nsec;
}

static struct object *need_object(const char *path, uint64_t version)
{
	static void *paths;
	int (*compare)(const void *, const void *) = (int (*)(const void *, const void *))strcmp;
	char **kept = tfind(path, &paths, compare) ?:
		      must(tsearch(must(strdup(path)), &paths, compare));
	size_t known = objects.count;
	struct object *object = entry_for(&objects, *kept, version, sizeof(*object));

	if (objects.count > known)
		object->fd = -1;
	return object;
}

/* It has no symbols, unless it is the vDSO. */
struct object *object_named(const char *name)
{
	return need_object(name, 0);
}

/* An overlay may put more into the upper bits of an inode's number than perf does. */
static bool is_that_file(const struct stat *file, const struct mapping *mapping)
{
	struct timespec today;
	uint64_t age;

	clock_gettime(CLOCK_REALTIME, &today);
	age = ns_in(today) - ns_in(file->st_mtim);
	return S_ISREG(file->st_mode) && (uint32_t)file->st_ino == (uint32_t)mapping->inode &&
	       (!mapping->time || age > now() - mapping->time);
}

/* The process may be in a container, and the file may have been replaced or removed. */
static int open_mapped(const struct mapping *mapping, int pid, struct stat *file)
{
	char *paths[4];
	int fd = -1;

	paths[0] = text_of("/proc/%d/root%s", pid, mapping->path);
	paths[1] = text_of("%s", mapping->path);
	paths[2] = text_of("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid, mapping->start,
			   mapping->end);
	paths[3] = text_of("/proc/%d/exe", pid);
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		if (fd < 0 && !stat(paths[i], file) && is_that_file(file, mapping))
			fd = open(paths[i], O_RDONLY | O_CLOEXEC | O_NONBLOCK);
		free(paths[i]);
	}
	return fd;
}

struct object *object_for(const struct mapping *mapping, int pid)
{
	char path[PATH_MAX], *mark;
	struct object *object;
	struct stat file;
	int fd;

	/* Our own vDSO serves for that of any program with as many bits. */
	if (!strcmp(mapping->path, VDSO) && sizeof(long) == 8 && mapping->start <= UINT32_MAX)
		return object_named("[32-bit vdso]");
	if (*mapping->path != '/' || !mapping->inode)
		return object_named(*mapping->path == '[' ? mapping->path : "[anonymous]");

	snprintf(path, sizeof(path), "%s", mapping->path);
	mark = strstr(path, DELETED);
	if (mark && !strcmp(mark, DELETED))
		*mark = 0;
	fd = open_mapped(mapping, pid, &file);
	if (fd < 0)
		return object_named(path);
	object = need_object(path, (ns_in(file.st_mtim) * 31 + file.st_ino) * 31 + file.st_size);
	if (object->fd >= 0) {
		close(fd);
		return object;
	}
	object->fd = fd;
	object->changed = ns_in(file.st_mtim);
	return object;
}

static bool is_unchanged(const struct object *object)
{
	struct stat file;

	return object->fd < 0 ||
	       (!fstat(object->fd, &file) && ns_in(file.st_mtim) == object->changed);
}

/* A file is read and not mapped, as it may be cut short while we have it. */
static Elf *read_elf(const struct object *object)
{
	const ELF_HEADER *vdso = (const void *)getauxval(AT_SYSINFO_EHDR);
	size_t size = vdso ? vdso->e_shoff + vdso->e_shnum * vdso->e_shentsize : 0;

	elf_version(EV_CURRENT);
	if (vdso && !strcmp(path_of(object), VDSO))
		return elf_memory(memcpy(must(malloc(size)), vdso, size), size);
	return object->fd >= 0 && is_unchanged(object) ? elf_begin(object->fd, ELF_C_READ, NULL) :
							 NULL;
}

static int give_elf(Dwfl_Module *module, void **object, const char *name, Dwarf_Addr base UNUSED,
		    char **path, Elf **elf)
{
	(void)module;
	*path = strdup(name);
	*elf = ((struct object *)*object)->elf;
	return -1;
}

static int by_address(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address) ?: a->rank - b->rank;
}

/* Of several names for one function, the one that its users know comes last. */
static int rank_of(const GElf_Sym *symbol, const char *name)
{
	return -1024 * (int)strspn(name, "_") + 512 * (GELF_ST_BIND(symbol->st_info) != STB_LOCAL) -
	       (int)strnlen(name, 500);
}

/* One with no size might take in its neighbours. */
static void read_symbols(struct object *object)
{
	int count = dwfl_module_getsymtab(object->module);
	GElf_Ehdr header;
	/* The symbol of a Thumb function has its lowest bit set, and elfutils may leave it so. */
	GElf_Addr thumb = gelf_getehdr(object->elf, &header) && header.e_machine == EM_ARM;

	object->symbols = must(calloc(count > 0 ? count : 1, sizeof(*object->symbols)));
	for (int i = 1; i < count; i++) {
		GElf_Addr address;
		GElf_Sym symbol;
		const char *name = dwfl_module_getsym_info(object->module, i, &symbol, &address,
							   NULL, NULL, NULL);

		if (name && *name && symbol.st_size && symbol.st_shndx != SHN_UNDEF &&
		    GELF_ST_TYPE(symbol.st_info) != STT_OBJECT &&
		    GELF_ST_TYPE(symbol.st_info) != STT_TLS)
			object->symbols[object->nr_symbols++] = (struct symbol){
				address & ~thumb, name, symbol.st_size, rank_of(&symbol, name)
			};
	}
	qsort(object->symbols, object->nr_symbols, sizeof(*object->symbols), by_address);
}

static void load(struct object *object)
{
	static const Dwfl_Callbacks callbacks = { give_elf, dwfl_standard_find_debuginfo };
	Dwfl *session;
	void **context;

	object->is_loaded = true;
	object->elf = read_elf(object);
	if (elf_kind(object->elf) != ELF_K_ELF)
		return;
	session = must(dwfl_begin(&callbacks));
	object->module = must(dwfl_report_module(session, path_of(object), 0, NO_ADDRESS));
	dwfl_report_end(session, NULL, NULL);
	dwfl_module_info(object->module, &context, NULL, NULL, NULL, NULL, NULL, NULL);
	*context = object;
	if (dwfl_module_getelf(object->module, &object->bias))
		read_symbols(object);
	else
		object->module = NULL;
}

/* Turns an offset in the file into an address of its module, or else into NO_ADDRESS. */
uint64_t address_in(struct object *object, uint64_t offset)
{
	GElf_Phdr segment;

	if (!object->is_loaded)
		load(object);
	for (int i = 0; object->module && gelf_getphdr(object->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz)
			return offset - segment.p_offset + segment.p_vaddr + object->bias;
	return NO_ADDRESS;
}

/* Whether it is in the few instructions with which a process begins, and which have no caller. */
bool is_entry(const struct object *object, uint64_t address)
{
	GElf_Ehdr header;

	return object->module && gelf_getehdr(object->elf, &header) && header.e_entry &&
	       address - object->bias - header.e_entry < ENTRY_SIZE;
}

/* Returns NULL unless the address is inside a symbol. */
const struct symbol *symbol_at(const struct object *object, uint64_t address)
{
	size_t low = 0, high = object->nr_symbols;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (object->symbols[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low && address - object->symbols[low - 1].address < object->symbols[low - 1].size ?
	       &object->symbols[low - 1] : NULL;
}

/* Returns the source file, or NULL. Not every compiler writes the index that libdwfl wants. */
const char *line_at(const struct object *object, uint64_t address, int *line)
{
	Dwarf_Addr bias;
	Dwarf *dwarf = object->module && is_unchanged(object) ?
		       dwfl_module_getdwarf(object->module, &bias) : NULL;
	Dwarf_Line *found;
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	if (!dwarf)
		return NULL;
	if (!dwarf_addrdie(dwarf, address - bias, &die))
		do {
			if (dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL))
				return NULL;
		} while (dwarf_haspc(&die, address - bias) <= 0);
	found = dwarf_getsrc_die(&die, address - bias);
	return found && !dwarf_lineno(found, line) ? dwarf_linesrc(found, NULL, NULL) : NULL;
}
