/* How whither talks to a clang into which preload/server.c was loaded.
 *
 * A request is one byte on the socket with SERVER_FILE_COUNT descriptors. The answer, on the
 * request's own socket, is the exit status as an int; after a crash there is none. */
#ifndef WHITHER_PRELOAD_SERVER_H
#define WHITHER_PRELOAD_SERVER_H

/* In the order of a request. A compilation has each under this number, once it is in the folder. */
enum {
    SERVER_FOLDER,
    SERVER_OUTPUT,
    SERVER_DIAGNOSTICS,
    SERVER_DEPENDENCIES,
    SERVER_ARGUMENTS, /* A response file, which is all that the server's command line names. */
    SERVER_ANSWER,
    SERVER_FILE_COUNT,

    /* The server's own. */
    SERVER_SOCKET = SERVER_FILE_COUNT,
    SERVER_LIBRARY,
};

#endif
