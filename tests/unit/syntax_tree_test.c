/* The tree of a small program, and its join to the IR. */
#include "front/front.h"
#include "ir/verify.h"
#include "syntax/join.h"

#include <glib/gstdio.h>
#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

typedef struct {
    GPtrArray *sources;
    Syntax *syntax;
    SyntaxJoin *join;
    const SyntaxUnit *unit;
} Parsed;

static void parsed_clear(Parsed *parsed)
{
    syntax_join_free(parsed->join);
    syntax_free(parsed->syntax);
    g_ptr_array_unref(parsed->sources);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Parsed, parsed_clear)

static Parsed parse(const char *text)
{
    g_autofree char *folder = g_dir_make_tmp("whither-XXXXXX", NULL);
    g_autofree char *path = g_build_filename(folder, "a.c", NULL);
    assert_true(g_file_set_contents(path, text, -1, NULL));
    Parsed parsed = {.sources = g_ptr_array_new_with_free_func((GDestroyNotify)source_free)};
    g_ptr_array_add(parsed.sources, source_new(SOURCE_C, folder, "a.c", NULL));
    parsed.syntax = syntax_parse(parsed.sources, 1, NULL);
    assert_non_null(parsed.syntax);
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    parsed.join = syntax_join(parsed.syntax, NULL, 1, notes, NULL);
    assert_non_null(parsed.join);
    assert_true(ir_verify(syntax_program(parsed.join), NULL));
    parsed.unit = parsed.syntax->units.items[0];
    assert_int_equal(g_remove(path) + g_rmdir(folder), 0);
    return parsed;
}

static bool reads(SyntaxRange range, const char *text)
{
    return range.end - range.begin == strlen(text) &&
           memcmp(range.file->bytes + range.begin, text, strlen(text)) == 0;
}

static const SyntaxNode *find(const Parsed *parsed, SyntaxKind kind, const char *text)
{
    VEC_EACH(node, &parsed->unit->nodes)
        if ((*node)->kind == kind && reads((*node)->range, text))
            return *node;
    g_error("no node reads %s", text);
}

static const SyntaxDecl *at_end(const Parsed *parsed, const char *name)
{
    return syntax_lookup(parsed->unit, name, parsed->unit->file, parsed->unit->file->size);
}

static uint32_t count_values(const Parsed *parsed, SyntaxKind kind, const char *access)
{
    return syntax_values(parsed->join, syntax_pointer_of(find(parsed, kind, access))).count;
}

static void declarations_have_their_parts(G_GNUC_UNUSED void **state)
{
    g_auto(Parsed) parsed = parse("\xEF\xBB\xBF#define API\r\n"
                                  "int g, *const h = &g, (*fp)(int); // trails\r\n"
                                  "// leads\r\n"
                                  "#pragma EMX_TRANSFORMATION PtrResolve\r\n"
                                  "API int f(const int r[][3]) { return r[1][2]; }");
    assert_true(reads(at_end(&parsed, "h")->declarator, "*const h"));
    assert_true(reads(at_end(&parsed, "fp")->declarator, "(*fp)(int)"));
    assert_true(reads(at_end(&parsed, "h")->whole, "int g, *const h = &g, (*fp)(int);"));
    assert_true(at_end(&parsed, "g")->uses.items[0]->flags & SYNTAX_CONSTANT_ONLY);
    const SyntaxDecl *f = at_end(&parsed, "f");
    assert_true(g_str_has_prefix(f->whole.file->bytes + f->whole.begin, "API int f"));
    assert_true(g_str_has_prefix(f->whole.file->bytes + f->comments, "// leads"));
    assert_string_equal(f->parameters[0]->type->spelling, "const int (*)[3]");
    assert_int_equal(parsed.unit->pragmas.count, 1);
    assert_ptr_equal(parsed.unit->pragmas.items[0].function, f);
    assert_int_equal(count_values(&parsed, SYNTAX_SUBSCRIPT, "r[1]"), 1);
}

