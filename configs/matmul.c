/* Multiplies a matrix by another's transpose, in square blocks. */
#include <stdio.h>

#ifndef BLOCK
#define BLOCK 64
#endif
#define SIZE 768 /* a multiple of BLOCK */

static float a[SIZE][SIZE], b[SIZE][SIZE], product[SIZE][SIZE];

static void multiply_block(int row, int column, int depth) {
    for (int i = row; i < row + BLOCK; i++)
        for (int j = column; j < column + BLOCK; j++) {
            float sum = 0;
            for (int k = depth; k < depth + BLOCK; k++)
                sum += a[i][k] * b[j][k];
            product[i][j] += sum;
        }
}

int main(void) {
    for (int i = 0; i < SIZE; i++)
        for (int j = 0; j < SIZE; j++) {
            a[i][j] = (i + j) % 7;
            b[i][j] = (i * j) % 5;
        }
    for (int row = 0; row < SIZE; row += BLOCK)
        for (int column = 0; column < SIZE; column += BLOCK)
            for (int depth = 0; depth < SIZE; depth += BLOCK)
                multiply_block(row, column, depth);

    double checksum = 0;
    for (int i = 0; i < SIZE; i++)
        for (int j = 0; j < SIZE; j++)
            checksum += product[i][j];
    printf("checksum: %.0f\n", checksum);
    return 0;
}
