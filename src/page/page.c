/* Gathers the page's data into chunks: an index, the text of each file, and parts with details.
 *
 * Functions with findings come first, so they have details when a budget ends. */
#include "page/page.h"

#include "clients/assumptions.h"
#include "clients/check_kinds.h"
#include "output/layout.h"
#include "page/builder.h"
#include "page/site.h"

enum {
    SPOTS_PER_PART = 2000,
    WHY_BUDGET = 80000000, /* Steps of searching. */
    WHY_SHARES = 4,        /* A function may take so many even shares of what is left. */
};

bool page_may_write(const char *path, GError **error)
{
    return site_may_write(path, error) && layout_is_possible(error);
}

json_t *page_describe_rewrite(const Resolved *resolved, const char *reason)
{
    if (!resolved)
        return json_pack("{so}", "reason", json_text(reason));
    const Rewrite *rewrite = resolved->rewrite;
    g_autoptr(GString) patch = g_string_new(NULL);
    resolve_write_patch(resolved, &(Text){patch, false});
    return json_pack("{so so}", "patch", json_text(patch->str), "summary",
                     json_pack("{sI sI sI}", "accesses", (json_int_t)rewrite->accesses, "resolved",
                               (json_int_t)rewrite->resolved, "duplicates",
                               (json_int_t)rewrite->duplicates));
}

static IrPosition position_of(const IrProgram *program, IrFunctionId function)
{
    return ir_symbol(program, ir_function(program, function)->symbol)->position;
}

static void order_functions(Builder *builder, const CheckResult *checked)
{
    const IrProgram *program = builder->report->program;
    Bitmap faulty = {0};
    VEC_EACH(entry, &checked->entries)
        if (check_is_fault(entry->finding) && entry->finding->site)
            bitmap_add(&faulty, ir_function_of(program, entry->finding->site));
    for (int first = 1; first >= 0; first--)
        for (IrFunctionId function = 1; function < program->functions.count; function++)
            if (bitmap_has(&faulty, function) == first &&
                filter_has_function(builder->filter, function) &&
                builder->marks[position_of(program, function).file] &&
                filter_has_position(builder->filter, position_of(program, function)))
                vec_push(&builder->order, function);
    vec_free(&faulty);
}

/* ---- Parts ---- */

static void end_part(Builder *builder, Site *site)
{
    Part *part = &builder->part;
    site_add(site, "part", part->number,
             json_pack("{so so so}", "spots", part->spots, "answers", part->answers, "functions",
                       part->functions));
    map_free(&part->known);
    *part = (Part){.number = part->number + 1};
}

static void add_details(Builder *builder, IrFunctionId function, json_t *graphs)
{
    Part *part = &builder->part;
    if (!part->spots)
        *part = (Part){part->number, json_array(), json_array(), .functions = json_object()};
    CallGroups groups = callers_group(builder->report->facts, function);
    spots_add(builder, function, &groups);
    json_t *details = callers_json(builder->report->program, &groups);
    json_object_update(details, graphs);
    g_autofree char *key = g_strdup_printf("%u", function);
    json_object_set_new(part->functions, key, details);
    callers_clear(&groups);
}

static json_t *function_json(Report *report, IrFunctionId id)
{
    const IrFunction *function = ir_function(report->program, id);
    json_t *item =
        json_pack("{so so sI sI sb}", "name", json_text(names_function(report->names, id)), "at",
                  builder_place(position_of(report->program, id)), "last_line",
                  (json_int_t)function->last_line, "blocks", (json_int_t)function->blocks.count,
                  "reachable", facts_function_reachable(report->facts, id));
    if (report->profile)
        json_object_set_new(
            item, "runs",
            json_integer((json_int_t)profile_block_count(report->profile, function->blocks.first)));
    return item;
}

