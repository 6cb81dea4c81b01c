/* An observation for a person. The contradictions and the totals come last, where they stay on the
 * screen. */
#include "clients/assumptions.h"
#include "clients/observe_result.h"
#include "clients/observe_values.h"
#include "ir/spell.h"

#include <inttypes.h>

enum {
    FEW_NAMES = 3,
    CLAIM_COLUMN = 13,
};

static uint32_t shown(const Report *report, uint32_t count)
{
    return report->limit ? MIN(count, report->limit) : count;
}

/* Prints the heading of a list that has rows, and returns how many of them to print. */
static uint32_t open_list(Report *report, const char *heading, uint32_t count)
{
    uint32_t rows = shown(report, count);
    if (!count)
        return 0;
    text_add(&report->text, STYLE_HEADING, "%s", heading);
    if (rows < count)
        text_add(&report->text, STYLE_FAINT, " (%u of %u; --limit 0 lists all)", rows, count);
    text_add(&report->text, STYLE_PLAIN, "\n");
    return rows;
}

static void end_row(Report *report, bool last)
{
    text_add(&report->text, STYLE_PLAIN, last ? "\n\n" : "\n");
}

static void print_site(Report *report, IrValue inst)
{
    report_print_position(report, STYLE_PLAIN, ir_inst(report->program, inst)->position);
    text_add(&report->text, STYLE_PLAIN, " in ");
    text_put(&report->text, STYLE_PLAIN,
             names_function(report->names, ir_function_of(report->program, inst)));
}

static void print_access(Report *report, Access access)
{
    g_autoptr(GString) spelt = g_string_new(NULL);
    if (access.kind == ACCESS_CALL)
        ir_spell_value(report->program, access.address, spelt);
    else
        ir_spell_place(report->program, access.address, access.size, spelt);
    print_site(report, access.inst);
    text_add(&report->text, STYLE_PLAIN, ": %s%s", access_kind_name(access.kind),
             spelt->len ? " " : "");
    text_put(&report->text, STYLE_PLAIN, spelt->str);
}

static void print_value(Report *report, SeenKey key)
{
    g_autoptr(GString) spelt = g_string_new(NULL);
    observed_spell(report->program, key, spelt);
    print_site(report, observed_site(report->program, key));
    text_add(&report->text, STYLE_PLAIN, "%s", spelt->len ? ": " : "");
    text_put(&report->text, STYLE_PLAIN, spelt->str);
}

/* ---- Lists ---- */

static void print_loops(const Observation *observation)
{
    Report *report = observation->report;
    const SeenList *loops = &observation->measures.loops;
    uint32_t rows = open_list(report, "Most trips of a loop", loops->count);
    for (uint32_t i = 0; i < rows; i++) {
        text_add(&report->text, STYLE_PLAIN, "%11" PRIu64 "  ", loops->items[i]->trips);
        print_site(report, report_block_site(report->program, loops->items[i]->key.id));
        end_row(report, i + 1 == rows);
    }
}

static void print_heap(const Observation *observation)
{
    Report *report = observation->report;
    const IdVec *sites = &observation->measures.heap;
    uint32_t rows = open_list(report, "Peak bytes of heap", sites->count);
    for (uint32_t i = 0; i < rows; i++) {
        const SeenObject *site = &observation->profile->objects.items[sites->items[i]];
        text_add(&report->text, STYLE_PLAIN, "%11" PRIu64 "  ", site->peak_bytes);
        print_site(report, site->id);
        text_add(&report->text, STYLE_PLAIN, ", ");
        text_count(&report->text, site->blocks, "block", "blocks");
        end_row(report, i + 1 == rows);
    }
}

static void print_seen_names(const Observation *observation, const Seen *seen)
{
    Text *text = &observation->report->text;
    g_autoptr(GPtrArray) names = observation_seen_names(observation, seen);
    guint count = observation->report->limit ? MIN(names->len, FEW_NAMES) : names->len;
    text_add(text, STYLE_PLAIN, "    seen     %s", names->len ? "" : "(nothing attributed)");
    for (guint i = 0; i < count; i++) {
        text_add(text, STYLE_PLAIN, "%s", i ? ", " : "");
        text_put(text, STYLE_TARGET, names->pdata[i]);
    }
    if (count < names->len)
        text_add(text, STYLE_FAINT, ", and %u more", names->len - count);
}

