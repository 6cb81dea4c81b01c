/* One start of clang for many compilations; see preload/server.c. It only saves time: whatever goes
 * wrong with it, the caller starts clang itself. */
#ifndef WHITHER_FRONT_SERVER_H
#define WHITHER_FRONT_SERVER_H

#include <glib.h>
#include <stdbool.h>

typedef struct Server Server;

/* Null if it cannot be started. Processes that are forked afterwards may use it too. */
Server *server_start(const char *clang);

/* Waits for it, so every other process that could use it must have ended. */
void server_stop(Server *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Server, server_stop)

typedef struct {
    int output, diagnostics, dependencies;
} ClangFiles;

/* Runs clang with `arguments`, which lack its name, and sets `*status` as waitpid does. False if
 * that did not start or did not end by itself; the files may then hold a part of its output. */
bool server_run(const Server *server, char *const *arguments, const char *directory,
                ClangFiles files, int *status);

#endif
