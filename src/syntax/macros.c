/* Macros: where they are invoked, and what they do with their arguments.
 *
 * A question about a name is put to all its definitions, and the worst answer counts. */
#include "syntax/reader.h"

#include <string.h>

enum {
    ANY_ARGUMENT = 1 << 20,
    MAX_ALIASES = 8
};

/* ---- Definitions ---- */

static Definition *add_definition(Reader *reader, const char *name, SyntaxRange range)
{
    Definition *definition = arena_new(reader->arena, Definition, 1);
    definition->range = range;
    definition->next = g_hash_table_lookup(reader->tables->macros, name);
    g_hash_table_insert(reader->tables->macros, (char *)name, definition);
    return definition;
}

/* Moves the words into the arena. */
static void keep_words(Reader *reader, Words *words)
{
    const char **items = words->items;
    if (items)
        words->items = arena_copy(reader->arena, (void *)items, words->count * sizeof *items);
    g_free((void *)items);
}

/* `words` are those after the name. */
static void split_definition(Reader *reader, Definition *definition, const Words *words)
{
    uint32_t at = 0;
    for (bool named = false; definition->takes_arguments && at < words->count;) {
        const char *word = words->items[at++];
        if (*word == ')')
            break;
        definition->variadic |= *word == '.';
        if (*word != '(' && *word != ',' && !named)
            vec_push(&definition->parameters, *word == '.' ? "__VA_ARGS__" : word);
        named = *word != '(' && *word != ',';
    }
    for (; at < words->count; at++)
        vec_push(&definition->body, words->items[at]);
    keep_words(reader, &definition->parameters);
    keep_words(reader, &definition->body);
    definition->is_read = true;
}

static void read_definition(Reader *reader, Definition *definition)
{
    if (definition->is_read)
        return;
    const Libclang *clang = reader->clang;
    CXCursor cursor = *(CXCursor *)definition->cursor;
    CXToken *tokens = NULL;
    unsigned count = 0;
    clang->tokenize(reader->parsed, clang->getCursorExtent(cursor), &tokens, &count);
    Words words = {0};
    for (unsigned i = 1; i < count; i++) {
        if (clang->getTokenKind(tokens[i]) == CXToken_Comment)
            continue;
        const char *word =
            reader_string(reader, clang->getTokenSpelling(reader->parsed, tokens[i]));
        /* Punctuation at the start of a continued line comes with the backslash. */
        vec_push(&words, word + strspn(word, "\\\r\n"));
    }
    /* libclang's own test looks at the name's last definition, which #undef may have removed. */
    if (count > 1 && *words.items[0] == '(') {
        unsigned name_end = 0;
        unsigned open = 0;
        CXSourceRange name = clang->getTokenExtent(reader->parsed, tokens[0]);
        CXSourceRange next = clang->getTokenExtent(reader->parsed, tokens[1]);
        clang->getFileLocation(clang->getRangeEnd(name), NULL, NULL, NULL, &name_end);
        clang->getFileLocation(clang->getRangeStart(next), NULL, NULL, NULL, &open);
        definition->takes_arguments = name_end == open;
    }
    clang->disposeTokens(reader->parsed, tokens, count);
    split_definition(reader, definition, &words);
    vec_free(&words);
}

/* The first active one from `definition` on. */
static const Definition *active(Reader *reader, Definition *definition)
{
    while (definition && definition->inactive)
        definition = definition->next;
    if (definition)
        read_definition(reader, definition);
    return definition;
}

#define DEFINITION_EACH(at, reader, name)                                         \
    for (const Definition *at =                                                   \
             active(reader, g_hash_table_lookup((reader)->tables->macros, name)); \
         at; (at) = active(reader, (at)->next))

static const char *token_string(Reader *reader, SyntaxRange token)
{
    g_autofree char *word = g_strndup(token.file->bytes + token.begin, token.end - token.begin);
    return g_string_chunk_insert_const(reader->tables->strings, word);
}

