/* Loads an engine on Windows as CheckerBoard does, and has it play both sides for 20 plies. It prints each status line. */

#include <stdio.h>
#include <string.h>
#include <windows.h>

typedef int(WINAPI *Command)(char *, char *);
typedef int(WINAPI *GetMove)(int[8][8], int, double, char *, int *, int, int, void *);

int main(int count, char **words) {
    HMODULE library = count == 2 ? LoadLibraryA(words[1]) : NULL;
    if (!library) return 1;
    Command command = (Command)(void *)GetProcAddress(library, "enginecommand");
    GetMove get_move = (GetMove)(void *)GetProcAddress(library, "getmove");
    char reply[1024];
    if (!command || !get_move || !command("get gametype", reply) || strcmp(reply, "21")) return 2;
    int board[8][8] = {0}, before[8][8], play_now = 0;
    for (int x = 0; x < 8; x++)
        for (int y = 0; y < 8; y++) board[x][y] = (x + y) % 2 ? 0 : y < 3 ? 6 : y > 4 ? 5 : 0;
    for (int ply = 0; ply < 20; ply++) {
        memcpy(before, board, sizeof board);
        get_move(board, 2 - ply % 2, 0.01, reply, &play_now, ply == 0, 0, NULL);
        if (!memcmp(before, board, sizeof board)) return 3;
        puts(reply);
    }
    return 0;
}
