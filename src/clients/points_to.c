/* Selects accesses, counts them by what they reach, and lists them under their source lines. */
#include "clients/points_to.h"

#include "base/error.h"
#include "clients/accesses.h"
#include "clients/assumptions.h"
#include "clients/why.h"
#include "ir/spell.h"

#include <string.h>

enum {
    MOST_CHAINS = 1000, /* Each may search the whole program. */
    WIDEST_EXPRESSION = 32,
    EXPRESSION_COLUMN = 15,
};

typedef struct {
    Access access;
    const TargetSet *targets;
    char *expression; /* Empty where it cannot be told. */
    SetId set;
} Row;

typedef struct {
    json_int_t accesses, single, unknown, calls, edges, empty_calls;
} Totals;

typedef struct {
    Report *report;
    const PointsToOptions *options;
    Bitmap wanted; /* The objects that --target names; zero for "unknown". */
    VEC(Row) rows;
    Totals totals;
    Memssa *ssa; /* Only for --why. */
} Listing;

/* ---- Selecting ---- */

/* `buffer` finds `main::buffer`, `malloc at a.c:3` finds it via any caller, and `config.name`
 * finds `config`. */
static bool means_object(const char *given, const char *name)
{
    given += given[0] == '(' && !g_str_equal(given, "(unknown)");
    if (g_str_has_prefix(name, given) && g_str_has_prefix(name + strlen(given), " "))
        return true;
    for (const char *tail = name; tail; tail = strstr(tail, "::") ? strstr(tail, "::") + 2 : NULL)
        if (g_str_has_prefix(given, tail) && strchr(".[+)", given[strlen(tail)]))
            return true;
    return false;
}

static bool find_wanted(Listing *listing, GError **error)
{
    const char *given = listing->options->target;
    if (!given)
        return true;
    if (g_str_equal(given, "unknown") || g_str_equal(given, "(unknown)"))
        bitmap_add(&listing->wanted, 0);
    for (ObjectId object = 1; object < facts_object_count(listing->report->facts); object++)
        if (means_object(given, names_object(listing->report->names, object)))
            bitmap_add(&listing->wanted, object);
    return listing->wanted.count || fail(error, "no pointer has a target named '%s'", given);
}

/* The objects of a set that --target leaves. */
static IdVec wanted_objects(const Listing *listing, const TargetSet *set)
{
    IdVec objects = {0};
    bool all = !listing->options->target;
    if (set->unknown && (all || bitmap_has(&listing->wanted, 0)))
        vec_push(&objects, 0);
    for (uint32_t i = 0; i < set->count; i++) {
        ObjectId object = target_set_at(set, i).object;
        if ((all || bitmap_has(&listing->wanted, object)) &&
            (!objects.count || vec_last(&objects) != object))
            vec_push(&objects, object);
    }
    return objects;
}

static uint32_t count_wanted(const Listing *listing, const TargetSet *set)
{
    IdVec objects = wanted_objects(listing, set);
    uint32_t count = objects.count;
    vec_free(&objects);
    return count;
}

static void count(Totals *totals, AccessKind kind, const TargetSet *set)
{
    totals->accesses++;
    totals->single += set->object_count == 1 && !set->unknown;
    totals->unknown += set->unknown;
    if (kind == ACCESS_CALL) {
        totals->calls++;
        totals->edges += set->object_count;
        totals->empty_calls += !set->count && !set->unknown;
    }
}

static void select_rows(Listing *listing, const Filter *filter)
{
    Report *report = listing->report;
    Accesses accesses = accesses_list(report->facts);
    VEC_EACH(access, &accesses) {
        if (!filter_has(filter, access->inst))
            continue;
        const TargetSet *set = access_targets(report->facts, access);
        if (listing->options->target && !count_wanted(listing, set))
            continue;
        count(&listing->totals, access->kind, set);
        if (!report->summary_only)
            vec_push(&listing->rows, (Row){*access, .targets = set});
    }
    vec_free(&accesses);
}

static bool check_chains(const Listing *listing, GError **error)
{
    uint64_t chains = 0;
    for (uint32_t i = 0; listing->options->why && i < listing->rows.count && chains <= MOST_CHAINS;
         i++)
        chains += count_wanted(listing, listing->rows.items[i].targets);
    return chains <= MOST_CHAINS || fail(error,
                                         "--why would explain more than %d targets; narrow it with "
                                         "--at FILE:LINE and --target NAME",
                                         MOST_CHAINS);
}

