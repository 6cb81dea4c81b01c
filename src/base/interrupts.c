/* A temporary folder is removed by a process of its own, which waits for a pipe to close. Unlike a
 * signal handler, that needs no global state, and also works after a crash or SIGKILL. */
#include "base/interrupts.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    REMOVAL_ATTEMPTS = 100,
    PAUSE_MICROSECONDS = 10000,
};

HeldSignals signals_hold(void)
{
    HeldSignals held;
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &held.before);
    return held;
}

void signals_release(HeldSignals *held)
{
    pthread_sigmask(SIG_SETMASK, &held->before, NULL);
}

void die_with_parent(void *parent)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != *(pid_t *)parent)
        _exit(1);
}

static bool remove_folder(const char *path)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *file = g_build_filename(path, name, NULL);
        g_remove(file);
    }
    return g_rmdir(path) == 0 || errno != ENOTEMPTY;
}

/* Signals stay held. A child that is about to die may still add a file, hence the attempts. */
G_NORETURN static void become_remover(const char *path, const int lifeline[2])
{
    setsid();
    close(lifeline[1]);
    char byte = 0;
    while (read(lifeline[0], &byte, 1) < 0 && errno == EINTR)
        continue;
    for (int i = 0; i < REMOVAL_ATTEMPTS && !remove_folder(path); i++)
        g_usleep(PAUSE_MICROSECONDS);
    _exit(0);
}

TemporaryFolder *temporary_folder_new(GError **error)
{
    g_auto(HeldSignals) held = signals_hold();
    g_autofree char *path = g_dir_make_tmp("whither-XXXXXX", error);
    if (!path)
        return NULL;
    int lifeline[2] = {-1, -1};
    GPid remover = pipe2(lifeline, O_CLOEXEC) == 0 ? fork() : -1;
    if (remover == 0)
        become_remover(path, lifeline);
    if (remover < 0) {
        fail(error, "cannot start a process: %s", g_strerror(errno));
        close(lifeline[1]);
        g_rmdir(path);
    }
    close(lifeline[0]);
    if (remover < 0)
        return NULL;
    TemporaryFolder folder = {g_steal_pointer(&path), remover, lifeline[1]};
    return g_memdup2(&folder, sizeof folder);
}

void temporary_folder_free(TemporaryFolder *folder)
{
    close(folder->lifeline);
    while (waitpid(folder->remover, NULL, 0) < 0 && errno == EINTR)
        continue;
    g_free(folder->path);
    g_free(folder);
}
