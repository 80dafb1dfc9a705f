// SPDX-License-Identifier: MIT
/* perf's way for a program to turn counting on and off: lines in one pipe, and "ack" in another. */
#include <ctype.h>
#include <fcntl.h>

#include "base/files.h"
#include "base/options.h"
#include "base/util.h"
#include "stat/control.h"

/* With both ends open, a FIFO does not end when a writer closes it. */
static int open_end(const char *word, bool is_fifo)
{
	int fd = !word ? -1 : is_fifo ? open(word, O_RDWR | O_CLOEXEC) :
		 isdigit((unsigned char)*word) ? atoi(word) : -1;

	if (word && fcntl(fd, F_GETFD) < 0)
		fail_usage("--control cannot use '%s': %s", word,
			   is_fifo ? "make it with mkfifo" : "give an open descriptor");
	return fd;
}

/* @how may be NULL. */
struct control open_control(const char *how)
{
	char *rest = how ? must(strdup(how)) : NULL, *kind = strsep(&rest, ":");
	bool is_fifo = kind && !strcmp(kind, "fifo");
	int orders;

	if (how && (!rest || (!is_fifo && strcmp(kind, "fd"))))
		fail_usage("--control takes fifo:CTL[,ACK] or fd:CTL[,ACK], not '%s'", how);
	orders = open_end(strsep(&rest, ","), is_fifo);
	return (struct control){ orders, open_end(rest, is_fifo) };
}

/* Call this when there is something to read. The next order has to stay in the pipe. */
enum order next_order(struct control *control)
{
	char line[64] = "", letter = 0;
	size_t length = 0;
	ssize_t size;

	do {
		size = read(control->orders, &letter, 1);
		if (size > 0 && isgraph((unsigned char)letter) && length + 1 < sizeof(line))
			line[length++] = letter;
	} while (size > 0 && letter && letter != '\n' && is_readable(control->orders));
	if (size <= 0 && !length)
		control->orders = -1;
	if (length && strcmp(line, "enable") && strcmp(line, "disable") && strcmp(line, "ping"))
		warnx("warning: --control knows only the orders enable, disable and ping");
	return !length ? NO_ORDER : !strcmp(line, "enable") ? ENABLE :
	       !strcmp(line, "disable") ? DISABLE : OTHER_ORDER;
}

/* perf sends the zero too, and programs read five bytes. */
void acknowledge(const struct control *control)
{
	if (control->answers >= 0 && write(control->answers, "ack\n", sizeof("ack\n")) < 0)
		warn("cannot answer on the descriptor of --control");
}
