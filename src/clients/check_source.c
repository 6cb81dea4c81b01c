/* A lexer that knows only comments, quotes and spliced lines. Each file is read on first use. */
#include "clients/check_source.h"

#include "clients/check_kinds.h"

#include <string.h>

#define MARKER "whither-ignore"

typedef struct {
    GPtrArray *code; /* By line, from one. Null until the file is read. */
    VEC(Suppression) suppressions;
    Steps problems;
} SourceFile;

struct CheckSource {
    Report *report;
    SourceFile *files; /* By IrFileId. */
};

typedef enum {
    IN_CODE,
    IN_QUOTES,
    IN_LINE_COMMENT,
    IN_BLOCK_COMMENT
} LexerState;

typedef struct {
    SourceFile *file;
    IrPosition position;
    LexerState state;
    char quote;
    GString *code;
    GString *comment; /* The part of the open comment that is on this line. */
    uint32_t settled; /* The suppressions from here on still wait for a line with code. */
} Lexer;

/* ---- Suppressions ---- */

static bool is_kind(const char *words)
{
    CheckKinds kinds = 0;
    return check_kinds_parse(words, &kinds, NULL) && kinds;
}

/* Returns what follows the list. A list that cannot be read suppresses nothing. */
static const char *read_kinds(Lexer *lexer, const char *rest, CheckKinds *kinds)
{
    const char *end = *rest == '(' ? strchr(rest, ')') : NULL;
    *kinds = end ? 0 : CHECK_ALL_KINDS;
    if (!end)
        return rest;
    g_autofree char *list = g_strndup(rest + 1, end - rest - 1);
    g_autoptr(GError) error = NULL;
    if (!check_kinds_parse(list, kinds, &error))
        finding_add_step(&lexer->file->problems, lexer->position, MARKER ": %s", error->message);
    else if (!*kinds)
        finding_add_step(&lexer->file->problems, lexer->position, MARKER ": () names no kind");
    return end + 1;
}

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

/* The marker must open the comment or one of its lines, so that prose can mention it. */
static void read_comment(Lexer *lexer)
{
    const char *text = lexer->comment->str + strspn(lexer->comment->str, " \t*/!<");
    if (!g_str_has_prefix(text, MARKER))
        return;
    CheckKinds kinds;
    const char *rest = skip_blanks(read_kinds(lexer, skip_blanks(text + strlen(MARKER)), &kinds));
    g_autofree char *reason = g_strstrip(g_strdup(rest + (*rest == ':')));
    /* Kinds without their parentheses would silence more than was meant. */
    if (kinds == CHECK_ALL_KINDS && ((*rest && *rest != ':') || is_kind(reason)))
        finding_add_step(&lexer->file->problems, lexer->position,
                         "this comment suppresses nothing; write " MARKER "(KIND, ...): REASON");
    else
        vec_push(&lexer->file->suppressions,
                 (Suppression){lexer->position, .kinds = kinds, g_steal_pointer(&reason)});
}

/* ---- Lexing ---- */

static void end_comment(Lexer *lexer)
{
    read_comment(lexer);
    g_string_truncate(lexer->comment, 0);
}

static size_t add_code(Lexer *lexer, const char *at, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!g_ascii_isspace(at[i]))
            g_string_append_c(lexer->code, at[i]);
    return count;
}

/* As in 1'000'000, which opens no quote. */
static bool separates_digits(const char *line, const char *at)
{
    const char *start = at;
    while (start > line && (g_ascii_isalnum(start[-1]) || start[-1] == '_' || start[-1] == '\''))
        start--;
    return *at == '\'' && start < at && g_ascii_isdigit(*start);
}

