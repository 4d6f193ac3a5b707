/* Lets the shells behind tests/windows/bash.c start what MSYS2's can: Windows programs, and scripts
 * without the mode to execute. It is loaded through LD_PRELOAD, and keeps that variable out of
 * their sight. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LINE_BYTES = 256 };

__attribute__((constructor)) static void hide(void)
{
    unsetenv("LD_PRELOAD");
}

static void read_first_line(const char *path, char line[LINE_BYTES])
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = read(file, line, LINE_BYTES - 1);
    close(file);
    line[size < 0 ? 0 : size] = '\0';
    line[strcspn(line, "\n")] = '\0';
}

static char **with_first(const char *first, char *const *rest)
{
    size_t count = 0;
    while (rest[count])
        count++;
    char **words = calloc(count + 2, sizeof *words);
    words[0] = (char *)first;
    memcpy(words + 1, rest, count * sizeof *words);
    return words;
}

int execve(const char *path, char *const *argv, char *const *env)
{
    int (*real)(const char *, char *const *, char *const *) = dlsym(RTLD_NEXT, "execve");
    char line[LINE_BYTES];
    read_first_line(path, line);
    if (strncmp(line, "#!", 2) == 0 && access(path, X_OK) != 0) {
        char *program = strtok(line + 2, " "), *option = strtok(NULL, "");
        char **words = with_first(path, argv + 1);
        return execve(program, with_first(program, option ? with_first(option, words) : words),
                      env);
    }
    if (strncmp(line, "MZ", 2) == 0)
        return real(STARTER, with_first(STARTER, with_first(path, argv + 1)), env);
    return real(path, argv, with_first("LD_PRELOAD=" LIBRARY, env));
}

/* The C library's own would not come by way of the above. */
int execvp(const char *name, char *const *argv)
{
    return strchr(name, '/') ? execve(name, argv, environ) : execvpe(name, argv, environ);
}
