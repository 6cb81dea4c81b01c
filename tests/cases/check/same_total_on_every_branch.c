/* Three branches compute the same total by different routes; the number of
   coins differs between them. */
#include <assert.h>
#include <stdio.h>

static int worth(int coins, int face)
{
    return coins * face;
}

int main(void)
{
    int choice = getchar();
    int coins;
    int total;

    if (choice == 'q') {
        coins = 4;
        total = worth(coins, 25);
    } else if (choice == 'd') {
        coins = 10;
        total = worth(coins, 10);
    } else {
        coins = 3;
        total = worth(1, 50) + worth(2, 25);
    }
    assert(total == 100);              //@ safe assertion
    assert(coins >= 3 && coins <= 10); //@ safe assertion

    int check = getchar();
    if (check == 'x') {
        assert(coins < 10); //@ bug assertion
    } else if (check == 'y') {
        assert(total < coins); //@ certain assertion
    }
    return 0;
}