static void print_claim(Report *report, const TargetSet *claim, Access access, uint32_t limit)
{
    g_autoptr(Sets) alone = sets_new(report->facts, report->names, limit);
    text_add(&report->text, STYLE_PLAIN, "\n    claimed  ");
    sets_print(alone, sets_use(alone, claim, access.size), CLAIM_COLUMN, &report->text);
}

/* The accesses of a function tend to be loose for one reason, so one of them speaks for all. */
static GPtrArray *loosest_by_function(const Observation *observation)
{
    GPtrArray *loosest = g_ptr_array_new();
    Bitmap listed = {0};
    VEC_EACH(row, &observation->measures.loose) {
        IrFunctionId function = ir_function_of(observation->report->program, row->access.inst);
        if (!bitmap_has(&listed, function))
            g_ptr_array_add(loosest, row);
        bitmap_add(&listed, function);
    }
    vec_free(&listed);
    return loosest;
}

static void print_loose(const Observation *observation)
{
    Report *report = observation->report;
    g_autoptr(GPtrArray) loosest = loosest_by_function(observation);
    uint32_t rows = open_list(report, "Loosest claim of each function", loosest->len);
    for (uint32_t i = 0; i < rows; i++) {
        const Tightness *row = loosest->pdata[i];
        text_add(&report->text, STYLE_PLAIN, "  ");
        print_access(report, row->access);
        text_add(&report->text, STYLE_PLAIN, " touched %u of %u", row->met,
                 row->claim->object_count);
        print_claim(report, row->claim, row->access, MIN(report->limit, FEW_NAMES));
        print_seen_names(observation, row->seen);
        end_row(report, i + 1 == rows);
    }
}

static void print_loose_ranges(const Observation *observation)
{
    Report *report = observation->report;
    g_autoptr(GPtrArray) loosest = g_ptr_array_new();
    Bitmap listed = {0};
    VEC_EACH(row, &observation->measures.loose_ranges) {
        if (!bitmap_has(&listed, row->key.function))
            g_ptr_array_add(loosest, row);
        bitmap_add(&listed, row->key.function);
    }
    vec_free(&listed);
    uint32_t rows = open_list(report, "Loosest range of each function", loosest->len);
    for (uint32_t i = 0; i < rows; i++) {
        const RangeTightness *row = loosest->pdata[i];
        g_autofree char *claimed = observed_range_text(row->claimed);
        g_autofree char *seen = observed_range_text(row->seen);
        text_add(&report->text, STYLE_PLAIN, "  ");
        print_value(report, row->key);
        text_add(&report->text, STYLE_PLAIN, "\n    claimed  %s\n    seen     %s", claimed, seen);
        end_row(report, i + 1 == rows);
    }
}

static void print_unchecked(const Observation *observation)
{
    Report *report = observation->report;
    const SeenList *sites = &observation->measures.unchecked;
    uint32_t rows = open_list(report, "Addresses that could not be checked", sites->count);
    for (uint32_t i = 0; i < rows; i++) {
        const Seen *seen = sites->items[i];
        text_add(&report->text, STYLE_PLAIN, "  ");
        print_access(report, access_at(report->program, seen->key.id, seen->key.other));
        text_add(&report->text, STYLE_PLAIN,
                 ": %" PRIu64 " unattributed and %" PRIu64 " lost, of %" PRIu64,
                 seen->access.unattributed, seen->access.overflowed, seen->count);
        end_row(report, i + 1 == rows);
    }
}

/* ---- Contradictions ---- */

static void print_happened(const Observation *observation, const Contradiction *found)
{
    Text *text = &observation->report->text;
    const SeenTarget *seen = &found->seen;
    g_autofree char *event = contradiction_event(observation->report->program, found);
    text_add(text, STYLE_PLAIN, "    seen     ");
    text_put(text, STYLE_WARNING, found->claim ? observation->names[seen->object] : event);
    if (found->kind == CONTRADICTED_TIER)
        text_add(text, STYLE_WARNING, " in %s",
                 observation->matches.by_object[seen->object].tiers & TIERS_PM ? "persistent memory"
                                                                               : "DRAM");
    if (found->kind == CONTRADICTED_OFFSET || seen->high)
        text_add(text, STYLE_WARNING, " at byte %" PRIu64, seen->low);
    if (seen->high > seen->low)
        text_add(text, STYLE_WARNING, " to %" PRIu64 " in steps of %" PRIu64, seen->high,
                 seen->stride);
    if (found->count) {
        text_add(text, STYLE_PLAIN, ", ");
        text_count(text, found->count, "time", "times");
    }
    const CallString *string =
        found->context ? profile_string(observation->profile, found->context) : &(CallString){0};
    for (uint32_t i = 0; i < string->count; i++) {
        text_add(text, STYLE_PLAIN, "\n    %-9s", i ? "" : "from");
        print_site(observation->report, string->calls[i]);
    }
}

