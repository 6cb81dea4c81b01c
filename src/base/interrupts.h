/* Ways to leave nothing behind when a signal ends the process. */
#ifndef WHITHER_BASE_INTERRUPTS_H
#define WHITHER_BASE_INTERRUPTS_H

#include <glib.h>
#include <signal.h>

/* With g_auto, signals wait until the end of the scope: for while a temporary file exists. */
typedef struct {
    sigset_t before;
} HeldSignals;

HeldSignals signals_hold(void);
void signals_release(HeldSignals *held);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HeldSignals, signals_release)

/* For GLib to call in a child, with the address of the parent's pid_t. */
void die_with_parent(void *parent);

/* A folder for plain files that goes when it is freed, or when the process ends in any way. */
typedef struct {
    char *path;
    GPid remover;
    int lifeline;
} TemporaryFolder;

/* Forks, so no other thread may be running. */
TemporaryFolder *temporary_folder_new(GError **error);
void temporary_folder_free(TemporaryFolder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TemporaryFolder, temporary_folder_free)

#endif
