/* A request is copied whole, and its fixed member is opened. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct request {
    char user[32];
    char log[32];
    int tries;
};

static FILE *open_log(const struct request *request)
{
    return fopen(request->log, "a"); //@ safe tainted-sink
}

int main(void)
{
    struct request first = {"", "requests.log", 0};
    const char *user = getenv("USER");

    if (user)
        strncpy(first.user, user, sizeof first.user - 1);
    struct request second = first;
    FILE *log = open_log(&second);
    return log ? fclose(log) : 1;
}