static void macros_decide_what_is_probed(G_GNUC_UNUSED void **state)
{
    g_auto(Parsed) parsed = parse("#define SQUARE(x) x * x\n"
                                  "#define QUOTE(x) #x[0]\n"
                                  "#define SHOW(x) (QUOTE(x) + (x))\n"
                                  "#define STEP(x) (x = x + 1, *x)\n"
                                  "#define LAST , d\n"
                                  "int use(int, int *);\n"
                                  "int f(int *a, int *b, int *c, int *d) {\n"
                                  "    return use(SQUARE(*a) + SHOW(*b) + STEP(c) LAST);\n"
                                  "}\n");
    const SyntaxNode *twice = find(&parsed, SYNTAX_UNARY, "*a");
    assert_int_equal(twice->origin, SYNTAX_ARGUMENT);
    assert_ptr_equal(twice->twin->twin, twice);
    assert_int_equal(count_values(&parsed, SYNTAX_UNARY, "*a"), 2);
    assert_true(find(&parsed, SYNTAX_UNARY, "*b")->flags & SYNTAX_STRINGIFIED);
    assert_int_equal(count_values(&parsed, SYNTAX_UNARY, "*b"), 0);
    assert_false(syntax_can_probe(find(&parsed, SYNTAX_IMPLICIT, "c")));
    assert_int_equal(find(&parsed, SYNTAX_NAME, "LAST")->origin, SYNTAX_MACRO);
}

static void a_probe_that_breaks_the_unit_is_dropped(G_GNUC_UNUSED void **state)
{
    g_auto(Parsed) parsed = parse("#define BOTH(x) x: return *x + \n"
                                  "int f(int *p, int *q) { BOTH(p) *q; }\n");
    assert_false(syntax_can_probe(find(&parsed, SYNTAX_IMPLICIT, "p")));
    assert_int_equal(count_values(&parsed, SYNTAX_UNARY, "*q"), 1);
}

static void names_follow_scopes_and_inactive_code(G_GNUC_UNUSED void **state)
{
    g_auto(Parsed) parsed = parse("int x, y, z;\n"
                                  "#ifdef DEBUG\n#define LOG() y++\n#else\n#define LOG()\n#endif\n"
                                  "void f(void) { x = 1; { int x; x = 2; } LOG(); }\n");
    const SyntaxUnit *unit = parsed.unit;
    uint32_t outer = find(&parsed, SYNTAX_ASSIGN, "x = 1")->range.begin;
    uint32_t inner = find(&parsed, SYNTAX_ASSIGN, "x = 2")->range.begin;
    assert_ptr_equal(syntax_lookup(unit, "x", unit->file, outer), at_end(&parsed, "x"));
    const SyntaxDecl *local = syntax_lookup(unit, "x", unit->file, inner);
    assert_ptr_equal(local->function, at_end(&parsed, "f"));
    assert_ptr_equal(syntax_decl_of_variable(parsed.join, syntax_variable(parsed.join, local)),
                     local);
    assert_true(syntax_is_macro(unit, "LOG", unit->file, outer));
    assert_true(syntax_skipped_mentions(unit, local->function->range, "y"));
    assert_false(syntax_skipped_mentions(unit, local->function->range, "z"));
    assert_true(syntax_program_uses(parsed.syntax, "DEBUG"));
    assert_false(syntax_unit_uses(unit, "fresh"));
}

static void calls_on_one_line_stay_apart_and_direct(G_GNUC_UNUSED void **state)
{
    g_auto(Parsed) parsed = parse("int a, b, use(int *);\n"
                                  "int f(void) { return use(&a) + use(&b); }\n");
    const IrProgram *program = syntax_program(parsed.join);
    SyntaxValues calls = syntax_calls(parsed.join, find(&parsed, SYNTAX_CALL, "use(&b)"));
    assert_int_equal(calls.count, 1);
    const IrInst *call = ir_inst(program, calls.items[0]);
    assert_int_equal(ir_direct_callee(program, call),
                     syntax_symbol(parsed.join, at_end(&parsed, "use")));
    const IrInst *argument = ir_inst(program, ir_operand(program, call, 1));
    assert_int_equal(argument->op, IR_ADDRESS);
    assert_int_equal(argument->detail, syntax_symbol(parsed.join, at_end(&parsed, "b")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(declarations_have_their_parts),
        cmocka_unit_test(macros_decide_what_is_probed),
        cmocka_unit_test(a_probe_that_breaks_the_unit_is_dropped),
        cmocka_unit_test(names_follow_scopes_and_inactive_code),
        cmocka_unit_test(calls_on_one_line_stay_apart_and_direct),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
