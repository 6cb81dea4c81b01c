/* Lines are compared by the linear-space method of Myers, "An O(ND) Difference Algorithm and Its
 * Variations" (1986). The lines left unmarked on the two sides are always equal, in order. */
#include "output/patch.h"

#include "base/vec.h"

#include <string.h>

enum {
    CONTEXT = 3,
    /* Past this many edits a search settles for a good split, which bounds its square cost. */
    MOST_EDITS = 4096,
};

typedef struct {
    const char *start;
    size_t length; /* With the line feed, if it has one. */
    uint32_t id;   /* Equal for equal lines. */
    bool changed;
} Line;

typedef VEC(Line) Side;

static void split_lines(Side *side, GBytes *bytes)
{
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    for (gsize at = 0; at < size; at += vec_last(side).length) {
        const char *feed = memchr(data + at, '\n', size - at);
        vec_push(side, (Line){data + at, .length = feed ? feed + 1 - data - at : size - at});
    }
}

static guint hash_line(const void *key)
{
    const Line *line = key;
    g_autoptr(GBytes) bytes = g_bytes_new_static(line->start, line->length);
    return g_bytes_hash(bytes);
}

static gboolean equal_lines(const void *left, const void *right)
{
    const Line *a = left;
    const Line *b = right;
    return a->length == b->length && memcmp(a->start, b->start, a->length) == 0;
}

/* Returns how many different lines there are. */
static uint32_t number_lines(Side sides[2])
{
    g_autoptr(GHashTable) seen = g_hash_table_new(hash_line, equal_lines);
    for (int i = 0; i < 2; i++) {
        VEC_EACH(line, &sides[i]) {
            const Line *first = g_hash_table_lookup(seen, line);
            line->id = first ? first->id : g_hash_table_size(seen);
            if (!first)
                g_hash_table_add(seen, line);
        }
    }
    return g_hash_table_size(seen);
}

/* ---- Finding the changed lines ---- */

/* Lines of one side that the other side has too. */
typedef struct {
    Line **lines;
    int count;
} Span;

typedef struct {
    int x, y;
} Split;

/* A search from one end. For each diagonal x - y, the furthest x that it has reached, or -1. */
typedef struct {
    int reached[(2 * MOST_EDITS) + 3];
    bool backward;
} Search;

static int *reached(Search *search, int diagonal)
{
    return &search->reached[MOST_EDITS + 1 + diagonal];
}

static uint32_t id_at(Span span, int index, bool backward)
{
    return span.lines[backward ? span.count - 1 - index : index]->id;
}

/* Takes one more edit onto `diagonal`, and then all the equal lines that follow. */
static int advance(Search *search, Span a, Span b, int edits, int diagonal)
{
    int above = diagonal < edits ? *reached(search, diagonal + 1) : -1;
    int left = diagonal > -edits ? *reached(search, diagonal - 1) : -1;
    int x = edits ? -1 : 0;
    if (above >= 0 && above - diagonal <= b.count)
        x = above;
    if (left >= 0 && left < a.count)
        x = MAX(x, left + 1);
    while (x >= 0 && x < a.count && x - diagonal < b.count &&
           id_at(a, x, search->backward) == id_at(b, x - diagonal, search->backward))
        x++;
    *reached(search, diagonal) = x;
    return x;
}

/* A point within a shortest path. The spans differ in their first lines and in their last. */
static Split find_split(Span a, Span b, Search searches[2])
{
    Split best = {0};
    for (int edits = 0; edits <= MOST_EDITS; edits++) {
        for (int end = 0; end < 2; end++) {
            int opposed = edits - 1 + end; /* The edits that the other search has made. */
            for (int diagonal = -edits; diagonal <= edits; diagonal += 2) {
                int x = advance(&searches[end], a, b, edits, diagonal);
                Split here = {x, x - diagonal};
                int mirror = a.count - b.count - diagonal;
                if (x < 0)
                    continue;
                if (ABS(mirror) <= opposed && (mirror + opposed) % 2 == 0 &&
                    x + *reached(&searches[!end], mirror) >= a.count)
                    return end ? (Split){a.count - here.x, b.count - here.y} : here;
                if (!end && here.x + here.y > best.x + best.y)
                    best = here;
            }
        }
    }
    return best;
}

static Span skip(Span span, int count)
{
    return (Span){span.lines + count, span.count - count};
}

static void compare(Span a, Span b, Search searches[2])
{
    for (;;) {
        while (a.count && b.count && id_at(a, 0, false) == id_at(b, 0, false)) {
            a = skip(a, 1);
            b = skip(b, 1);
        }
        while (a.count && b.count && id_at(a, 0, true) == id_at(b, 0, true)) {
            a.count--;
            b.count--;
        }
        if (!a.count || !b.count)
            break;
        Split split = find_split(a, b, searches);
        compare((Span){a.lines, split.x}, (Span){b.lines, split.y}, searches);
        a = skip(a, split.x);
        b = skip(b, split.y);
    }
    for (int i = 0; i < a.count; i++)
        a.lines[i]->changed = true;
    for (int i = 0; i < b.count; i++)
        b.lines[i]->changed = true;
}