/* Returns the index's list of functions. */
static json_t *add_parts(Builder *builder, Site *site, const json_t *graphs)
{
    json_t *functions = json_pack("[n]");
    for (IrFunctionId function = 1; function < builder->report->program->functions.count;
         function++)
        json_array_append_new(functions, function_json(builder->report, function));
    VEC_EACH(function, &builder->order) {
        uint64_t spent = MIN(memssa_why_work(builder->memssa), WHY_BUDGET);
        uint64_t waiting = &vec_last(&builder->order) - function + 1;
        builder->why_limit = spent + ((WHY_BUDGET - spent) * MIN(waiting, WHY_SHARES) / waiting);
        add_details(builder, *function, json_array_get(graphs, *function));
        json_object_set_new(json_array_get(functions, *function), "part",
                            json_integer(builder->part.number));
        if (json_array_size(builder->part.spots) >= SPOTS_PER_PART ||
            function == &vec_last(&builder->order))
            end_part(builder, site);
    }
    return functions;
}

/* ---- Files ---- */

/* Findings that are no faults are many, so they go with their file, as [line, kind, message]. */
static json_t *doubts_json(const CheckResult *checked, IrFileId file)
{
    json_t *all = json_array();
    VEC_EACH(entry, &checked->entries) {
        const Finding *finding = entry->finding;
        if (entry->selected && finding->position.file == file && !check_is_fault(finding))
            json_array_append_new(all, json_pack("[I s o]", (json_int_t)finding->position.line,
                                                 finding_kind_name(finding->kind),
                                                 json_text(finding->message)));
    }
    return all;
}

/* Returns the index's list of files. */
static json_t *add_files(Builder *builder, Site *site, const CheckResult *checked)
{
    Report *report = builder->report;
    json_t *files = json_pack("[n]");
    for (IrFileId file = 1; file < report->program->files.count; file++) {
        const char *path = report_path(report->program, (IrPosition){.file = file});
        uint32_t count = builder->marks[file] ? lines_count(report->lines, path) : 0;
        json_array_append_new(files, json_pack("{so sI}", "path",
                                               json_text(names_path(report->names, file)), "lines",
                                               (json_int_t)count));
        if (!count)
            continue;
        json_t *lines = json_array();
        for (uint32_t line = 1; line <= count; line++)
            json_array_append_new(lines, json_text(lines_exact(report->lines, path, line)));
        site_add(site, "file", file,
                 json_pack("{so sO so}", "lines", lines, "marks", builder->marks[file], "doubts",
                           doubts_json(checked, file)));
    }
    return files;
}

/* Only for the files that the page shows: those of the user that hold code or definitions. */
static json_t **new_marks(const IrProgram *program)
{
    json_t **marks = g_new0(json_t *, program->files.count);
    Bitmap used = {0};
    VEC_EACH(inst, &program->insts)
        if (inst->position.line)
            bitmap_add(&used, inst->position.file);
    VEC_EACH(symbol, &program->symbols)
        if (symbol->position.line)
            bitmap_add(&used, symbol->position.file);
    for (IrFileId file = 1; file < program->files.count; file++)
        if (bitmap_has(&used, file) && !program->files.items[file].system)
            marks[file] = json_array();
    vec_free(&used);
    return marks;
}

/* ---- The whole ---- */

static json_t *faults_json(Report *report, const CheckResult *checked)
{
    json_t *all = json_array();
    VEC_EACH(entry, &checked->entries) {
        if (!entry->selected || !check_is_fault(entry->finding))
            continue;
        IrPosition position = entry->finding->position;
        json_t *item = check_entry_json(report, checked, entry);
        json_object_set_new(item, "column", json_integer(report_utf16_column(report, position)));
        json_array_append_new(all, item);
    }
    return all;
}

static json_t *kinds_json(void)
{
    json_t *all = json_object();
    for (CheckKind kind = 0; kind < CHECK_KIND_COUNT; kind++)
        json_object_set_new(all, finding_kind_name(kind), json_string(finding_kind_purpose(kind)));
    return all;
}

