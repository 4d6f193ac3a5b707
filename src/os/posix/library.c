#include "os/library.h"

#include <dlfcn.h>
#include <locale.h>
#include <stddef.h>

const void *os_library_data(const char *path, const char *symbol, const char **reason)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const void *data = library ? dlsym(library, symbol) : NULL;
    if (!data)
        *reason = dlerror();
    return data;
}

void *os_utf8_begin(void)
{
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    return utf8 ? uselocale(utf8) : NULL;
}

void os_utf8_end(void *token)
{
    if (token)
        freelocale(uselocale(token));
}
