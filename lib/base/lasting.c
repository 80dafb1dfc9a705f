// SPDX-License-Identifier: MIT
/* Tells code and constants that stay for good from those that dlclose() may take away. */
#define _GNU_SOURCE
#include <link.h>

#include "lib/base/base.h"

/* How far a search for the object that has @address has come. */
struct search {
	uintptr_t address;
	unsigned int nr_objects;
	bool is_found;
};

/*
 * The text of a plugin may be another's after dlclose(). But whatever is loaded later comes last
 * in the list of objects, so those up to the dynamic linker stay for good.
 */
static int is_in_lasting_object(struct dl_phdr_info *object, size_t size UNUSED, void *context)
{
	struct search *search = context;
	bool is_program = !search->nr_objects++;

	for (__auto_type segment = object->dlpi_phdr;
	     segment < object->dlpi_phdr + object->dlpi_phnum; segment++)
		search->is_found |= segment->p_type == PT_LOAD && !(segment->p_flags & PF_W) &&
				    search->address - object->dlpi_addr - segment->p_vaddr <
				    segment->p_memsz;
	return search->is_found &&
	       (is_program || (object->dlpi_addr && object->dlpi_addr == getauxval(AT_BASE)));
}

/* Whether @address is in read-only memory of the program, or of a library that it started with. */
bool pmcd_is_lasting(const void *address)
{
	return dl_iterate_phdr(is_in_lasting_object, &(struct search){ (uintptr_t)address });
}
