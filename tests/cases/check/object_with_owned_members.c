/* A constructor and two destructors, of which one forgets a member. */
/* Fails with: b, c */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct user {
    char *name;
    int age;
    int logins;
};

static struct user *user_new(const char *name)
{
    struct user *user = malloc(sizeof *user); //@ safe memory-leak
    if (!user) {
        return NULL;
    }
    user->name = strdup(name); //@ bug memory-leak
    if (!user->name) {
        free(user);
        return NULL;
    }
    user->age = 30;
    return user;
}

static void user_free(struct user *user)
{
    free(user->name); //@ safe use-after-free
    free(user);       //@ safe invalid-free
}

int main(void)
{
    int mode = getchar();
    struct user *user = user_new("ada");

    if (!user) {
        return 1;
    }
    printf("%s %d\n", user->name, user->age); //@ safe uninitialized
    if (mode == 'b') {
        free(user);
        return 0;
    }
    if (mode == 'c' && user->logins > 0) { //@ certain uninitialized
        puts("back again");
    }
    user_free(user);
    return 0;
}
