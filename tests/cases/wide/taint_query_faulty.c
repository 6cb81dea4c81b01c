/* A name goes into an SQL query bare, and into another as a bound value. */
#include <sqlite3.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    sqlite3 *db;
    sqlite3_stmt *find;

    if (argc < 2 || sqlite3_open("users.db", &db) != SQLITE_OK) //@ safe tainted-sink
        return 1;
    char *sql = sqlite3_mprintf("DELETE FROM users WHERE name = '%s'", argv[1]);
    sqlite3_exec(db, sql, NULL, NULL, NULL); //@ bug tainted-sink
    sqlite3_free(sql);

    sqlite3_prepare_v2(db, "SELECT id FROM users WHERE name = ?", -1, &find, NULL); //@ safe tainted-sink
    sqlite3_bind_text(find, 1, argv[1], -1, SQLITE_STATIC);
    sqlite3_step(find);
    sqlite3_finalize(find);
    return sqlite3_close(db);
}
