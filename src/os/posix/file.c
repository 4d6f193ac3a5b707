#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "os/file.h"

#include "os/link.h"
#include "os/posix/errno_map.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

_Static_assert(OS_PATH_MAX >= PATH_MAX, "realpath fills up to PATH_MAX bytes");

static int dir_fd(OsDir dir)
{
    return dir.handle < 0 ? AT_FDCWD : (int)dir.handle;
}

static int64_t nanoseconds(struct timespec time)
{
    /* Wraps for dates after 2262, which then still compare as different. */
    return (int64_t)((uint64_t)time.tv_sec * 1000000000u + (uint64_t)time.tv_nsec);
}

static OsKind kind_of(mode_t mode)
{
    if (S_ISREG(mode))
        return OS_KIND_FILE;
    if (S_ISDIR(mode))
        return OS_KIND_DIR;
    return S_ISLNK(mode) ? OS_KIND_LINK : OS_KIND_OTHER;
}

static OsError convert_stat(int result, const struct stat *st, OsStat *out)
{
    if (result < 0) {
        *out = (OsStat){0};
        return os_error_from_errno(errno);
    }
    *out = (OsStat){
        .size = (uint64_t)st->st_size,
        .inode = st->st_ino,
        .mtime_ns = nanoseconds(st->st_mtim),
        .ctime_ns = nanoseconds(st->st_ctim),
        .kind = kind_of(st->st_mode),
        .mode = st->st_mode & 07777,
    };
    return OS_OK;
}

OsError os_stat(OsDir base, const char *path, OsStat *out)
{
    struct stat st;
    return convert_stat(fstatat(dir_fd(base), path, &st, 0), &st, out);
}

OsError os_lstat(OsDir base, const char *path, OsStat *out)
{
    struct stat st;
    return convert_stat(fstatat(dir_fd(base), path, &st, AT_SYMLINK_NOFOLLOW), &st, out);
}

OsError os_file_stat(OsFile file, OsStat *out)
{
    struct stat st;
    return convert_stat(fstat((int)file.handle, &st), &st, out);
}

OsError os_open(OsDir base, const char *path, OsOpenMode mode, OsFile *out)
{
    static const int flags[] = {
        [OS_OPEN_READ] = O_RDONLY,
        [OS_OPEN_WRITE] = O_WRONLY | O_CREAT | O_TRUNC,
        [OS_OPEN_NEW] = O_WRONLY | O_CREAT | O_EXCL,
        [OS_OPEN_APPEND] = O_RDWR | O_CREAT | O_APPEND,
        [OS_OPEN_UPDATE] = O_RDWR | O_CREAT,
    };
    out->handle = openat(dir_fd(base), path, flags[mode] | O_CLOEXEC, 0666);
    return os_check(out->handle);
}

OsError os_read(OsFile file, void *into, size_t size, size_t *got)
{
    for (*got = 0; *got < size;) {
        ssize_t count = read((int)file.handle, (char *)into + *got, size - *got);
        if (count == 0)
            break;
        if (count > 0)
            *got += (size_t)count;
        else if (errno != EINTR)
            return os_error_from_errno(errno);
    }
    return OS_OK;
}

OsError os_write(OsFile file, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = write((int)file.handle, (const char *)bytes + done, size - done);
        if (count >= 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return os_error_from_errno(errno);
    }
    return OS_OK;
}

OsError os_seek(OsFile file, uint64_t offset)
{
    return os_check(lseek((int)file.handle, (off_t)offset, SEEK_SET));
}

OsError os_truncate(OsFile file, uint64_t size)
{
    return os_check(ftruncate((int)file.handle, (off_t)size));
}

OsError os_close(OsFile file)
{
    return file.handle < 0 ? OS_OK : os_check(close((int)file.handle));
}

OsFile os_stdin(void)
{
    return (OsFile){STDIN_FILENO};
}

OsFile os_stdout(void)
{
    return (OsFile){STDOUT_FILENO};
}

