// SPDX-License-Identifier: GPL-2.0
/* Maps a set's page into its opener's memory, and a blank page into any other. */
#include <linux/file.h>
#include <linux/gfp.h>
#include <linux/mman.h>

#include "base/backend.h"
#include "compat/compat.h"
#include "core/lock.h"
#include "task/hook.h"
#include "task/mmap.h"
#include "task/reader.h"
#include "task/set.h"
#include "task/set_client.h"
#include "task/user_page.h"

/* What other processes see. It names no reader, so they never touch a counter. */
static struct page *blank_page;

/* If the hook shows no forks, the copying of our mapping is how we learn of one. */
static void note_fork(struct mm_struct *parent, struct mm_struct *child)
{
	if (pmcd_hook_follows_processes() || !pmcd_backend.forked || parent != current->mm)
		return;
	preempt_disable();
	pmcd_backend.forked(parent, child);
	preempt_enable();
}

/*
 * A mapping keeps its file open, so a forked child's copy would keep the set open. Mappings are
 * therefore of a second, empty file. Only those in the opener's memory also hold a reference to
 * the set's own file, in vm_private_data.
 */
static void open_mapping(struct vm_area_struct *vma)
{
	struct file *file = vma->vm_private_data;

	if (!file)
		return;
	if (vma->vm_mm == pmcd_file_set(file)->mm) {
		get_file(file);
	} else {
		vma->vm_private_data = NULL;
		note_fork(pmcd_file_set(file)->mm, vma->vm_mm);
	}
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

/* The second file of the set that was opened last, if that is still counting; or NULL. */
static struct file *newest_second_file(void)
{
	struct pmcd_client *newest;

	lockdep_assert_held(&pmcd_mutex);
	if (list_empty(&pmcd_clients))
		return NULL;
	newest = list_last_entry(&pmcd_clients, struct pmcd_client, node);
	return newest->ops == &pmcd_set_client_ops ? pmcd_client_set(newest)->mapped_file : NULL;
}

/*
 * A second file has no state, so the sets that a process opens in a row can share one. Others may
 * not: the file keeps its opener's mount and credentials, which security modules look at.
 */
static struct file *share_second_file(const struct file *file)
{
	struct file *second;

	mutex_lock(&pmcd_mutex);
	second = newest_second_file();
	if (second && second->f_cred == file->f_cred && path_equal(&second->f_path, &file->f_path))
		get_file(second);
	else
		second = NULL;
	mutex_unlock(&pmcd_mutex);
	return second;
}

/* Gets the second file, which the mappings of @set will be of. @file is the set's own. */
int pmcd_mmap_prepare(struct pmcd_set *set, struct file *file)
{
	struct file *second = share_second_file(file) ?:
			      dentry_open(&file->f_path, O_RDONLY, file->f_cred);

	if (IS_ERR(second))
		return PTR_ERR(second);
	set->mapped_file = second;
	return 0;
}

int pmcd_mmap(struct file *file, struct vm_area_struct *vma)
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
	vma->vm_pgoff = pmcd_user_page_index(set);
	vma->vm_ops = &page_vm_ops;
	vma->vm_private_data = file;
	open_mapping(vma);
	vma_set_file(vma, set->mapped_file);
	return 0;
}

int __init pmcd_mmap_init(void)
{
	blank_page = alloc_page(GFP_KERNEL | __GFP_ZERO);
	return blank_page ? 0 : -ENOMEM;
}

void pmcd_mmap_exit(void)
{
	put_page(blank_page);
}