static int compare_rows(gconstpointer left, gconstpointer right, gpointer program)
{
    return report_compare_sites(program, ((const Row *)left)->access.inst,
                                ((const Row *)right)->access.inst);
}

static void describe_rows(Listing *listing)
{
    const IrProgram *program = listing->report->program;
    if (listing->rows.count)
        g_qsort_with_data(listing->rows.items, (int)listing->rows.count, sizeof(Row), compare_rows,
                          (gpointer)program);
    VEC_EACH(row, &listing->rows) {
        GString *text = g_string_new(NULL);
        if (row->access.kind == ACCESS_CALL)
            ir_spell_value(program, row->access.address, text);
        else
            ir_spell_place(program, row->access.address, row->access.size, text);
        row->expression = g_string_free(text, false);
    }
}

/* ---- JSON ---- */

static json_t *row_json(Listing *listing, const Row *row)
{
    Report *report = listing->report;
    json_t *item = report_site(report, row->access.inst);
    json_object_set_new(item, "kind", json_string(access_kind_name(row->access.kind)));
    if (*row->expression)
        json_object_set_new(item, "expression", json_text(row->expression));
    json_object_set_new(item, "set",
                        json_integer(sets_use(report->sets, row->targets, row->access.size)));
    if (listing->options->why) {
        json_t *chains = json_array();
        IdVec objects = wanted_objects(listing, row->targets);
        VEC_EACH(object, &objects)
            json_array_append_new(chains, why_json(report, listing->ssa, &row->access, *object));
        vec_free(&objects);
        json_object_set_new(item, "why", chains);
    }
    return item;
}

static void write_json(Listing *listing)
{
    const Totals *totals = &listing->totals;
    json_t *body = NULL;
    if (!listing->report->summary_only) {
        json_t *accesses = json_array();
        VEC_EACH(row, &listing->rows)
            json_array_append_new(accesses, row_json(listing, row));
        body = json_pack("{so}", "accesses", accesses);
        sets_add_json(listing->report->sets, body);
    }
    json_t *summary =
        json_pack("{sI sI sI sI sI sI}", "accesses", totals->accesses, "single", totals->single,
                  "unknown", totals->unknown, "indirect_calls", totals->calls,
                  "indirect_call_edges", totals->edges, "empty_calls", totals->empty_calls);
    report_json(listing->report, summary, body);
}

/* ---- Text ---- */

static IrPosition position_of(const Listing *listing, const Row *row)
{
    return ir_inst(listing->report->program, row->access.inst)->position;
}

static bool same_section(const Listing *listing, const Row *a, const Row *b)
{
    const IrProgram *program = listing->report->program;
    return ir_function_of(program, a->access.inst) == ir_function_of(program, b->access.inst) &&
           position_of(listing, a).file == position_of(listing, b).file;
}

static bool same_line(const Listing *listing, const Row *a, const Row *b)
{
    return same_section(listing, a, b) &&
           position_of(listing, a).line == position_of(listing, b).line;
}

/* Gives each row its label and its set, and drops those that would repeat one on their line. */
static void label_rows(Listing *listing)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    uint32_t kept = 0;
    VEC_EACH(row, &listing->rows) {
        if (kept && !same_line(listing, row, &listing->rows.items[kept - 1]))
            g_hash_table_remove_all(seen);
        if (!*row->expression && position_of(listing, row).column) {
            g_free(row->expression);
            row->expression = g_strdup_printf("(column %u)", position_of(listing, row).column);
        }
        if (g_hash_table_add(seen, g_strdup_printf("%d %u %s", row->access.kind, row->targets->id,
                                                   row->expression))) {
            row->set = sets_use(listing->report->sets, row->targets, row->access.size);
            listing->rows.items[kept++] = *row;
        } else {
            g_free(row->expression);
        }
    }
    listing->rows.count = kept;
}

