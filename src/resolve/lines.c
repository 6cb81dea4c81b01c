/* Keeps the value of __LINE__ where edits add or remove lines above it.
 *
 * No edit that holds such a use, or lies in one, spans lines: see node_is_editable. So it is enough
 * to give the line on which the use starts its old number. */
#include "resolve/write.h"

#include <string.h>

typedef VEC(SyntaxLineUse) LineUses;

static uint32_t count_newlines(const char *bytes, size_t size)
{
    uint32_t count = 0;
    for (size_t i = 0; i < size; i++)
        count += bytes[i] == '\n';
    return count;
}

static bool moves_lines(const SyntaxFile *file, const Edit *edit)
{
    return count_newlines(file->bytes + edit->begin, edit->end - edit->begin) !=
           count_newlines(edit->text, strlen(edit->text));
}

/* A directive cannot stand in a comment or a continued line, and
 * would part a label from the comment that allows falling into it. */
static bool can_precede_line(SyntaxRange before)
{
    const char *bytes = before.file->bytes;
    uint32_t end = before.begin;
    while (end && strchr("\r\n", bytes[end - 1]) && before.begin - end < 2)
        end--;
    g_autofree char *text = g_strndup(bytes + before.begin, before.end - before.begin);
    return (!end || bytes[end - 1] != '\\') && !strstr(text, "*/") && !strstr(text, "case") &&
           !strstr(text, "default");
}

/* Restores the number if a line has moved since `from`. True if the use is still there. */
static bool restore(Resolver *resolver, const Edits *edits, SyntaxLineUse use, uint32_t from,
                    Edits *directives)
{
    const SyntaxFile *file = use.range.file;
    SyntaxRange indent = layout_indent(file, use.range.begin);
    uint32_t at = use.range.begin;
    bool above = from <= indent.begin &&
                 can_precede_line(range_between(file, indent.begin, use.range.begin));
    bool moved = false;
    VEC_EACH(edit, edits) {
        bool holds = edit->begin <= use.range.begin && use.range.begin < edit->end;
        if (holds && !*edit->text)
            return false;
        if (holds)
            at = edit->begin;
        if (edit->begin < indent.begin && indent.begin < edit->end)
            above = false;
        if (edit->end >= from && edit->end <= use.range.begin && moves_lines(file, edit)) {
            moved = true;
            above = above && edit->end <= indent.begin;
        }
    }
    const char *newline = layout_newline(file);
    if (moved && above)
        edits_insert(directives, indent.begin,
                     resolver_format(resolver, "#line %u%s", use.number, newline));
    else if (moved)
        edits_insert(directives, at,
                     resolver_format(resolver, "%s#line %u%s%.*s", newline, use.number, newline,
                                     indent.end - indent.begin, file->bytes + indent.begin));
    return true;
}

static int compare_uses(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
    uint32_t a = ((const SyntaxLineUse *)left)->range.begin;
    uint32_t b = ((const SyntaxLineUse *)right)->range.begin;
    return (a > b) - (a < b);
}

void write_line_numbers(Resolver *resolver, const SyntaxFile *file, Edits *edits)
{
    LineUses uses = {0};
    VEC_EACH(unit, &file->units)
        VEC_EACH(use, &resolver->syntax->units.items[*unit]->line_uses)
            if (use->range.file == file)
                vec_push(&uses, *use);
    vec_sort(&uses, compare_uses, NULL);
    Edits directives = {0};
    uint32_t done = 0;
    VEC_EACH(use, &uses) {
        if (use->range.begin < done)
            continue;
        /* After an #else or #endif, the last #line may have been left out. */
        bool holds = !range_has_directive(range_between(file, done, use->range.begin));
        if (restore(resolver, edits, *use, holds ? done : 0, &directives))
            done = use->range.end;
    }
    VEC_EACH(directive, &directives)
        vec_push(edits, *directive);
    vec_free(&directives);
    vec_free(&uses);
}
