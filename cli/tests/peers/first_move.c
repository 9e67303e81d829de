/* An engine with CheckerBoard's interface that plays the first legal move that it finds. It shares no code with Blondie.
 * `set fault crash` and `set fault cheat` make it go wrong, and `set fault load` makes its first search slow. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { WHITE = 1, BLACK = 2, MAN = 4, KING = 8, UNKNOWN = 3 };

static char fault[256];

static int holds(int board[8][8], int x, int y, int wanted) {
    return x >= 0 && x < 8 && y >= 0 && y < 8 && (board[x][y] & (WHITE | BLACK)) == wanted;
}

/* Moves the piece on a square by `reach` squares, and jumps on if that is 2. Returns whether it could. */
static int play(int board[8][8], int x, int y, int reach) {
    int piece = board[x][y], colour = piece & (WHITE | BLACK);
    for (int way = 0; way < 4; way++) {
        int dx = way & 1 ? 1 : -1, dy = way & 2 ? 1 : -1, to_x = x + reach * dx, to_y = y + reach * dy;
        if ((piece & MAN && (dy > 0) != (colour == BLACK)) || !holds(board, to_x, to_y, 0)) continue;
        if (reach == 2 && !holds(board, x + dx, y + dy, colour ^ (WHITE | BLACK))) continue;
        int is_crowned = piece & MAN && (to_y == 0 || to_y == 7);
        board[x][y] = board[x + dx][y + dy] = 0;
        board[to_x][to_y] = is_crowned ? colour | KING : piece;
        if (reach == 2 && !is_crowned) play(board, to_x, to_y, 2);
        return 1;
    }
    return 0;
}

int getmove(int board[8][8], int colour, double seconds, char status[1024], int *play_now, int info, int more, void *move) {
    (void)play_now, (void)info, (void)more, (void)move;
    snprintf(status, 1024, "had %g seconds", seconds);
    puts("done move=1-5 is what a careless engine prints");
    fflush(stdout);
    if (!strcmp(fault, "crash")) abort();
    if (!strcmp(fault, "load")) fault[0] = 0, sleep(3);
    if (!strcmp(fault, "cheat")) board[0][0] = 0;
    for (int reach = 2; reach > 0; reach--)
        for (int square = 0; square < 64; square++)
            if (holds(board, square / 8, square % 8, colour) && play(board, square / 8, square % 8, reach)) return UNKNOWN;
    return UNKNOWN;
}

int enginecommand(char command[256], char reply[1024]) {
    strcpy(reply, strcmp(command, "get gametype") ? "?" : "21");
    return reply[0] != '?' || sscanf(command, "set fault %255s", fault) == 1;
}