static void print_row(Listing *listing, const Row *row, size_t width)
{
    Report *report = listing->report;
    size_t length = strlen(row->expression);
    text_add(&report->text, STYLE_PLAIN, "         %-6s", access_kind_name(row->access.kind));
    text_put(&report->text, STYLE_PLAIN, row->expression);
    size_t column = EXPRESSION_COLUMN + width + 2;
    if (length > width)
        text_add(&report->text, STYLE_PLAIN, "\n%*s", (int)column, "");
    else
        text_add(&report->text, STYLE_PLAIN, "%*s", (int)(width - length) + 2, "");
    sets_print(report->sets, row->set, column, &report->text);
    if (!listing->options->why)
        return;
    IdVec objects = wanted_objects(listing, row->targets);
    VEC_EACH(object, &objects)
        why_print(report, listing->ssa, &row->access, *object);
    vec_free(&objects);
}

static void print_section(Listing *listing, const Row *first, const Row *end)
{
    Report *report = listing->report;
    size_t width = 0;
    for (const Row *row = first; row < end; row++)
        if (strlen(row->expression) <= WIDEST_EXPRESSION)
            width = MAX(width, strlen(row->expression));
    text_put(&report->text, STYLE_HEADING,
             names_function(report->names, ir_function_of(report->program, first->access.inst)));
    text_add(&report->text, STYLE_PLAIN, " in ");
    text_put(&report->text, STYLE_PLAIN,
             names_path(report->names, position_of(listing, first).file));
    text_add(&report->text, STYLE_PLAIN, "\n");
    for (const Row *row = first; row < end; row++) {
        if (row == first || !same_line(listing, row, row - 1))
            report_print_line(report, position_of(listing, row));
        print_row(listing, row, width);
    }
    text_add(&report->text, STYLE_PLAIN, "\n");
}

static void print_totals(Text *text, const Totals *totals)
{
    text_count(text, totals->accesses, "access", "accesses");
    text_add(text, STYLE_PLAIN,
             ": %" JSON_INTEGER_FORMAT " to a single object, %" JSON_INTEGER_FORMAT " unknown.",
             totals->single, totals->unknown);
    if (totals->calls) {
        text_add(text, STYLE_PLAIN, " ");
        text_count(text, totals->calls, "indirect call", "indirect calls");
        text_add(text, STYLE_PLAIN, ": ");
        text_count(text, totals->edges, "target", "targets");
        text_add(text, STYLE_PLAIN, ", %" JSON_INTEGER_FORMAT " with none.", totals->empty_calls);
    }
    text_add(text, STYLE_PLAIN, "\n");
}

/* Says why a selection is empty, where it is for lack of a caller. */
static void print_unreachable(Report *report, const Filter *filter)
{
    bool any = false;
    for (IrValue inst = 1; inst < report->program->insts.count; inst++) {
        if (!filter_has(filter, inst))
            continue;
        if (facts_reachable(report->facts, inst))
            return;
        any = true;
    }
    if (any)
        text_add(&report->text, STYLE_PLAIN,
                 "No run reaches this code; --entry NAME starts execution elsewhere.\n");
}

static void write_text(Listing *listing, const Filter *filter)
{
    Report *report = listing->report;
    label_rows(listing);
    const Row *rows = listing->rows.items;
    for (uint32_t first = 0, end = 0; first < listing->rows.count; first = end) {
        while (end < listing->rows.count && same_section(listing, rows + first, rows + end))
            end++;
        print_section(listing, rows + first, rows + end);
    }
    sets_print_shared(report->sets, &report->text);
    print_totals(&report->text, &listing->totals);
    if (!listing->totals.accesses)
        print_unreachable(report, filter);
    assumptions_print(report);
}

bool points_to_run(Report *report, const Filter *filter, const PointsToOptions *options,
                   GError **error)
{
    g_autoptr(Memssa) ssa = options->why ? memssa_new(report->facts) : NULL;
    Listing listing = {report, .options = options, .ssa = ssa};
    if (!find_wanted(&listing, error))
        return false;
    select_rows(&listing, filter);
    bool ok = check_chains(&listing, error);
    if (ok) {
        describe_rows(&listing);
        if (report->format == FORMAT_JSON)
            write_json(&listing);
        else
            write_text(&listing, filter);
    }
    VEC_EACH(row, &listing.rows)
        g_free(row->expression);
    vec_free(&listing.rows);
    vec_free(&listing.wanted);
    return ok;
}
