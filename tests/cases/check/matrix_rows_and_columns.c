/* A matrix that is not square, with its indices in the right order and swapped. */
/* Fails with: b, c9 */
#include <stdio.h>

enum {
    ROWS = 3,
    COLUMNS = 5
};

static int trace(int grid[ROWS][COLUMNS])
{
    int sum = 0;
    for (int i = 0; i < ROWS; i++) {
        sum += grid[i][i]; //@ safe uninitialized
    }
    return sum;
}

int main(void)
{
    int grid[ROWS][COLUMNS];
    int mode = getchar();

    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++) {
            grid[row][column] = row * column; //@ safe out-of-bounds
        }
    }
    if (mode == 'b') {
        for (int row = 0; row < ROWS; row++) {
            for (int column = 0; column < COLUMNS; column++) {
                printf("%d ", grid[column][row]); //@ bug out-of-bounds
            }
        }
    } else if (mode == 'c') {
        int column = getchar() - '0';
        if (column >= 0 && column <= 9) {
            return grid[0][column]; //@ bug out-of-bounds
        }
    }
    return trace(grid) != 5;
}