static void add_inactive_definitions(Reader *reader, SyntaxRange skipped)
{
    TOKEN_EACH(hash, skipped) {
        SyntaxRange keyword = text_is(hash, "#") ? syntax_token(hash.file, hash.end) : hash;
        if (keyword.begin == hash.begin || !text_is(keyword, "define"))
            continue;
        SyntaxRange name = syntax_token(hash.file, keyword.end);
        SyntaxRange rest = {hash.file, name.end, text_directive_end(hash)};
        Definition *definition = add_definition(reader, token_string(reader, name), name);
        definition->inactive = true;
        definition->takes_arguments = text_first(rest) == '(';
        Words words = {0};
        TOKEN_EACH(token, rest)
            vec_push(&words, token_string(reader, token));
        split_definition(reader, definition, &words);
        vec_free(&words);
    }
}

/* ---- Invocations ---- */

static enum CXChildVisitResult note_macro(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                          void *data)
{
    if (cursor.kind != CXCursor_MacroDefinition && cursor.kind != CXCursor_MacroExpansion)
        return CXChildVisit_Continue;
    Reader *reader = data;
    const Libclang *clang = reader->clang;
    uint32_t begin = 0;
    View *view = files_locate(reader, clang->getCursorLocation(cursor), &begin);
    bool is_users = view && view->is_users;
    if (cursor.kind == CXCursor_MacroDefinition) {
        const char *name = reader_string(reader, clang->getCursorSpelling(cursor));
        Definition *definition =
            add_definition(reader, name, (SyntaxRange){view ? view->file : NULL, begin, begin});
        definition->cursor = arena_copy(reader->arena, &cursor, sizeof cursor);
        if (is_users)
            read_definition(reader, definition);
    } else if (is_users) {
        Invocation invocation = {.begin = begin};
        invocation.name = reader_string(reader, clang->getCursorSpelling(cursor));
        files_locate(reader, clang->getRangeEnd(clang->getCursorExtent(cursor)), &invocation.end);
        vec_push(&view->invocations, invocation);
    }
    return CXChildVisit_Continue;
}

static bool takes_arguments(Reader *reader, const char *name, unsigned depth)
{
    DEFINITION_EACH(at, reader, name)
        if (at->takes_arguments || (at->body.count && depth < MAX_ALIASES &&
                                    takes_arguments(reader, vec_last(&at->body), depth + 1)))
            return true;
    return false;
}

/* After `#define A B`, the arguments in `A(x)` are no part of what clang records. */
static void find_arguments(Reader *reader, const SyntaxFile *file, Invocation *invocation)
{
    SyntaxRange open = syntax_token(file, syntax_token(file, invocation->begin).end);
    if (!text_is(open, "("))
        return;
    if (open.begin >= invocation->end) {
        if (!takes_arguments(reader, invocation->name, 0))
            return;
        invocation->end = text_closing(open).end;
    }
    IdVec commas = {0};
    int depth = 0;
    SyntaxRange inside = {file, open.end, invocation->end};
    TOKEN_EACH(token, inside) {
        depth += (text_first(token) == '(') - (text_first(token) == ')');
        if (depth == 0 && text_first(token) == ',')
            vec_push(&commas, token.begin);
    }
    invocation->comma_count = commas.count;
    if (commas.count)
        invocation->commas =
            arena_copy(reader->arena, commas.items, commas.count * sizeof(uint32_t));
    vec_free(&commas);
}

static int compare_invocations(const void *left, const void *right, void *data G_GNUC_UNUSED)
{
    const Invocation *a = left;
    const Invocation *b = right;
    if (a->begin != b->begin)
        return a->begin < b->begin ? -1 : 1;
    return (a->end < b->end) - (a->end > b->end);
}

