/* Parses the units side by side, one libclang index to a thread. The result does not depend on the
 * order in which they end. */
#include "base/error.h"
#include "front/compile.h"
#include "syntax/crash.h"
#include "syntax/reader.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

enum {
    STACK_SIZE = 16 << 20 /* Twice what clang gives itself, whatever `ulimit -s` says. */
};

typedef struct {
    Libclang clang;
    Syntax *syntax;
    GError **errors; /* By unit. */
    int next;
} Work;

static CXTranslationUnit try_parse(const Libclang *clang, CXIndex index, const Source *source,
                                   const GPtrArray *rejected)
{
    g_auto(GStrv) command = compile_parse_command(source, rejected);
    CXTranslationUnit parsed = NULL;
    stack_t before = crash_blame(source->name);
    clang->parseTranslationUnit2FullArgv(index, NULL, (const char *const *)command,
                                         (int)g_strv_length(command), NULL, 0,
                                         CXTranslationUnit_DetailedPreprocessingRecord, &parsed);
    crash_release(before);
    return parsed;
}

/* Complaints about flags have no place, and clang goes on without those flags. */
static bool is_free_of_errors(const Libclang *clang, CXTranslationUnit parsed, const Source *source,
                              GError **error)
{
    bool ok = true;
    for (unsigned i = 0; ok && i < clang->getNumDiagnostics(parsed); i++) {
        CXDiagnostic diagnostic = clang->getDiagnostic(parsed, i);
        CXFile file = NULL;
        clang->getFileLocation(clang->getDiagnosticLocation(diagnostic), &file, NULL, NULL, NULL);
        if (file && clang->getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error) {
            CXString text = clang->formatDiagnostic(diagnostic, CXDiagnostic_DisplaySourceLocation);
            ok = fail(error, "%s: libclang cannot parse it: %s", source->name,
                      clang->getCString(text));
            clang->disposeString(text);
        }
        clang->disposeDiagnostic(diagnostic);
    }
    return ok;
}

/* Some flags stop libclang without a word; the compiler tells which. */
static CXTranslationUnit parse(const Libclang *clang, CXIndex index, const Source *source,
                               GError **error)
{
    CXTranslationUnit parsed = try_parse(clang, index, source, NULL);
    if (parsed)
        return parsed;
    g_auto(Compilation) compilation = {0};
    int output = scratch_file(error);
    if (output < 0)
        return NULL;
    bool compiles = compile_to_bitcode(source, output, &compilation, error);
    close(output);
    parsed = compiles ? try_parse(clang, index, source, compilation.rejected) : NULL;
    if (compiles && !parsed)
        fail(error, "%s: libclang cannot parse it", source->name);
    return parsed;
}

static enum CXChildVisitResult read_top_level(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                              void *data)
{
    Reader *reader = data;
    if (reader->clang->isDeclaration(cursor.kind))
        decls_read(reader, cursor, NULL);
    return reader->too_deep ? CXChildVisit_Break : CXChildVisit_Continue;
}

static void finish_unit(Reader *reader)
{
    origins_finish(reader);
    nodes_finish(reader);
    decls_finish(reader);
    files_find_pragmas(reader);
    lines_find_uses(reader);
    macros_find_hidden(reader);
}

static void read_unit(const Libclang *clang, CXTranslationUnit parsed, SyntaxUnit *unit,
                      GError **error)
{
    g_autoptr(GHashTable) views = g_hash_table_new_full(NULL, NULL, NULL, view_free);
    g_autoptr(GHashTable) decls = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) latest = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) types = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) derived = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) answers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    CXTargetInfo target = clang->getTranslationUnitTargetInfo(parsed);
    Reader reader = {.clang = clang,
                     .parsed = parsed,
                     .unit = unit,
                     .tables = unit->tables,
                     .arena = &unit->tables->arena,
                     .pointer_size = (uint32_t)clang->TargetInfo_getPointerWidth(target) / 8,
                     .views = views,
                     .decls = decls,
                     .latest = latest,
                     .visited = visited,
                     .types = types,
                     .derived_types = derived,
                     .macro_answers = answers};
    clang->TargetInfo_dispose(target);
    files_read(&reader);
    macros_read(&reader);
    clang->visitChildren(clang->getTranslationUnitCursor(parsed), read_top_level, &reader);
    if (!reader.too_deep)
        finish_unit(&reader);
    if (reader.too_deep)
        fail(error, "%s: statements, expressions, types or macros nest more than %d deep",
             unit->source->name, READER_DEPTH_LIMIT);
    vec_free(&reader.extents);
    vec_free(&reader.locals);
    vec_free(&reader.pending);
}

static void *parse_units(void *data)
{
    Work *work = data;
    const Libclang *clang = &work->clang;
    CXIndex index = clang->createIndex(false, false);
    for (uint32_t i;
         (i = (uint32_t)g_atomic_int_add(&work->next, 1)) < work->syntax->units.count;) {
        SyntaxUnit *unit = work->syntax->units.items[i];
        if (unit->source->kind == SOURCE_LLVM)
            continue;
        CXTranslationUnit parsed = parse(clang, index, unit->source, &work->errors[i]);
        if (parsed && is_free_of_errors(clang, parsed, unit->source, &work->errors[i]))
            read_unit(clang, parsed, unit, &work->errors[i]);
        clang->disposeTranslationUnit(parsed);
        if (work->errors[i]) /* The first error counts, and all earlier units are under way. */
            g_atomic_int_set(&work->next, (int)work->syntax->units.count);
    }
    clang->disposeIndex(index);
    return NULL;
}