static void print_contradictions(const Observation *observation)
{
    Report *report = observation->report;
    uint32_t rows =
        open_list(report, "Contradictions", observation->comparison.contradictions.count);
    for (uint32_t i = 0; i < rows; i++) {
        const Contradiction *found = &observation->comparison.contradictions.items[i];
        text_add(&report->text, STYLE_PLAIN, "  ");
        if (found->claim) {
            print_access(report, found->access);
            print_claim(report, found->claim, found->access, report->limit);
        } else {
            g_autofree char *claim = contradiction_claim(report->program, found);
            if (found->kind >= CONTRADICTED_RANGE)
                print_value(report, found->key);
            else
                print_site(report, found->access.inst);
            text_add(&report->text, STYLE_PLAIN, "\n    claimed  %s\n", claim);
        }
        print_happened(observation, found);
        end_row(report, i + 1 == rows);
    }
}

/* ---- Totals ---- */

static void print_share(Text *text, Share share, const char *things, const char *after)
{
    text_add(text, STYLE_PLAIN, "%" PRIu64 " of %" PRIu64 " %s%s", share.run, share.reachable,
             things, after);
}

static void print_part(Text *text, uint64_t part, uint64_t whole, const char *name)
{
    if (part)
        text_add(text, STYLE_WARNING, ", %" PRIu64 " %s (%.2f%%)", part, name,
                 100.0 * (double)part / (double)whole);
}

static void print_totals(const Observation *observation)
{
    Text *text = &observation->report->text;
    const Measures *measures = &observation->measures;
    const Executions *executions = &observation->comparison.executions;
    text_add(text, STYLE_PLAIN, "Coverage: ");
    print_share(text, measures->functions, "functions", ", ");
    print_share(text, measures->blocks, "blocks", " and ");
    print_share(text, measures->accesses, "accesses", " ran, in ");
    text_count(text, observation->profile->processes, "process", "processes");
    text_add(text, STYLE_PLAIN, ".\nPrecision: ");
    print_share(text, (Share){measures->accesses.run, measures->exact}, "accesses",
                " touched all that they claim; together, ");
    print_share(text, (Share){measures->claimed, measures->met}, "objects", ".\nRanges: ");
    print_share(text, (Share){measures->ranges, measures->bounded_ranges}, "integers",
                " are bounded");
    text_add(text, STYLE_PLAIN,
             "; %" PRIu64 " reached both claimed ends.\nChecked: ", measures->exact_ranges);
    print_share(text, (Share){executions->all, executions->agreed}, "addresses", " agree");
    print_part(text, executions->contradicted, executions->all, "contradict");
    print_part(text, executions->undecided, executions->all, "undecided");
    print_part(text, executions->unattributed, executions->all, "unattributed");
    print_part(text, executions->lost, executions->all, "lost");
    text_add(text, STYLE_PLAIN, ".\n");
    if (observation->pmem)
        observed_error_print(text, observation->pmem);
    if (observation->profile->lost_calls)
        text_add(text, STYLE_WARNING, "Calls lost because a profile was full: %" PRIu64 ".\n",
                 observation->profile->lost_calls);
    if (observation->profile->unmapped)
        text_add(text, STYLE_WARNING,
                 "Recorded items that have no place in the code as it is now compiled: %" PRIu64
                 ".\n",
                 observation->profile->unmapped);
    assumptions_print(observation->report);
    text_count(text, observation->comparison.contradictions.count, "contradiction",
               "contradictions");
    text_add(text, STYLE_PLAIN, ".\n");
}

void observation_write_text(const Observation *observation)
{
    Report *report = observation->report;
    if (!report->summary_only) {
        if (observation->wants_invariants) {
            invariants_print(report, &observation->invariants);
        } else {
            print_loops(observation);
            print_heap(observation);
            print_loose(observation);
            print_loose_ranges(observation);
            if (observation->pmem)
                observed_shares_print(report, observation->pmem);
        }
        print_unchecked(observation);
        print_contradictions(observation);
    }
    print_totals(observation);
}
