/* Rows and columns are inputs, and the cells lie in one block. */
/* Fails with: 3 4b, 3 4c */
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    int rows;
    int columns;
    if (scanf("%d %d", &rows, &columns) != 2 || rows < 1 || columns < 1 || rows > 100 ||
        columns > 100) {
        return 1;
    }
    int *cells = calloc((size_t)rows * (size_t)columns, sizeof *cells);
    if (!cells) {
        return 1;
    }
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column < columns; column++) {
            cells[(row * columns) + column] = row; //@ safe out-of-bounds
        }
    }
    int mode = getchar();
    for (int row = 0; mode == 'b' && row < rows; row++) {
        cells[(row * columns) + columns] = 0; //@ bug out-of-bounds
    }
    for (int row = 0; mode == 'c' && row <= rows; row++) {
        cells[(size_t)row * (size_t)columns] = 0; //@ bug out-of-bounds
    }
    free(cells);
    return 0;
}
