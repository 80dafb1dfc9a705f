// SPDX-License-Identifier: GPL-2.0
/* The page that tells a set's reader where its counters are and what to add. */
#include <linux/file.h>
#include <linux/gfp.h>
#include <linux/mman.h>

#include "core.h"

#define SEQ_DISTURBED	(PMCD_SEQ_REBASE + 1)

static_assert(sizeof(struct pmcd_page) <= PAGE_SIZE);

/* What other processes see. It names no reader, so they never touch a counter. */
static struct page *blank_page;

/*
 * Runs on the reader's CPU, while the reader does not. @disturbed says that the
 * terms do not just carry on: the reader has been away, or counters have moved.
 */
void pmcd_page_publish(struct pmcd_set *set, bool disturbed)
{
	u64 visible = set->flags & PMCD_READER_32_BITS ? U32_MAX : U64_MAX;
	const struct pmcd_share *share = this_cpu_ptr(set->shares);
	bool whole = set->scope == PMCD_SCOPE_THREAD;
	struct pmcd_page *page = set->page;
	bool readable = share->attached && READ_ONCE(set->counting);
	unsigned int i;

	for (i = 0; readable && i < set->nr_events; i++) {
		const struct pmcd_counter *counter = share->counts[i].tally->counter;
		u64 base = counter->total + (whole ? set->totals[i] - counter->accounted :
						     share->counts[i].offset);
		struct pmcd_term *term = &page->terms[i];

		/* A read in progress may yet load the slot, so leave a safe one. */
		readable = pmcd_set_can_read(set, counter);
		if (!readable)
			break;
		term->mask = counter->mask & visible;
		if (base - term->base > term->mask / 2)
			disturbed = true;
		term->base = base;
		term->prev = counter->prev;
		term->place = set->table + set->stride * counter->slot;
	}

	pmcd_set_marks(set, set->opener, &page->marks);
	page->window_reader = readable ? set->reader : 0;
	page->totals_reader = whole && !page->marks.last_gap ? page->window_reader : 0;
	page->seq += disturbed ? SEQ_DISTURBED : PMCD_SEQ_REBASE;
}

/* Sends every reader to the ioctl, until the page is next published. */
void pmcd_page_revoke(struct pmcd_set *set)
{
	set->page->window_reader = 0;
	set->page->totals_reader = 0;
	set->page->seq += SEQ_DISTURBED;
}

/* All sets have one inode, so each maps its page at an offset of its own. */
static pgoff_t index_of(const struct pmcd_set *set)
{
	/* Some kernels keep the offset in a long. Two sets that collide get a spare fault. */
	return set->id & (ULONG_MAX >> (PAGE_SHIFT + 1));
}

/* The next use of the page is a fault. */
void pmcd_page_unmap(const struct pmcd_set *set)
{
	unmap_mapping_range(set->mapped_file->f_mapping, (loff_t)index_of(set) << PAGE_SHIFT,
			    PAGE_SIZE, true);
}

/*
 * A mapping pins its file, and fork copies it. So mappings are of a second, empty file,
 * and only those in the opener's memory have a reference to the set's, as their data.
 */
static void open_mapping(struct vm_area_struct *vma)
{
	struct file *file = vma->vm_private_data;

	if (file && vma->vm_mm == pmcd_file_set(file)->mm)
		get_file(file);
	else
		vma->vm_private_data = NULL;
}

static void close_mapping(struct vm_area_struct *vma)
{
	if (vma->vm_private_data)
		fput(vma->vm_private_data);
}

static vm_fault_t page_fault(struct vm_fault *vmf)
{
	struct file *file = vmf->vma->vm_private_data;

	if (file)
		pmcd_reader_add(pmcd_file_set(file));
	vmf->page = file ? virt_to_page(pmcd_file_set(file)->page) : blank_page;
	get_page(vmf->page);
	return 0;
}

static const struct vm_operations_struct page_vm_ops = {
	.open	= open_mapping,
	.close	= close_mapping,
	.fault	= page_fault,
};

/* Makes the file for the mappings of @set, which @file is to become. */
int pmcd_page_prepare(struct pmcd_set *set, struct file *file)
{
	struct file *second = dentry_open(&file->f_path, O_RDONLY, file->f_cred);

	if (IS_ERR(second))
		return PTR_ERR(second);
	set->mapped_file = second;
	return 0;
}

int pmcd_page_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct pmcd_set *set = pmcd_file_set(file);

	if (!set)
		return -EBADFD;
	/* Linux 5.10 would refuse the flags later, and then put the wrong file. */
	if (vma->vm_pgoff || vma_pages(vma) != 1 || !arch_validate_flags(vma->vm_flags))
		return -EINVAL;
	if (vma->vm_flags & VM_WRITE)
		return -EPERM;

	/* VM_WIPEONFORK makes a child fault the page in for itself. */
	vm_flags_mod(vma, VM_WIPEONFORK | VM_DONTEXPAND | VM_DONTDUMP, VM_MAYWRITE);
	vma->vm_pgoff = index_of(set);
	vma->vm_ops = &page_vm_ops;
	vma->vm_private_data = file;
	open_mapping(vma);
	vma_set_file(vma, set->mapped_file);
	return 0;
}

int __init pmcd_page_init(void)
{
	blank_page = alloc_page(GFP_KERNEL | __GFP_ZERO);
	return blank_page ? 0 : -ENOMEM;
}

void pmcd_page_exit(void)
{
	put_page(blank_page);
}
