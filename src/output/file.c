/* Renaming makes a write atomic, but would replace a device, a pipe or a symbolic link. */
#include "output/file.h"

#include "base/error.h"
#include "base/interrupts.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static bool write_stream(FILE *stream, const char *name, const GString *bytes, GError **error)
{
    bool ok = stream && fwrite(bytes->str, 1, bytes->len, stream) == bytes->len && !fflush(stream);
    return ok || fail(error, "cannot write %s: %s", name, g_strerror(errno));
}

static bool is_standard_output(const struct stat *file)
{
    struct stat output;
    return fstat(fileno(stdout), &output) == 0 && output.st_dev == file->st_dev &&
           output.st_ino == file->st_ino;
}

bool file_write(const char *path, const GString *bytes, GError **error)
{
    if (!path || g_str_equal(path, "-"))
        return write_stream(stdout, "the output", bytes, error);
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && is_standard_output(&status))
        return write_stream(stdout, path, bytes, error);
    if (exists && !S_ISREG(status.st_mode)) {
        FILE *stream = fopen(path, "w");
        bool ok = write_stream(stream, path, bytes, error);
        if (stream)
            fclose(stream);
        return ok;
    }
    g_autofree char *resolved = realpath(path, NULL);
    g_auto(HeldSignals) held = signals_hold();
    g_autoptr(GError) cause = NULL;
    if (g_file_set_contents_full(resolved ? resolved : path, bytes->str, (gssize)bytes->len,
                                 G_FILE_SET_CONTENTS_CONSISTENT,
                                 exists ? (int)(status.st_mode & 0777) : 0666, &cause))
        return true;
    /* GLib's message names its temporary file, and ends with the reason. */
    const char *reason = g_strrstr(cause->message, ": ");
    return fail(error, "cannot write %s: %s", path, reason ? reason + 2 : cause->message);
}
