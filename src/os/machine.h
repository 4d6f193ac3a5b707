/* Facts about the machine, the user and this process. */
#ifndef THYME_OS_MACHINE_H
#define THYME_OS_MACHINE_H

#include "os/file.h"

/* As @platforms spells them: "linux", "x86_64". */
const char *os_name(void);
const char *os_cpu_name(void);

/* What this process may use, within its affinity mask and its container's limits. */
unsigned os_core_count(void);
uint64_t os_memory_bytes(void);

/* A hint that all of this memory will be used. It spares page faults and address translations. */
void os_prefer_large_pages(void *memory, size_t size);

int64_t os_steady_ns(void); /* never goes back */
int64_t os_wall_ns(void);   /* since 1970 */

const char *os_getenv(const char *name);             /* NULL if unset */
const char *const *os_environment(void);             /* NAME=VALUE, ended by NULL */
void os_setenv(const char *name, const char *value); /* NULL unsets; no other thread may run */
char os_path_list_separator(void);                   /* between the folders of PATH */
const char *os_user_name(void);
const char *os_home_dir(void); /* NULL if there is none */
uint32_t os_process_id(void);
OsError os_program_path(char out[OS_PATH_MAX]);

/* The width of the terminal behind `file`, or 0 if it is not a terminal. */
unsigned os_terminal_columns(OsFile file);

#endif
