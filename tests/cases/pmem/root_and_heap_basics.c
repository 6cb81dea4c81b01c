/* One pointer to the pool's root object, one to the heap, one to the stack. */
#include <libpmemobj.h>
#include <stdlib.h>

struct root {
    int boots;
    long history[8];
};

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    PMEMobjpool *pop = pmemobj_create(argv[1], "case", PMEMOBJ_MIN_POOL, 0600);
    if (pop == NULL)
        return 1;
    struct root *root = pmemobj_direct(pmemobj_root(pop, sizeof(*root)));
    struct root *copy = malloc(sizeof(*copy));
    if (root == NULL || copy == NULL)
        abort();
    int local = 0;
    int *on_stack = &local;
    long *inside = root->history + 3;

    root->boots = 1; //@ store strong
    *inside = 40;    //@ store strong
    copy->boots = 2; //@ store not
    *on_stack = 3;   //@ store not
    pmemobj_persist(pop, root, sizeof(*root));

    long sum = root->history[3]; //@ load strong
    sum += copy->boots;          //@ load not
    sum += *on_stack;            //@ load not

    free(copy);
    pmemobj_close(pop);
    return sum == 45 ? 0 : 1;
}
