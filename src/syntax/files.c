/* The files of a unit: how they include each other, what #if leaves out, and our pragma. */
#include "syntax/reader.h"

#include <stdlib.h>
#include <string.h>

#define PRAGMA_FAMILY "EMX_TRANSFORMATION"
#define PRAGMA_NAME "PtrResolve"

const char *reader_string(Reader *reader, CXString string)
{
    const char *text = reader->clang->getCString(string);
    const char *kept = g_string_chunk_insert_const(reader->tables->strings, text ? text : "");
    reader->clang->disposeString(string);
    return kept;
}

void view_free(void *view)
{
    vec_free(&((View *)view)->invocations);
    g_free(view);
}

static void load_bytes(Reader *reader, CXFile handle, SyntaxFile *file)
{
    size_t size = 0;
    const char *bytes = reader->clang->getFileContents(reader->parsed, handle, &size);
    char *copy = g_malloc0(size + 1);
    if (bytes)
        memcpy(copy, bytes, size);
    file->bytes = copy;
    file->size = (uint32_t)size;
    text_find_lines(file);
    GHashTable *words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    text_add_words((SyntaxRange){file, 0, file->size}, words);
    g_hash_table_insert(reader->tables->shared->words, file, words);
}

/* A file that any unit takes for a system header has no tree there, so it counts as one. */
static SyntaxFile *share_file(Reader *reader, CXFile handle, bool is_users)
{
    const char *name = reader_string(reader, reader->clang->getFileName(handle));
    g_autofree char *path = path_from(reader->unit->source->directory, name);
    g_autofree char *real = realpath(path, NULL);
    SyntaxShared *shared = reader->tables->shared;
    g_mutex_lock(&shared->lock);
    SyntaxFile *file = g_hash_table_lookup(shared->files, real ? real : path);
    if (!file) {
        file = g_new0(SyntaxFile, 1);
        file->path = g_strdup(real ? real : path);
        g_hash_table_insert(shared->files, (char *)file->path, file);
    }
    file->system |= !is_users;
    if (is_users && !file->bytes)
        load_bytes(reader, handle, file);
    vec_push(&file->units, reader->unit->index);
    g_mutex_unlock(&shared->lock);
    return file;
}

static View *view_of(Reader *reader, CXFile handle)
{
    View *view = g_hash_table_lookup(reader->views, handle);
    if (view || !handle)
        return view;
    const Libclang *clang = reader->clang;
    view = g_new0(View, 1);
    view->is_users =
        !clang->Location_isInSystemHeader(clang->getLocationForOffset(reader->parsed, handle, 0));
    view->file = share_file(reader, handle, view->is_users);
    g_hash_table_insert(reader->views, handle, view);
    return view;
}

View *files_locate(Reader *reader, CXSourceLocation location, uint32_t *offset)
{
    CXFile handle = NULL;
    reader->clang->getFileLocation(location, &handle, NULL, NULL, offset);
    return view_of(reader, handle);
}

static void note_inclusion(CXFile handle, CXSourceLocation *stack, unsigned depth, void *data)
{
    Reader *reader = data;
    SyntaxFile *file = view_of(reader, handle)->file;
    if (g_hash_table_contains(reader->tables->includes, file))
        return;
    uint32_t offset = 0;
    const View *from = depth ? files_locate(reader, stack[0], &offset) : NULL;
    SyntaxRange place = {from ? from->file : NULL, offset, offset};
    g_hash_table_insert(reader->tables->includes, file,
                        from ? arena_copy(reader->arena, &place, sizeof place) : NULL);
    if (!depth)
        reader->unit->file = file;
}

/* A second reading of a guarded header skips all of it, and that is no other configuration. */
static bool is_guard(SyntaxRange skipped)
{
    const SyntaxFile *file = skipped.file;
    SyntaxRange hash = syntax_token(file, 0);
    if (hash.begin < skipped.begin || syntax_token(file, skipped.end).begin < file->size)
        return false;
    SyntaxRange condition = {file, hash.begin, text_directive_end(hash)};
    SyntaxRange keyword = syntax_token(file, syntax_token(file, condition.end).end);
    SyntaxRange name = syntax_token(file, keyword.end);
    g_autofree char *guard = g_strndup(file->bytes + name.begin, name.end - name.begin);
    return text_is(keyword, "define") && syntax_mentions(condition, guard);
}

