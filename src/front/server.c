/* Starts clang with the library that makes it a server, and sends it requests. */
#include "front/server.h"

#include "front/scratch.h"
#include "front/server_library.h"
#include "preload/server.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

struct Server {
    GPid process;
    int socket;
};

static bool spawn(const char *clang, int socket, int library, GPid *process)
{
    g_autofree char *arguments = g_strdup_printf("@/dev/fd/%d", SERVER_ARGUMENTS);
    const char *others = g_getenv("LD_PRELOAD");
    g_autofree char *preload =
        g_strdup_printf("/dev/fd/%d %s", SERVER_LIBRARY, others ? others : "");
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LD_PRELOAD", preload, true);
    return g_spawn_async_with_pipes_and_fds(
        NULL, (const char *[]){clang, arguments, NULL}, (const char *const *)environment,
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL, NULL,
        NULL, -1, -1, -1, (int[]){socket, library}, (int[]){SERVER_SOCKET, SERVER_LIBRARY}, 2,
        process, NULL, NULL, NULL, NULL);
}

Server *server_start(const char *clang)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return NULL;
    g_auto(Descriptor) theirs = ends[1];
    g_auto(Descriptor) library =
        scratch_copy(SERVER_LIBRARIES->bytes, SERVER_LIBRARIES->size, NULL);
    Server server = {.socket = ends[0]};
    if (library >= 0 && spawn(clang, theirs, library, &server.process))
        return g_memdup2(&server, sizeof server);
    close(server.socket);
    return NULL;
}

void server_stop(Server *server)
{
    close(server->socket);
    while (waitpid(server->process, NULL, 0) < 0 && errno == EINTR)
        continue;
    g_free(server);
}

/* Negative if it cannot be written. A response file drops empty words. */
static int response_file(char *const *arguments)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (; *arguments; arguments++) {
        if (!**arguments)
            return -1;
        for (const char *c = *arguments; *c; c++) {
            g_string_append_c(text, '\\');
            g_string_append_c(text, *c);
        }
        g_string_append_c(text, ' ');
    }
    return scratch_copy(text->str, text->len, NULL);
}

static bool send_files(int socket, const int files[SERVER_FILE_COUNT])
{
    size_t size = SERVER_FILE_COUNT * sizeof(int);
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(SERVER_FILE_COUNT * sizeof(int))] = {0};
    struct msghdr message = {
        .msg_iov = &(struct iovec){&(char){0}, 1},
        .msg_iovlen = 1,
        .msg_control = control,
        .msg_controllen = sizeof control,
    };
    struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    *header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(size), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(header), files, size);
    return sendmsg(socket, &message, MSG_NOSIGNAL) == 1;
}

bool server_run(const Server *server, char *const *arguments, const char *directory,
                ClangFiles files, int *status)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    g_auto(Descriptor) answer = ends[0];
    g_auto(Descriptor) folder = open(directory, O_PATH | O_CLOEXEC);
    g_auto(Descriptor) words = response_file(arguments);
    const int request[SERVER_FILE_COUNT] = {
        [SERVER_FOLDER] = folder,
        [SERVER_OUTPUT] = files.output,
        [SERVER_DIAGNOSTICS] = files.diagnostics,
        [SERVER_DEPENDENCIES] = files.dependencies,
        [SERVER_ARGUMENTS] = words,
        [SERVER_ANSWER] = ends[1],
    };
    bool sent = folder >= 0 && words >= 0 && send_files(server->socket, request);
    close(ends[1]);
    int code = 0;
    if (!sent || TEMP_FAILURE_RETRY(recv(answer, &code, sizeof code, 0)) != sizeof code)
        return false;
    *status = W_EXITCODE(code & 0xFF, 0);
    return true;
}
