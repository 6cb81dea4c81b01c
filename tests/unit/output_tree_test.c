/* A tree is written whole or not at all. This program's own `rename` takes the place of the C
 * library's, so that a test can say what happens at each. */
#include "output/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <cmocka.h>

enum {
    WORKS = 0,
    FAILS = -1, /* Any other outcome is a signal that comes just before the rename. */
    FILES = 3,
    MODE = 0640,
};

int rename(const char *old, const char *new)
{
    int outcome = mock_type(int);
    if (outcome == FAILS) {
        errno = EIO;
        return -1;
    }
    if (outcome != WORKS)
        (void)raise(outcome);
    return renameat(AT_FDCWD, old, AT_FDCWD, new);
}

typedef struct {
    char *folder;
    TreeFile files[FILES];
} Tree;

/* a.c and z.c exist; the file between them and its folder do not. */
static int set_up(void **state)
{
    static const char *const names[FILES] = {"a.c", "sub/b.c", "z.c"};
    Tree *tree = *state = g_new0(Tree, 1);
    tree->folder = g_dir_make_tmp("whither-XXXXXX", NULL);
    for (int i = 0; i < FILES; i++) {
        TreeFile *file = &tree->files[i];
        file->path = g_build_filename(tree->folder, names[i], NULL);
        file->bytes = g_bytes_new_static("new", 3);
        file->like = tree->files[0].path;
        if (i == 1)
            continue;
        assert_true(
            g_file_set_contents_full(file->path, "old", -1, G_FILE_SET_CONTENTS_NONE, MODE, NULL));
        assert_int_equal(chmod(file->path, MODE), 0);
    }
    return 0;
}

/* Fails if a temporary file is left. */
static int tear_down(void **state)
{
    g_autofree Tree *tree = *state;
    g_autofree char *folder = tree->folder;
    g_autofree char *sub = g_path_get_dirname(tree->files[1].path);
    for (int i = 0; i < FILES; i++) {
        g_unlink(tree->files[i].path);
        g_free((char *)tree->files[i].path);
        g_bytes_unref(tree->files[i].bytes);
    }
    g_rmdir(sub);
    return g_rmdir(folder);
}

static void assert_holds(const TreeFile *file, const char *expected)
{
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(file->path, &text, NULL, NULL));
    assert_string_equal(text, expected);
    struct stat status;
    assert_int_equal(stat(file->path, &status), 0);
    assert_int_equal(status.st_mode & ALLPERMS, MODE);
}

static void failed_rename_is_undone(void **state)
{
    const Tree *tree = *state;
    will_return_count(rename, WORKS, 2);
    will_return(rename, FAILS);
    will_return(rename, WORKS);
    g_autoptr(GError) error = NULL;
    assert_false(tree_write(tree->files, FILES, &error));
    assert_true(g_pattern_match_simple("cannot write */z.c: *", error->message));
    assert_holds(&tree->files[0], "old");
    assert_holds(&tree->files[2], "old");
    g_autofree char *sub = g_path_get_dirname(tree->files[1].path);
    assert_false(g_file_test(sub, G_FILE_TEST_EXISTS));
}

static void failed_undo_is_told(void **state)
{
    const Tree *tree = *state;
    will_return(rename, WORKS);
    will_return_count(rename, FAILS, 2);
    g_autoptr(GError) error = NULL;
    assert_false(tree_write(tree->files, FILES, &error));
    assert_true(
        g_pattern_match_simple("*/a.c stays rewritten; cannot write */b.c: *", error->message));
    assert_holds(&tree->files[0], "new");
    assert_holds(&tree->files[2], "old");
}

static void assert_signal_waits(const Tree *tree, int number)
{
    pid_t child = fork();
    if (child == 0) {
        (void)signal(number, SIG_DFL);
        will_return(rename, WORKS);
        will_return(rename, number);
        will_return(rename, WORKS);
        tree_write(tree->files, FILES, NULL);
        _exit(0);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == number);
    for (int i = 0; i < FILES; i++)
        assert_holds(&tree->files[i], "new");
}

static void interrupt_waits_for_all_files(void **state)
{
    assert_signal_waits(*state, SIGINT);
}

static void termination_waits_for_all_files(void **state)
{
    assert_signal_waits(*state, SIGTERM);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(failed_rename_is_undone, set_up, tear_down),
        cmocka_unit_test_setup_teardown(failed_undo_is_told, set_up, tear_down),
        cmocka_unit_test_setup_teardown(interrupt_waits_for_all_files, set_up, tear_down),
        cmocka_unit_test_setup_teardown(termination_waits_for_all_files, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
