/* Loaded into clang, this lets one start serve many compilations.
 *
 * Starting clang means relocating and initialising its libraries, which takes longer than compiling
 * a file of a thousand lines. This constructor runs after that and before main. It forks for each
 * request, and only the copies return, so each compilation is an ordinary run of clang. */
#include "server.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static bool receive(int files[SERVER_FILE_COUNT])
{
    char byte = 0;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(SERVER_FILE_COUNT * sizeof(int))];
    struct msghdr message = {
        .msg_iov = &(struct iovec){&byte, 1},
        .msg_iovlen = 1,
        .msg_control = control,
        .msg_controllen = sizeof control,
    };
    if (recvmsg(SERVER_SOCKET, &message, 0) != 1 || (message.msg_flags & MSG_CTRUNC) ||
        !CMSG_FIRSTHDR(&message))
        return false;
    memcpy(files, CMSG_DATA(CMSG_FIRSTHDR(&message)), SERVER_FILE_COUNT * sizeof(int));
    return true;
}

/* Runs after clang has closed its outputs, and spares the libraries' destructors. */
static void answer(int status, void *unused)
{
    (void)unused;
    fcntl(SERVER_ANSWER, F_SETFL, 0);
    send(SERVER_ANSWER, &status, sizeof status, MSG_NOSIGNAL);
    _exit(status);
}

/* When the asker goes away, its socket closes and SIGIO ends the compilation. */
static bool follow_asker(void)
{
    char byte = 0;
    return fcntl(SERVER_ANSWER, F_SETOWN, getpid()) == 0 &&
           fcntl(SERVER_ANSWER, F_SETFL, O_ASYNC) == 0 &&
           recv(SERVER_ANSWER, &byte, 1, MSG_DONTWAIT) != 0;
}

static bool become_compilation(const int files[SERVER_FILE_COUNT])
{
    close(SERVER_SOCKET);
    for (int i = SERVER_OUTPUT; i < SERVER_FILE_COUNT; i++)
        if (dup2(files[i], i) < 0 || close(files[i]) != 0)
            return false;
    return fchdir(files[SERVER_FOLDER]) == 0 && follow_asker() && on_exit(answer, NULL) == 0;
}

__attribute__((constructor)) static void serve(void)
{
    unsetenv("LD_PRELOAD");
    /* With their final numbers taken, the descriptors of a request arrive under others. */
    for (int i = SERVER_DEPENDENCIES; i < SERVER_FILE_COUNT; i++)
        dup2(STDIN_FILENO, i);
    int files[SERVER_FILE_COUNT];
    while (receive(files)) {
        if (fork() == 0) {
            if (!become_compilation(files))
                _exit(EXIT_FAILURE);
            return;
        }
        for (int i = 0; i < SERVER_FILE_COUNT; i++)
            close(files[i]);
        while (waitpid(-1, NULL, WNOHANG) > 0)
            continue;
    }
    close(SERVER_SOCKET);
    while (wait(NULL) > 0)
        continue;
    _exit(EXIT_SUCCESS);
}
