/* The files to load: what the user's inputs come to once folders and databases are opened. */
#ifndef WHITHER_FRONT_SOURCE_H
#define WHITHER_FRONT_SOURCE_H

#include <glib.h>
#include <stdbool.h>

typedef enum {
    SOURCE_C,
    SOURCE_PREPROCESSED,
    SOURCE_LLVM,
    SOURCE_OTHER,
} SourceKind;

typedef struct Source {
    SourceKind kind;
    char *name;         /* For messages. */
    char *path;         /* Absolute, without symbolic links. */
    char *directory;    /* Where the compiler runs. */
    char *spelling;     /* How the compiler is told of the file, which __FILE__ shows. */
    GPtrArray *flags;   /* Those of the project and the user that bear on the meaning. */
    GPtrArray *outputs; /* The object files that the build makes of it, as absolute paths. */
    goffset size;

    /* For a variant that holds probes. It owns neither, and is never cached. */
    GHashTable *overlay;           /* From paths to the GBytes that stand in for those files. */
    const struct Source *fallback; /* What to compile instead if this does not compile. */
} Source;

/* By the ending of the name. */
SourceKind source_kind(const char *file);

/* `directory` is absolute. Fails unless the file can be read. */
Source *source_new(SourceKind kind, const char *directory, const char *spelling, GError **error);
void source_free(Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)

/* Whether `file` is its path or, if there is no such file, the end of its path. */
bool source_is_called(const Source *source, const char *file);

/* The folder that holds the objects of its target: CMakeFiles/NAME.dir/ for CMake, NAME.p/ for
 * Meson. Null for other builds. */
char *source_target(const Source *source);

/* Whether the build puts an object of it in `folder`, which may be null. */
bool source_in_target(const Source *source, const char *folder);

/* Adds the folders of its -I and -iquote that exist and are not yet in `folders`, as real paths. */
void source_add_header_folders(const Source *source, GPtrArray *folders);

/* A path for people: relative if it lies below the current folder. */
char *path_for_message(const char *path);

/* `path` as seen from `directory`. Keeps "..", whose meaning depends on symbolic links. */
char *path_from(const char *directory, const char *path);

/* The first few of `names`, with commas, and how many more there are. */
char *list_for_message(const GPtrArray *names);

/* A text file's content without its byte order mark. */
char *read_text(const char *path, gsize *length, GError **error);

#endif
