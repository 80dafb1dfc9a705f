// SPDX-License-Identifier: GPL-2.0
/* Uses the kernel API for the selftests, as any outside module would. */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "client.h"

static int client_open(struct inode *inode, struct file *file)
{
	struct client *client = kzalloc(sizeof(*client), GFP_KERNEL);

	file->private_data = client;
	return client ? 0 : -ENOMEM;
}

static int client_release(struct inode *inode, struct file *file)
{
	struct client *client = file->private_data;

	client_stop(client);
	pmcd_close(client->set);
	kfree(client);
	return 0;
}

static long client_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	struct client *client = file->private_data;
	struct client_request *request = &client->request;
	int err;

	if (copy_from_user(request, (void __user *)argument, sizeof(*request)))
		return -EFAULT;
	cpumask_bits(&client->cpus)[0] = request->cpus;

	err = command < CLIENT_START ? client_count(client, command) :
				       client_sample(client, command);
	request->event = client->why.event;
	request->cpu = client->why.cpu;
	strscpy(request->reason, pmcd_explain(&client->why), sizeof(request->reason));
	return copy_to_user((void __user *)argument, request, sizeof(*request)) ? -EFAULT : err;
}

static const struct file_operations client_fops = {
	.owner		= THIS_MODULE,
	.open		= client_open,
	.release	= client_release,
	.unlocked_ioctl	= client_ioctl,
	.compat_ioctl	= client_ioctl,
};

static struct miscdevice client_device = {
	.name	= KBUILD_MODNAME,
	.minor	= MISC_DYNAMIC_MINOR,
	.fops	= &client_fops,
};
module_misc_device(client_device);

MODULE_DESCRIPTION("Uses pmcdirect's kernel API for its selftests");
MODULE_LICENSE("GPL");