/* A pool would keep its threads, and the front end forks. */
static void run_threads(Work *work, unsigned count)
{
    crash_prepare(&work->clang);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    g_autofree pthread_t *threads = g_new(pthread_t, count);
    unsigned started = 0;
    while (started < count &&
           pthread_create(&threads[started], &attributes, parse_units, work) == 0)
        started++;
    pthread_attr_destroy(&attributes);
    if (!started)
        parse_units(work);
    while (started)
        pthread_join(threads[--started], NULL);
    work->clang.toggleCrashRecovery(false); /* Takes its signal handlers away. */
}

static SyntaxUnit *unit_new(Syntax *syntax, const Source *source)
{
    SyntaxTables *tables = g_new(SyntaxTables, 1);
    *tables = (SyntaxTables){
        .shared = syntax->shared,
        .strings = g_string_chunk_new(1 << 16),
        .names =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
        .macros = g_hash_table_new(g_str_hash, g_str_equal),
        .includes = g_hash_table_new(NULL, NULL),
        .skipped_words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                               (GDestroyNotify)g_hash_table_unref),
        .ambiguous = g_hash_table_new(NULL, NULL),
    };
    SyntaxUnit *unit = g_new(SyntaxUnit, 1);
    *unit = (SyntaxUnit){.index = syntax->units.count, .source = source, .tables = tables};
    return unit;
}

static void unit_free(SyntaxUnit *unit)
{
    VEC_EACH(decl, &unit->decls)
        vec_free(&decl_to_fill(*decl)->uses);
    vec_free(&unit->decls);
    vec_free(&unit->functions);
    vec_free(&unit->nodes);
    vec_free(&unit->skipped);
    vec_free(&unit->hidden);
    vec_free(&unit->pragmas);
    vec_free(&unit->line_uses);
    vec_free(&unit->counter_uses);
    SyntaxTables *tables = unit->tables;
    g_hash_table_unref(tables->names);
    g_hash_table_unref(tables->macros);
    g_hash_table_unref(tables->includes);
    g_hash_table_unref(tables->skipped_words);
    g_hash_table_unref(tables->ambiguous);
    g_string_chunk_free(tables->strings);
    arena_free(&tables->arena);
    g_free(tables);
    g_free(unit);
}

static void file_free(void *data)
{
    SyntaxFile *file = data;
    g_free((char *)file->path);
    g_free((char *)file->bytes);
    vec_free(&file->units);
    vec_free(&file->lines);
    g_free(file);
}

static int compare_paths(const void *left, const void *right, void *data G_GNUC_UNUSED)
{
    return strcmp((*(SyntaxFile *const *)left)->path, (*(SyntaxFile *const *)right)->path);
}

static void list_files(Syntax *syntax)
{
    GHashTableIter files;
    void *file = NULL;
    g_hash_table_iter_init(&files, syntax->shared->files);
    while (g_hash_table_iter_next(&files, NULL, &file))
        vec_push(&syntax->files, file);
    vec_sort(&syntax->files, compare_paths, NULL);
    for (uint32_t i = 0; i < syntax->files.count; i++) {
        syntax->files.items[i]->index = i;
        ids_sort_unique(&syntax->files.items[i]->units);
    }
}

Syntax *syntax_parse(const GPtrArray *sources, unsigned jobs, GError **error)
{
    g_autoptr(Syntax) syntax = g_new0(Syntax, 1);
    syntax->shared = g_new0(SyntaxShared, 1);
    g_mutex_init(&syntax->shared->lock);
    syntax->shared->files = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, file_free);
    syntax->shared->words =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    for (guint i = 0; i < sources->len; i++) {
        SyntaxUnit *unit = unit_new(syntax, sources->pdata[i]);
        vec_push(&syntax->units, unit);
    }
    g_autofree GError **errors = g_new0(GError *, sources->len);
    Work work = {.syntax = syntax, .errors = errors};
    if (!libclang_open(&work.clang, error))
        return NULL;
    run_threads(&work, MAX(MIN(jobs, sources->len), 1));
    bool ok = true;
    for (guint i = 0; i < sources->len; i++) {
        if (errors[i])
            g_propagate_error(ok ? error : NULL, errors[i]);
        ok = ok && !errors[i];
    }
    list_files(syntax);
    return ok ? g_steal_pointer(&syntax) : NULL;
}

void syntax_free(Syntax *syntax)
{
    if (!syntax)
        return;
    VEC_EACH(unit, &syntax->units)
        unit_free(*unit);
    vec_free(&syntax->units);
    vec_free(&syntax->files);
    g_hash_table_unref(syntax->shared->words);
    g_hash_table_unref(syntax->shared->files);
    g_mutex_clear(&syntax->shared->lock);
    g_free(syntax->shared);
    g_free(syntax);
}
