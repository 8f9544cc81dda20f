/* Preloaded into a writer, this counts the calls that change the folder FAULT_FOLDER. At call
   number FAULT_STEP it kills the process, or with FAULT_ERRNO makes that call and all later ones
   fail. A write gets half-way first. Reaching the step creates the file FAULT_FLAG. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static atomic_int calls;

static int is_due(const char *path) {
    const char *folder = getenv("FAULT_FOLDER");
    return !strncmp(path, folder, strlen(folder)) && calls++ >= atoi(getenv("FAULT_STEP"));
}

static int is_due_for(int file) {
    char link[64], path[4096] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    return readlink(link, path, sizeof path - 1) > 0 && is_due(path);
}

static int fail(void) {
    close(creat(getenv("FAULT_FLAG"), 0644));
    if (!getenv("FAULT_ERRNO")) raise(SIGKILL);
    errno = atoi(getenv("FAULT_ERRNO"));
    return -1;
}

int open64(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int mode = flags & O_CREAT ? va_arg(rest, int) : 0;
    va_end(rest);
    return flags & O_CREAT && is_due(path) ? fail() : REAL(open64)(path, flags, mode);
}

ssize_t write(int file, const void *bytes, size_t length) {
    if (!is_due_for(file)) return REAL(write)(file, bytes, length);
    REAL(write)(file, bytes, length / 2);
    return fail();
}

int fsync(int file) { return is_due_for(file) ? fail() : REAL(fsync)(file); }
int rename(const char *from, const char *to) { return is_due(to) ? fail() : REAL(rename)(from, to); }
int unlink(const char *path) { return is_due(path) ? fail() : REAL(unlink)(path); }