OsFile os_stderr(void)
{
    return (OsFile){STDERR_FILENO};
}

OsError os_dir_open(const char *path, OsDir *out)
{
    out->handle = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    return os_check(out->handle);
}

void os_dir_close(OsDir dir)
{
    if (dir.handle >= 0)
        close((int)dir.handle);
}

static OsKind entry_kind(int fd, const struct dirent *entry)
{
    if (entry->d_type != DT_UNKNOWN)
        return kind_of(DTTOIF(entry->d_type));
    OsStat st;
    os_lstat((OsDir){fd}, entry->d_name, &st);
    return st.kind;
}

OsError os_list(OsDir base, const char *path, OsEntryVisitor visit, void *context)
{
    int fd = openat(dir_fd(base), path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return os_error_from_errno(errno);
    DIR *dir = fdopendir(fd);
    if (!dir) {
        close(fd);
        return OS_NO_MEMORY;
    }
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(dir);
        if (!entry)
            break;
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            visit(context, entry->d_name, entry_kind(fd, entry));
    }
    OsError error = os_error_from_errno(errno);
    closedir(dir);
    return error;
}

OsError os_make_dir(OsDir base, const char *path)
{
    return os_check(mkdirat(dir_fd(base), path, 0777));
}

OsError os_remove_file(OsDir base, const char *path)
{
    return os_check(unlinkat(dir_fd(base), path, 0));
}

OsError os_remove_dir(OsDir base, const char *path)
{
    return os_check(unlinkat(dir_fd(base), path, AT_REMOVEDIR));
}

OsError os_rename(const char *from, const char *to)
{
    return os_check(rename(from, to));
}

OsError os_hard_link(const char *file, const char *new_name)
{
    return os_check(link(file, new_name));
}

OsError os_set_mode(OsDir base, const char *path, uint32_t mode)
{
    return os_check(fchmodat(dir_fd(base), path, mode, 0));
}

OsError os_link_symbolic(const char *target, OsDir base, const char *link)
{
    return os_check(symlinkat(target, dir_fd(base), link));
}

OsError os_read_link(OsDir base, const char *path, char out[OS_PATH_MAX])
{
    ssize_t length = readlinkat(dir_fd(base), path, out, OS_PATH_MAX);
    if (length == OS_PATH_MAX)
        return OS_TOO_LONG;
    if (length >= 0)
        out[length] = '\0';
    return os_check(length);
}

OsError os_real_path(const char *path, char out[OS_PATH_MAX])
{
    return realpath(path, out) ? OS_OK : os_error_from_errno(errno);
}

OsError os_get_cwd(char out[OS_PATH_MAX])
{
    return getcwd(out, OS_PATH_MAX) ? OS_OK : os_error_from_errno(errno);
}

OsError os_set_cwd(const char *path)
{
    return os_check(chdir(path));
}

OsError os_map(const char *path, OsMapping *out)
{
    *out = (OsMapping){0};
    OsFile file;
    OsError error = os_open(OS_CWD, path, OS_OPEN_READ, &file);
    if (error)
        return error;

    OsStat st;
    error = os_file_stat(file, &st);
    if (!error && st.size > 0) {
        void *bytes = mmap(NULL, st.size, PROT_READ, MAP_PRIVATE, (int)file.handle, 0);
        if (bytes == MAP_FAILED)
            error = os_error_from_errno(errno);
        else
            *out = (OsMapping){bytes, st.size};
    }
    os_close(file);
    return error;
}

void os_unmap(OsMapping *mapping)
{
    if (mapping->bytes)
        munmap((void *)mapping->bytes, mapping->size);
    *mapping = (OsMapping){0};
}

OsError os_lock(OsFile file, bool wait)
{
    return os_check(flock((int)file.handle, wait ? LOCK_EX : LOCK_EX | LOCK_NB));
}

int64_t os_file_clock_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return nanoseconds(now);
}
