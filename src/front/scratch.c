/* Linux's memfd, and mappings of it. */
#include "front/scratch.h"

#include "base/error.h"

#include <errno.h>
#include <sys/mman.h>

int scratch_file(GError **error)
{
    int file = memfd_create("whither", MFD_CLOEXEC);
    if (file < 0)
        fail(error, "cannot make a file in memory: %s", g_strerror(errno));
    return file;
}

int scratch_copy(const void *bytes, size_t size, GError **error)
{
    int file = scratch_file(error);
    if (file < 0 || write(file, bytes, size) == (ssize_t)size)
        return file;
    fail(error, "cannot write a file in memory: %s", g_strerror(errno));
    close(file);
    return -1;
}

bool scratch_empty(int file)
{
    return ftruncate(file, 0) == 0 && lseek(file, 0, SEEK_SET) == 0;
}

GBytes *file_bytes(int file)
{
    g_autoptr(GMappedFile) mapped = g_mapped_file_new_from_fd(file, false, NULL);
    return mapped ? g_mapped_file_get_bytes(mapped) : NULL;
}