/* Most rewritten lines occur on one side only, so they are marked at once and cost no search. */
static Span shared_lines(Side *side, const Side *other, uint32_t different)
{
    g_autofree bool *occurs = g_new0(bool, different + 1);
    VEC_EACH(line, other)
        occurs[line->id] = true;
    Span span = {g_new(Line *, side->count + 1), 0};
    VEC_EACH(line, side) {
        line->changed = !occurs[line->id];
        if (!line->changed)
            span.lines[span.count++] = line;
    }
    return span;
}

/* Moves each run of changed lines as far down as equal lines allow. That joins runs, and makes an
 * added function begin with its head rather than with the brace of the one before it. */
static void slide_down(Side *side)
{
    Line *lines = side->items;
    for (uint32_t first = 0, end = 0; end < side->count; end++) {
        if (lines[end].changed)
            continue;
        if (first < end && lines[first].id == lines[end].id) {
            lines[first++].changed = false;
            lines[end].changed = true;
        } else {
            first = end + 1;
        }
    }
}

static void mark_changes(Side sides[2])
{
    uint32_t different = number_lines(sides);
    Span a = shared_lines(&sides[0], &sides[1], different);
    Span b = shared_lines(&sides[1], &sides[0], different);
    g_autofree Search *searches = g_new0(Search, 2);
    searches[1].backward = true;
    compare(a, b, searches);
    g_free((void *)a.lines);
    g_free((void *)b.lines);
    slide_down(&sides[0]);
    slide_down(&sides[1]);
}

/* ---- Printing ---- */

/* A line of each side. */
typedef struct {
    uint32_t earlier, later;
} Cursor;

static bool is_changed(const Side *side, uint32_t index)
{
    return index < side->count && side->items[index].changed;
}

static bool at_change(const Side sides[2], Cursor at)
{
    return is_changed(&sides[0], at.earlier) || is_changed(&sides[1], at.later);
}

static Cursor moved(Cursor at, int lines)
{
    return (Cursor){at.earlier + lines, at.later + lines};
}

static int count_unchanged(const Side sides[2], Cursor at)
{
    int count = 0;
    while (at.earlier + count < sides[0].count && !at_change(sides, moved(at, count)))
        count++;
    return count;
}

/* Changes whose contexts touch share a hunk. */
static Cursor end_of_hunk(const Side sides[2], Cursor at)
{
    for (;;) {
        while (is_changed(&sides[0], at.earlier))
            at.earlier++;
        while (is_changed(&sides[1], at.later))
            at.later++;
        int gap = count_unchanged(sides, at);
        if (gap > 2 * CONTEXT || !at_change(sides, moved(at, gap)))
            return moved(at, MIN(gap, CONTEXT));
        at = moved(at, gap);
    }
}

static void print_line(Text *text, Style style, char sign, const Line *line)
{
    bool ended = line->start[line->length - 1] == '\n';
    text_open(text, style);
    g_string_append_c(text->bytes, sign);
    g_string_append_len(text->bytes, line->start, (gssize)line->length - ended);
    text_close(text, style);
    g_string_append(text->bytes, ended ? "\n" : "\n\\ No newline at end of file\n");
}

static void print_hunk(Text *text, const Side sides[2], Cursor at, Cursor end)
{
    /* An empty range is named by the line before it. */
    text_add(text, STYLE_TARGET, "@@ -%u,%u +%u,%u @@", at.earlier + (end.earlier > at.earlier),
             end.earlier - at.earlier, at.later + (end.later > at.later), end.later - at.later);
    g_string_append_c(text->bytes, '\n');
    while (at.earlier < end.earlier || at.later < end.later) {
        if (is_changed(&sides[0], at.earlier)) {
            print_line(text, STYLE_REMOVED, '-', &sides[0].items[at.earlier++]);
        } else if (is_changed(&sides[1], at.later)) {
            print_line(text, STYLE_ADDED, '+', &sides[1].items[at.later++]);
        } else {
            print_line(text, STYLE_PLAIN, ' ', &sides[0].items[at.earlier]);
            at = moved(at, 1);
        }
    }
}

/* An odd name is quoted as in C. A tab tells where a name with spaces ends. */
static void print_name(Text *text, const char *sign, const char *side, const char *name)
{
    g_autofree char *escaped = g_strescape(name, NULL);
    const char *quote = g_str_equal(escaped, name) && !g_str_has_suffix(name, " ") ? "" : "\"";
    text_add(text, STYLE_HEADING, "%s %s%s/%s%s", sign, quote, side, escaped, quote);
    g_string_append(text->bytes, strchr(name, ' ') ? "\t\n" : "\n");
}

/* There is no "diff --git" line: with one, git would read names from the top of its repository. */
void patch_add(Text *text, const char *name, GBytes *before, GBytes *after)
{
    if (g_bytes_equal(before, after))
        return;
    Side sides[2] = {0};
    split_lines(&sides[0], before);
    split_lines(&sides[1], after);
    mark_changes(sides);
    print_name(text, "---", "a", name);
    print_name(text, "+++", "b", name);
    for (Cursor at = {0};;) {
        int gap = count_unchanged(sides, at);
        Cursor change = moved(at, gap);
        if (!at_change(sides, change))
            break;
        at = end_of_hunk(sides, change);
        print_hunk(text, sides, moved(change, -MIN(gap, CONTEXT)), at);
    }
    vec_free(&sides[0]);
    vec_free(&sides[1]);
}
