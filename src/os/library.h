/* Shared libraries that are opened while the program runs. */
#ifndef THYME_OS_LIBRARY_H
#define THYME_OS_LIBRARY_H

/* Opens the library for the life of the process, and gives the address of the data that it exports
 * under `symbol`. On a failure it returns NULL, with `reason` valid until the thread's next call.
 */
const void *os_library_data(const char *path, const char *symbol, const char **reason);

/* Between these calls the C library takes this thread's text as UTF-8, whatever the user's locale
 * is. Libraries that convert file names go by that. Pass the first's result to the second. */
void *os_utf8_begin(void);
void os_utf8_end(void *token);

#endif