static json_t *summary_json(const Builder *builder, const CheckResult *checked)
{
    const Profile *profile = builder->report->profile;
    return json_pack("{sI sI sI sI sI}", "unmapped", (json_int_t)(profile ? profile->unmapped : 0),
                     "functions", (json_int_t)builder->order.count, "findings",
                     (json_int_t)checked->failing, "graphs_omitted",
                     (json_int_t)builder->graphs_omitted, "unexplained",
                     (json_int_t)builder->unexplained);
}

static void add_chunks(Builder *builder, Site *site, const CheckResult *checked, json_t *graphs)
{
    Report *report = builder->report;
    const FilterOptions *selection = builder->filter->options;
    json_t *functions = add_parts(builder, site, graphs);
    json_t *files = add_files(builder, site, checked);
    site_add(site, "rewrite", 0, json_incref(report->rewrite));
    site_add(
        site, "index", 0,
        json_pack("{ss so so so so so so so sO so sI sb}", "version", WHITHER_VERSION, "files",
                  files, "functions", functions, "findings", faults_json(report, checked),
                  "verdicts", check_summary_json(checked), "kinds", kinds_json(), "assumptions",
                  assumptions_json(report), "summary", summary_json(builder, checked), "calls",
                  json_object_get(json_array_get(graphs, 0), "calls"), "pmem", heat_json(builder),
                  "processes", (json_int_t)(report->profile ? report->profile->processes : 0),
                  "narrowed", selection->file || selection->function));
}

static void print_totals(const Builder *builder, const CheckResult *checked, const Site *site)
{
    Text *text = &builder->report->text;
    text_add(text, STYLE_PLAIN, "Wrote ");
    text_put(text, STYLE_HEADING, site_entrance(site));
    text_add(text, STYLE_PLAIN, ": ");
    text_count(text, builder->order.count, "function", "functions");
    text_add(text, STYLE_PLAIN, ", ");
    text_count(text, checked->failing, "finding", "findings");
    text_add(text, STYLE_PLAIN, ".\n");
    if (builder->graphs_omitted || builder->unexplained)
        text_add(
            text, STYLE_PLAIN,
            "Left out for size: functions' graphs (%u), and why pointers have their targets (%u).\n"
            "--file and --function spend the budgets on less.\n",
            builder->graphs_omitted, builder->unexplained);
}

static void builder_clear(Builder *builder)
{
    for (IrFileId file = 0; file < builder->report->program->files.count; file++)
        json_decref(builder->marks[file]);
    g_free((void *)builder->marks);
    if (builder->report->profile)
        matches_clear(&builder->matches);
    g_clear_pointer(&builder->pmem, pmem_free);
    vec_free(&builder->order);
}

bool page_write(Report *report, const Filter *filter, char **entries, const char *path,
                GError **error)
{
    CheckOptions options = {.kinds = CHECK_ALL_KINDS};
    g_auto(CheckResult) checked = check_result_new(report, filter, &options);
    g_autoptr(Memssa) memssa = memssa_new(report->facts);
    g_autoptr(Site) site = site_new(path);
    Builder builder = {report, filter, memssa, .marks = new_marks(report->program)};
    if (report->profile)
        builder.matches = matches_find(report->facts, report->profile);
    heat_start(&builder);
    order_functions(&builder, &checked);
    g_autoptr(json_t) graphs = graphs_lay_out(&builder, error);
    json_t *dependencies = graphs ? dependencies_json(report, entries, error) : NULL;
    if (dependencies) {
        site_add(site, "deps", 0, dependencies);
        add_chunks(&builder, site, &checked, graphs);
    }
    bool ok = dependencies && site_write(site, error);
    if (ok && report->format == FORMAT_JSON)
        report_json(report, summary_json(&builder, &checked),
                    json_pack("{so}", "page", json_text(site_entrance(site))));
    else if (ok)
        print_totals(&builder, &checked, site);
    builder_clear(&builder);
    return ok;
}
