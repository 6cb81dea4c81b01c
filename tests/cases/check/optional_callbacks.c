/* Hooks in a struct are optional, and get a context of their own type. */
/* Fails with: b, c */
#include <stdio.h>

struct hooks {
    void (*on_item)(void *context, int item);
    void (*on_end)(void *context);
    void *context;
};

static void add_item(void *context, int item)
{
    int *total = context;
    *total += item; //@ safe null-dereference
}

static void count_item(void *context, int item)
{
    int *count = context;
    *count += item != 0; //@ certain null-dereference
}

static void run(const struct hooks *hooks)
{
    for (int item = 1; item <= 3; item++) {
        hooks->on_item(hooks->context, item); //@ safe null-dereference
    }
    if (hooks->on_end) {
        hooks->on_end(hooks->context); //@ certain dead-code
    }
}

static void finish(const struct hooks *hooks)
{
    hooks->on_end(hooks->context); //@ certain null-dereference
}

int main(void)
{
    int total = 0;
    struct hooks adding = {.on_item = add_item, .context = &total};
    struct hooks counting = {.on_item = count_item};
    int mode = getchar();

    run(&adding);
    if (mode == 'b') {
        finish(&adding);
    } else if (mode == 'c') {
        run(&counting);
    }
    return 60 / total; //@ safe division-by-zero
}