void files_read(Reader *reader)
{
    const Libclang *clang = reader->clang;
    clang->getInclusions(reader->parsed, note_inclusion, reader);
    CXSourceRangeList *list = clang->getAllSkippedRanges(reader->parsed);
    for (unsigned i = 0; i < list->count; i++) {
        SyntaxRange range = {0};
        const View *view =
            files_locate(reader, clang->getRangeStart(list->ranges[i]), &range.begin);
        if (!view || !view->is_users)
            continue;
        files_locate(reader, clang->getRangeEnd(list->ranges[i]), &range.end);
        range.file = view->file;
        if (!is_guard(range))
            vec_push(&reader->unit->skipped, range);
    }
    clang->disposeSourceRangeList(list);
}

/* ---- The pragma ---- */

/* The end of our pragma's words if they follow `offset`, or zero. */
static uint32_t after_pragma_words(const SyntaxFile *file, uint32_t offset)
{
    SyntaxRange family = syntax_token(file, offset);
    SyntaxRange name = syntax_token(file, family.end);
    return text_is(family, PRAGMA_FAMILY) && text_is(name, PRAGMA_NAME) ? name.end : 0;
}

/* The end of our pragma if it starts with `token`, or zero. */
static uint32_t pragma_end(SyntaxRange token)
{
    SyntaxRange next = syntax_token(token.file, token.end);
    if (text_is(token, "#") && text_is(next, "pragma"))
        return after_pragma_words(token.file, next.end);
    if (!text_is(token, "_Pragma") || !text_is(next, "("))
        return 0;
    SyntaxRange string = syntax_token(token.file, next.end);
    return text_first(string) == '"' && after_pragma_words(token.file, string.begin + 1)
               ? text_closing(next).end
               : 0;
}

static bool is_skipped(const SyntaxUnit *unit, SyntaxRange range)
{
    VEC_EACH(skipped, &unit->skipped)
        if (syntax_contains(*skipped, range))
            return true;
    return false;
}

static const SyntaxDecl *function_after(const SyntaxUnit *unit, SyntaxRange pragma)
{
    VEC_EACH(each, &unit->decls) {
        const SyntaxDecl *decl = *each;
        if (decl->range.file == pragma.file && decl->range.end > pragma.end && decl->whole.file &&
            !decl->function && decl->kind != SYNTAX_PARAMETER)
            return decl->kind == SYNTAX_FUNCTION && decl->name_range.begin >= pragma.end ? decl
                                                                                         : NULL;
    }
    return NULL;
}

static void add_pragma(SyntaxUnit *unit, SyntaxRange range)
{
    if (!is_skipped(unit, range))
        vec_push(&unit->pragmas, (SyntaxPragma){range, function_after(unit, range)});
}

/* A macro whose whole body is the pragma stands for it. */
static void add_invoked_pragmas(Reader *reader, const View *view)
{
    VEC_EACH(invocation, &view->invocations) {
        const Definition *at = g_hash_table_lookup(reader->tables->macros, invocation->name);
        while (at && at->inactive)
            at = at->next;
        if (at && at->body.count == 4 && g_str_equal(at->body.items[0], "_Pragma") &&
            strstr(at->body.items[2], PRAGMA_FAMILY) && strstr(at->body.items[2], PRAGMA_NAME))
            add_pragma(reader->unit, (SyntaxRange){view->file, invocation->begin, invocation->end});
    }
}

static void add_written_pragmas(SyntaxUnit *unit, const SyntaxFile *file)
{
    if (!memmem(file->bytes, file->size, PRAGMA_FAMILY, strlen(PRAGMA_FAMILY)))
        return;
    SyntaxRange all = {file, 0, file->size};
    TOKEN_EACH(token, all) {
        uint32_t end = pragma_end(token);
        if (end)
            add_pragma(unit, (SyntaxRange){file, token.begin, end});
        if (text_is(token, "#"))
            token.end = text_directive_end(token);
    }
}

static int compare_pragmas(const void *left, const void *right, void *data G_GNUC_UNUSED)
{
    SyntaxRange a = ((const SyntaxPragma *)left)->range;
    SyntaxRange b = ((const SyntaxPragma *)right)->range;
    return a.file != b.file ? strcmp(a.file->path, b.file->path)
                            : (a.begin > b.begin) - (a.begin < b.begin);
}

void files_find_pragmas(Reader *reader)
{
    GHashTableIter views;
    void *each = NULL;
    g_hash_table_iter_init(&views, reader->views);
    while (g_hash_table_iter_next(&views, NULL, &each)) {
        const View *view = each;
        if (!view->is_users)
            continue;
        add_written_pragmas(reader->unit, view->file);
        add_invoked_pragmas(reader, view);
    }
    vec_sort(&reader->unit->pragmas, compare_pragmas, NULL);
}
