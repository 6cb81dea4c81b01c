/* Two functions unwind with labels; one jumps a rung too far, and one frees twice. */
/* Fails with: b!, c! */
#include <stdio.h>
#include <stdlib.h>

static int tidy(int key)
{
    int status = 1;
    char *head = malloc(8); //@ safe memory-leak
    if (!head) {
        goto out;
    }
    char *body = malloc(64); //@ safe memory-leak
    if (!body) {
        goto free_head;
    }
    if (key == '!') {
        goto free_body;
    }
    head[0] = body[0] = 'x'; //@ safe null-dereference
    status = 0;
free_body:
    free(body); //@ safe invalid-free
free_head:
    free(head); //@ safe invalid-free
out:
    return status;
}

static int skips_a_rung(int key)
{
    int status = 1;
    char *head = malloc(8); //@ safe memory-leak
    if (!head) {
        return 1;
    }
    char *body = malloc(64); //@ bug memory-leak
    if (!body || key == '!') {
        goto free_head;
    }
    status = 0;
    free(body);
free_head:
    free(head);
    return status;
}

static int frees_early(int key)
{
    char *body = malloc(64);
    if (key == '!') {
        free(body);
        goto out;
    }
    puts("fine");
out:
    free(body); //@ bug invalid-free
    return 0;
}

int main(void)
{
    int mode = getchar();
    int key = getchar();

    if (mode == 'a') {
        return tidy(key);
    }
    return mode == 'b' ? skips_a_rung(key) : frees_early(key);
}
