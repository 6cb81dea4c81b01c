/* Matches calls with their instructions, without a probe that would make them indirect.
 *
 * Calls are grouped by function, line and callee. Probes move columns but keep their order, so if a
 * group has as many places in the text as columns in the IR, they pair up. Otherwise every node of
 * the group gets every instruction. */
#include "syntax/joined.h"

typedef struct {
    IrFunctionId function;
    uint32_t line;
    IrSymbolId callee; /* Zero for a call through a pointer. */
} Key;

typedef struct {
    Key key;
    SyntaxNodes nodes;
    IdVec calls;
} Group;

static guint hash_key(const void *data)
{
    const Key *key = data;
    return (((key->function * 8191U) + key->line) * 8191U) + key->callee;
}

static gboolean equal_keys(const void *left, const void *right)
{
    const Key *a = left;
    const Key *b = right;
    return a->function == b->function && a->line == b->line && a->callee == b->callee;
}

static void group_free(void *data)
{
    Group *group = data;
    vec_free(&group->nodes);
    vec_free(&group->calls);
    g_free(group);
}

static void add_node(const SyntaxJoin *join, GHashTable *groups, const SyntaxNode *call)
{
    const SyntaxDecl *callee = syntax_callee(call);
    Key key = {join_function(join, call->function), call->line,
               callee ? syntax_symbol(join, callee) : 0};
    if (!key.function || (callee && !key.callee))
        return;
    Group *group = g_hash_table_lookup(groups, &key);
    if (!group) {
        group = g_new0(Group, 1);
        group->key = key;
        g_hash_table_insert(groups, &group->key, group);
    }
    vec_push(&group->nodes, call);
}

/* Clang makes a call through a constant pointer direct. */
static void add_instruction(const IrProgram *program, GHashTable *groups, IrValue value)
{
    const IrInst *call = ir_inst(program, value);
    Key key = {ir_function_of(program, value), call->position.line,
               ir_direct_callee(program, call)};
    Group *group = g_hash_table_lookup(groups, &key);
    key.callee = 0;
    group = group ? group : g_hash_table_lookup(groups, &key);
    if (group)
        vec_push(&group->calls, value);
}

static int compare_sites(const void *left, const void *right, void *data G_GNUC_UNUSED)
{
    const SyntaxNode *a = *(const SyntaxNode *const *)left;
    const SyntaxNode *b = *(const SyntaxNode *const *)right;
    return (a->site > b->site) - (a->site < b->site);
}

static uint32_t column_of(const IrProgram *program, IrValue call)
{
    return ir_inst(program, call)->position.column;
}

static int compare_columns(const void *left, const void *right, void *program)
{
    uint32_t a = column_of(program, *(const IrValue *)left);
    uint32_t b = column_of(program, *(const IrValue *)right);
    return (a > b) - (a < b);
}

/* The group is sorted. #line may have given several lines one number, and a column that is too
 * large is zero. */
static bool pairs_up(const IrProgram *program, const Group *group)
{
    const SyntaxNode *first = group->nodes.items[0];
    const SyntaxFile *file = first->range.file;
    uint32_t sites = 1;
    uint32_t columns = 1;
    for (uint32_t i = 1; i < group->nodes.count; i++) {
        const SyntaxNode *node = group->nodes.items[i];
        if (!file || node->range.file != file ||
            syntax_line(file, node->site) != syntax_line(file, first->site))
            return false;
        sites += node->site != group->nodes.items[i - 1]->site;
    }
    for (uint32_t i = 1; i < group->calls.count; i++)
        columns += column_of(program, group->calls.items[i]) !=
                   column_of(program, group->calls.items[i - 1]);
    return sites == columns && column_of(program, group->calls.items[0]) != 0;
}

static void match_group(void *key G_GNUC_UNUSED, void *value, void *data)
{
    Group *group = value;
    SyntaxJoin *join = data;
    const IrProgram *program = join->program;
    uint32_t count = group->calls.count;
    if (!count)
        return;
    vec_sort(&group->nodes, compare_sites, NULL);
    vec_sort(&group->calls, compare_columns, program);
    bool paired = pairs_up(program, group);
    const IrValue *calls = arena_copy(&join->arena, group->calls.items, count * sizeof *calls);
    SyntaxValues *values = NULL;
    for (uint32_t i = 0, next = 0; i < group->nodes.count; i++) {
        const SyntaxNode *node = group->nodes.items[i];
        if (!values || (paired && node->site != group->nodes.items[i - 1]->site)) {
            uint32_t first = next;
            while (next < count &&
                   (!paired || column_of(program, calls[next]) == column_of(program, calls[first])))
                next++;
            values = arena_new(&join->arena, SyntaxValues, 1);
            *values = (SyntaxValues){calls + first, next - first};
        }
        g_hash_table_insert(join->calls, (void *)node, values);
    }
}

void join_calls(SyntaxJoin *join)
{
    g_autoptr(GHashTable) groups = g_hash_table_new_full(hash_key, equal_keys, NULL, group_free);
    VEC_EACH(unit, &join->syntax->units)
        VEC_EACH(node, &(*unit)->nodes)
            if ((*node)->kind == SYNTAX_CALL && (*node)->function &&
                !((*node)->flags & SYNTAX_UNEVALUATED))
                add_node(join, groups, *node);
    for (IrValue value = 1; value < join->program->insts.count; value++)
        if (ir_inst(join->program, value)->op == IR_CALL)
            add_instruction(join->program, groups, value);
    g_hash_table_foreach(groups, match_group, join);
}

SyntaxValues syntax_calls(const SyntaxJoin *join, const SyntaxNode *call)
{
    const SyntaxValues *values = g_hash_table_lookup(join->calls, call);
    return values ? *values : (SyntaxValues){0};
}
