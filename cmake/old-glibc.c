/* The functions that glibc 2.28 lacks, for the agent alone. See OldGlibc.cmake.
 *
 * On 64-bit Linux the kernel's struct stat is the C library's, and struct stat64 too. The headers
 * that declare these would export them, so none is included. */
#include <linux/fcntl.h>
#include <sys/syscall.h>

long syscall(long number, ...);

int gettid(void)
{
    return (int)syscall(SYS_gettid);
}

int fstatat(int folder, const char *path, void *status, int flags)
{
    return (int)syscall(SYS_newfstatat, folder, path, status, flags);
}

int stat(const char *path, void *status)
{
    return fstatat(AT_FDCWD, path, status, 0);
}

int lstat(const char *path, void *status)
{
    return fstatat(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}

int fstat(int fd, void *status)
{
    return (int)syscall(SYS_fstat, fd, status);
}

int stat64(const char *path, void *status) __attribute__((alias("stat")));
int lstat64(const char *path, void *status) __attribute__((alias("lstat")));
int fstat64(int fd, void *status) __attribute__((alias("fstat")));