static void arrange_invocations(void *handle G_GNUC_UNUSED, void *value, void *data)
{
    View *view = value;
    vec_sort(&view->invocations, compare_invocations, NULL);
    uint32_t kept = 0;
    const Invocation *latest = NULL;
    for (uint32_t i = 0; i < view->invocations.count; i++) {
        if (latest && latest->begin == view->invocations.items[i].begin)
            continue;
        Invocation *invocation = &view->invocations.items[kept++];
        *invocation = view->invocations.items[i];
        find_arguments(data, view->file, invocation);
        while (latest && latest->end <= invocation->begin)
            latest = latest->outer;
        invocation->outer = latest;
        latest = invocation;
    }
    view->invocations.count = kept;
}

void macros_read(Reader *reader)
{
    const Libclang *clang = reader->clang;
    clang->visitChildren(clang->getTranslationUnitCursor(reader->parsed), note_macro, reader);
    VEC_EACH(skipped, &reader->unit->skipped)
        add_inactive_definitions(reader, *skipped);
    g_hash_table_foreach(reader->views, arrange_invocations, reader);
}

static uint32_t count_before(const View *view, uint32_t offset)
{
    uint32_t low = 0;
    uint32_t high = view->invocations.count;
    while (low < high) {
        uint32_t middle = low + ((high - low) / 2);
        if (view->invocations.items[middle].begin < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The innermost that starts before `offset` and reaches `end`. */
static const Invocation *reaching(const View *view, uint32_t offset, uint32_t end)
{
    uint32_t count = count_before(view, offset);
    const Invocation *at = count ? &view->invocations.items[count - 1] : NULL;
    while (at && at->end < end)
        at = at->outer;
    return at;
}

const Invocation *macros_around(const View *view, uint32_t offset)
{
    return reaching(view, offset, offset + 1);
}

const Invocation *macros_ending_at(const View *view, uint32_t offset)
{
    const Invocation *at = reaching(view, offset, offset);
    return at && at->end == offset ? at : NULL;
}

const Invocation *macros_starting_at(const View *view, uint32_t offset)
{
    uint32_t index = count_before(view, offset);
    return index < view->invocations.count && view->invocations.items[index].begin == offset
               ? &view->invocations.items[index]
               : NULL;
}

uint32_t macros_argument_at(const Invocation *invocation, uint32_t offset)
{
    uint32_t index = 0;
    while (index < invocation->comma_count && invocation->commas[index] < offset)
        index++;
    return index;
}

/* ---- What a body does ---- */

/* The place of the answer to a question about `name`. A new one is zero, which is also what a
 * macro that reaches itself finds there: the preprocessor does not expand it again either. */
static unsigned *answer_for(Reader *reader, const char *name, int question, bool *known)
{
    g_autofree char *key = g_strdup_printf("%d %s", question, name);
    unsigned *answer = g_hash_table_lookup(reader->macro_answers, key);
    *known = answer != NULL;
    if (!answer) {
        answer = arena_new(reader->arena, unsigned, 1);
        g_hash_table_insert(reader->macro_answers, g_steal_pointer(&key), answer);
    }
    return answer;
}

static bool word_is(const Definition *definition, uint32_t index, const char *text)
{
    return index < definition->body.count && g_str_equal(definition->body.items[index], text);
}

static bool is_computed(const Definition *definition, uint32_t index)
{
    VEC_EACH(parameter, &definition->parameters)
        if (word_is(definition, index, *parameter))
            return true;
    return word_is(definition, index - 1, "##");
}

static unsigned treatment(Reader *reader, const char *name, uint32_t argument);

/* What the invocations around the word at `index` do with it. */
static unsigned passed_on(Reader *reader, const Definition *definition, uint32_t index,
                          bool spreads)
{
    unsigned flags = 0;
    uint32_t argument = 0;
    uint32_t depth = 0;
    while (index-- > 1) {
        argument += depth == 0 && word_is(definition, index, ",");
        depth += word_is(definition, index, ")");
        if (!word_is(definition, index, "("))
            continue;
        if (depth) {
            depth--;
            continue;
        }
        if (is_computed(definition, index - 1)) /* It may be any macro. */
            return flags | SYNTAX_STRINGIFIED;
        flags |=
            treatment(reader, definition->body.items[index - 1], spreads ? ANY_ARGUMENT : argument);
        argument = 0;
    }
    return flags;
}

static unsigned parameter_treatment(Reader *reader, const Definition *definition,
                                    uint32_t parameter)
{
    bool spreads = definition->variadic && parameter + 1 == definition->parameters.count;
    unsigned flags = 0;
    for (uint32_t i = 0; i < definition->body.count; i++) {
        if (!word_is(definition, i, definition->parameters.items[parameter]))
            continue;
        if (word_is(definition, i - 1, "#"))
            flags |= SYNTAX_STRINGIFIED;
        /* `, ## __VA_ARGS__` only drops a comma. */
        if (word_is(definition, i + 1, "##") ||
            (word_is(definition, i - 1, "##") && !word_is(definition, i - 2, ",")))
            flags |= SYNTAX_PASTED;
        flags |= passed_on(reader, definition, i, spreads);
    }
    return flags;
}

static unsigned treatment(Reader *reader, const char *name, uint32_t argument)
{
    bool known = false;
    unsigned *answer = answer_for(reader, name, (int)argument, &known);
    g_auto(Level) level = reader_descend(reader);
    if (known || !level)
        return *answer;
    DEFINITION_EACH(at, reader, name) {
        if (!at->takes_arguments && at->body.count)
            *answer |= treatment(reader, vec_last(&at->body), argument);
        for (uint32_t i = 0; i < at->parameters.count; i++)
            if (argument == ANY_ARGUMENT || i == MIN(argument, at->parameters.count - 1))
                *answer |= parameter_treatment(reader, at, i);
    }
    return *answer;
}

unsigned macros_treatment(Reader *reader, const Invocation *invocation, uint32_t offset)
{
    unsigned flags = 0;
    for (; invocation; invocation = invocation->outer)
        flags |= treatment(reader, invocation->name, macros_argument_at(invocation, offset));
    return flags;
}

static bool is_parenthesised(const Definition *definition)
{
    int depth = 0;
    for (uint32_t i = 0; i + 1 < definition->body.count; i++) {
        depth += word_is(definition, i, "(") - word_is(definition, i, ")");
        if (depth <= 0)
            return false;
    }
    return depth == 1;
}

bool macros_is_closed(Reader *reader, const char *name)
{
    DEFINITION_EACH(at, reader, name) {
        bool is_plain_word = at->body.count == 1 && !at->takes_arguments &&
                             !g_hash_table_contains(reader->tables->macros, at->body.items[0]);
        if (!is_plain_word && !is_parenthesised(at))
            return false;
    }
    return true;
}

bool macros_ends_statement(Reader *reader, const char *name)
{
    DEFINITION_EACH(at, reader, name)
        if (word_is(at, at->body.count - 1, ";") || word_is(at, at->body.count - 1, ","))
            return true;
    return false;
}

static bool uses_position(Reader *reader, const char *name)
{
    if (g_str_equal(name, "__LINE__") || g_str_equal(name, "__COUNTER__"))
        return true;
    if (!g_hash_table_contains(reader->tables->macros, name))
        return false;
    bool known = false;
    unsigned *answer = answer_for(reader, name, -1, &known);
    g_auto(Level) level = reader_descend(reader);
    if (known || !level)
        return *answer;
    DEFINITION_EACH(at, reader, name)
        VEC_EACH(word, &at->body)
            *answer = *answer || uses_position(reader, *word);
    return *answer;
}

bool macros_use_position(Reader *reader, const View *view, uint32_t begin, uint32_t end)
{
    for (uint32_t i = count_before(view, begin), last = count_before(view, end); i < last; i++)
        if (uses_position(reader, view->invocations.items[i].name))
            return true;
    return false;
}

bool macros_reach(Reader *reader, const char *name, Builtin builtin)
{
    if (builtin == BUILTIN_LINE
            ? g_str_equal(name, "__LINE__") || g_str_equal(name, "__builtin_LINE")
            : g_str_equal(name, "__COUNTER__"))
        return true;
    if (g_str_equal(name, "assert") || !g_hash_table_contains(reader->tables->macros, name))
        return false;
    bool known = false;
    unsigned *answer = answer_for(reader, name, -2 - (int)builtin, &known);
    g_auto(Level) level = reader_descend(reader);
    if (known || !level)
        return *answer;
    for (Definition *at = g_hash_table_lookup(reader->tables->macros, name); at; at = at->next) {
        if (!at->inactive)
            read_definition(reader, at);
        VEC_EACH(word, &at->body)
            *answer = *answer || macros_reach(reader, *word, builtin);
    }
    return *answer;
}

/* ---- Arguments that mean more in another configuration ---- */

/* The punctuation of an inactive body comes one byte at a time. */
static bool stores_at(const Definition *definition, uint32_t index)
{
    const char *word = definition->body.items[index];
    if (*word == '+' || *word == '-')
        return word_is(definition, index + 1, word);
    if (*word == '&')
        return word_is(definition, index - 1, "(") || word_is(definition, index - 1, ",");
    return *word == '=' && !word_is(definition, index + 1, "=") &&
           !word_is(definition, index - 1, "=") && !word_is(definition, index - 1, "!");
}

static bool stores_if_inactive(Reader *reader, const char *name)
{
    const Definition *at = g_hash_table_lookup(reader->tables->macros, name);
    if (!at)
        return false;
    bool known = false;
    unsigned *answer = answer_for(reader, name, -3 - BUILTIN_COUNTER, &known);
    g_auto(Level) level = reader_descend(reader);
    for (; at && !known && level; at = at->next)
        for (uint32_t i = 0; i < at->body.count; i++)
            *answer = *answer || (at->inactive && at->parameters.count && stores_at(at, i)) ||
                      stores_if_inactive(reader, at->body.items[i]);
    return *answer;
}

static void add_end(GHashTable *ends, SyntaxRange range)
{
    if (range.file && range.file->bytes)
        g_hash_table_add(ends, (void *)(range.file->bytes + range.end));
}

static void add_hidden(Reader *reader, const View *view, const Invocation *invocation,
                       GHashTable *ends)
{
    const SyntaxFile *file = view->file;
    SyntaxRange arguments = {file, syntax_token(file, invocation->begin).end, invocation->end};
    bool stores = stores_if_inactive(reader, invocation->name);
    TOKEN_EACH(token, arguments)
        if (text_is_word(token) && !macros_starting_at(view, token.begin) &&
            (stores || !g_hash_table_contains(ends, file->bytes + token.end)))
            vec_push(&reader->unit->hidden, token);
}

void macros_find_hidden(Reader *reader)
{
    g_autoptr(GHashTable) ends = g_hash_table_new(NULL, NULL); /* Of the words in the tree. */
    VEC_EACH(node, &reader->unit->nodes)
        if (((*node)->kind == SYNTAX_NAME || (*node)->kind == SYNTAX_MEMBER) &&
            (*node)->origin != SYNTAX_MACRO)
            add_end(ends, (*node)->range);
    VEC_EACH(decl, &reader->unit->decls)
        add_end(ends, (*decl)->name_range);
    GHashTableIter views;
    void *each = NULL;
    g_hash_table_iter_init(&views, reader->views);
    while (g_hash_table_iter_next(&views, NULL, &each)) {
        const View *view = each;
        VEC_EACH(invocation, &view->invocations)
            add_hidden(reader, view, invocation, ends);
    }
}
