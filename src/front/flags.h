/* Reduces a compiler's command line to the flags that bear on what the program means. */
#ifndef WHITHER_FRONT_FLAGS_H
#define WHITHER_FRONT_FLAGS_H

#include <glib.h>
#include <stdbool.h>

typedef struct {
    GPtrArray *kept;
    char *language; /* From -x, or "c++" for such a compiler; null if the file's name decides. */
    char *output;   /* From -o. */
    char *operand;  /* The first word that is no flag. */
} Flags;

void flags_clear(Flags *flags);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Flags, flags_clear)

/* Adds `words` to `flags`, which starts zeroed. Response files are looked for in `directory`. */
bool flags_add(Flags *flags, char *const *words, const char *directory, GError **error);

/* The same for a whole command, which starts with launchers and a compiler. Runs none of them. */
bool flags_add_command(Flags *flags, char *const *words, const char *directory, GError **error);

/* Moves the flags that clang's `diagnostics` call unknown or unsupported from `flags` to
 * `rejected`. False if there are none. */
bool flags_drop_rejected(GPtrArray *flags, const char *diagnostics, GPtrArray *rejected);

#endif
