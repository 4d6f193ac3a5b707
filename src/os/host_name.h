/* The name of this machine. */
#ifndef THYME_OS_HOST_NAME_H
#define THYME_OS_HOST_NAME_H

enum { OS_HOST_NAME_MAX = 256 };

void os_host_name(char out[OS_HOST_NAME_MAX]); /* empty if it has none */

#endif