/* Returns how many bytes it took. */
static size_t lex(Lexer *lexer, const char *line, const char *at)
{
    if (lexer->state == IN_BLOCK_COMMENT && at[0] == '*' && at[1] == '/') {
        end_comment(lexer);
        lexer->state = IN_CODE;
        return 2;
    }
    if (lexer->state == IN_BLOCK_COMMENT || lexer->state == IN_LINE_COMMENT) {
        g_string_append_c(lexer->comment, *at);
        return 1;
    }
    if (lexer->state == IN_QUOTES) {
        lexer->state = *at == lexer->quote ? IN_CODE : IN_QUOTES;
        return add_code(lexer, at, at[0] == '\\' && at[1] ? 2 : 1);
    }
    if (at[0] == '/' && (at[1] == '/' || at[1] == '*')) {
        lexer->state = at[1] == '/' ? IN_LINE_COMMENT : IN_BLOCK_COMMENT;
        return 2;
    }
    if ((*at == '"' || *at == '\'') && !separates_digits(line, at)) {
        lexer->state = IN_QUOTES;
        lexer->quote = *at;
    }
    return add_code(lexer, at, 1);
}

/* A comment covers its own line if that has code, or else the code right below the comments. */
static void lex_line(Lexer *lexer, const char *line)
{
    bool blank = lexer->state == IN_CODE && !*skip_blanks(line);
    for (const char *at = line; *at;)
        at += lex(lexer, line, at);
    end_comment(lexer);
    if (lexer->state != IN_BLOCK_COMMENT && !g_str_has_suffix(line, "\\"))
        lexer->state = IN_CODE;
    SourceFile *file = lexer->file;
    for (; (blank || lexer->code->len) && lexer->settled < file->suppressions.count;
         lexer->settled++)
        file->suppressions.items[lexer->settled].line = blank ? 0 : lexer->position.line;
    g_ptr_array_add(file->code, g_strdup(lexer->code->str));
    g_string_truncate(lexer->code, 0);
}

static const SourceFile *read_file(CheckSource *source, IrFileId id)
{
    SourceFile *file = &source->files[id];
    if (file->code)
        return file;
    file->code = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(file->code, g_strdup(""));
    g_autoptr(GString) code = g_string_new(NULL);
    g_autoptr(GString) comment = g_string_new(NULL);
    Lexer lexer = {file, {.file = id}, .code = code, .comment = comment};
    const char *path = report_path(source->report->program, lexer.position);
    uint32_t count = lines_count(source->report->lines, path);
    while (lexer.position.line < count)
        lex_line(&lexer, lines_exact(source->report->lines, path, ++lexer.position.line));
    return file;
}

/* ---- Queries ---- */

CheckSource *check_source_new(Report *report)
{
    CheckSource *source = g_new(CheckSource, 1);
    *source = (CheckSource){report, g_new0(SourceFile, report->program->files.count)};
    return source;
}

void check_source_free(CheckSource *source)
{
    for (IrFileId id = 0; id < source->report->program->files.count; id++) {
        SourceFile *file = &source->files[id];
        g_clear_pointer(&file->code, g_ptr_array_unref);
        VEC_EACH(suppression, &file->suppressions)
            g_free(suppression->reason);
        vec_free(&file->suppressions);
        steps_clear(&file->problems);
    }
    g_free(source->files);
    g_free(source);
}

void check_source_add_problems(CheckSource *source, IrFileId file, Steps *problems)
{
    VEC_EACH(problem, &read_file(source, file)->problems)
        finding_add_step(problems, problem->position, "%s", problem->text);
}

const Suppression *check_source_suppression(CheckSource *source, const Finding *finding)
{
    VEC_EACH(suppression, &read_file(source, finding->position.file)->suppressions)
        if (suppression->line && suppression->line == finding->position.line &&
            suppression->kinds >> finding->kind & 1)
            return suppression;
    return NULL;
}

const char *check_source_code(CheckSource *source, IrPosition position, int step)
{
    const GPtrArray *code = read_file(source, position.file)->code;
    for (uint32_t line = position.line + step; position.line && line && line < code->len;
         line += step)
        if (!step || *(const char *)code->pdata[line])
            return code->pdata[line];
    return "";
}
