/* Reads statements and expressions. */
#include "syntax/reader.h"

#include <string.h>

static SyntaxKind kind_of(enum CXCursorKind kind, bool is_expression)
{
    static const struct {
        enum CXCursorKind theirs;
        SyntaxKind ours;
    } kinds[] = {
        {CXCursor_DeclRefExpr, SYNTAX_NAME},
        {CXCursor_ParenExpr, SYNTAX_PAREN},
        {CXCursor_IntegerLiteral, SYNTAX_LITERAL},
        {CXCursor_BinaryOperator, SYNTAX_BINARY},
        {CXCursor_MemberRefExpr, SYNTAX_MEMBER},
        {CXCursor_CallExpr, SYNTAX_CALL},
        {CXCursor_UnaryOperator, SYNTAX_UNARY},
        {CXCursor_CStyleCastExpr, SYNTAX_CAST},
        {CXCursor_ArraySubscriptExpr, SYNTAX_SUBSCRIPT},
        {CXCursor_CompoundAssignOperator, SYNTAX_ASSIGN},
        {CXCursor_ConditionalOperator, SYNTAX_CONDITIONAL},
        {CXCursor_FloatingLiteral, SYNTAX_LITERAL},
        {CXCursor_CharacterLiteral, SYNTAX_LITERAL},
        {CXCursor_CXXBoolLiteralExpr, SYNTAX_LITERAL},
        {CXCursor_StringLiteral, SYNTAX_STRING},
        {CXCursor_UnaryExpr, SYNTAX_SIZEOF},
        {CXCursor_GenericSelectionExpr, SYNTAX_GENERIC},
        {CXCursor_InitListExpr, SYNTAX_LIST},
        {CXCursor_CompoundLiteralExpr, SYNTAX_COMPOUND_LITERAL},
        {CXCursor_StmtExpr, SYNTAX_STATEMENT_VALUE},
        {CXCursor_AddrLabelExpr, SYNTAX_LABEL_ADDRESS},
        {CXCursor_CompoundStmt, SYNTAX_BLOCK},
        {CXCursor_DeclStmt, SYNTAX_DECLARATION},
        {CXCursor_IfStmt, SYNTAX_IF},
        {CXCursor_WhileStmt, SYNTAX_WHILE},
        {CXCursor_DoStmt, SYNTAX_DO},
        {CXCursor_ForStmt, SYNTAX_FOR},
        {CXCursor_SwitchStmt, SYNTAX_SWITCH},
        {CXCursor_CaseStmt, SYNTAX_CASE},
        {CXCursor_DefaultStmt, SYNTAX_DEFAULT},
        {CXCursor_LabelStmt, SYNTAX_LABEL},
        {CXCursor_GotoStmt, SYNTAX_GOTO},
        {CXCursor_IndirectGotoStmt, SYNTAX_GOTO},
        {CXCursor_BreakStmt, SYNTAX_BREAK},
        {CXCursor_ContinueStmt, SYNTAX_CONTINUE},
        {CXCursor_ReturnStmt, SYNTAX_RETURN},
        {CXCursor_GCCAsmStmt, SYNTAX_ASM},
        {CXCursor_MSAsmStmt, SYNTAX_ASM},
        {CXCursor_NullStmt, SYNTAX_EMPTY},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (kinds[i].theirs == kind)
            return kinds[i].ours;
    return is_expression ? SYNTAX_OTHER : SYNTAX_OTHER_STATEMENT;
}

static SyntaxOp unary_op(enum CXUnaryOperatorKind kind)
{
    static const SyntaxOp ops[] = {
        [CXUnaryOperator_PostInc] = SYNTAX_POST_INC,
        [CXUnaryOperator_PostDec] = SYNTAX_POST_DEC,
        [CXUnaryOperator_PreInc] = SYNTAX_PRE_INC,
        [CXUnaryOperator_PreDec] = SYNTAX_PRE_DEC,
        [CXUnaryOperator_AddrOf] = SYNTAX_ADDRESS,
        [CXUnaryOperator_Deref] = SYNTAX_DEREF,
        [CXUnaryOperator_Plus] = SYNTAX_PLUS,
        [CXUnaryOperator_Minus] = SYNTAX_MINUS,
        [CXUnaryOperator_Not] = SYNTAX_COMPLEMENT,
        [CXUnaryOperator_LNot] = SYNTAX_NOT,
        [CXUnaryOperator_Real] = SYNTAX_COMPLEX_PART,
        [CXUnaryOperator_Imag] = SYNTAX_COMPLEX_PART,
        [CXUnaryOperator_Extension] = SYNTAX_EXTENSION,
    };
    return kind < G_N_ELEMENTS(ops) ? ops[kind] : SYNTAX_NO_OP;
}

static SyntaxOp binary_op(enum CXBinaryOperatorKind kind)
{
    static const SyntaxOp ops[] = {
        [CXBinaryOperator_Mul] = SYNTAX_MUL,     [CXBinaryOperator_MulAssign] = SYNTAX_MUL,
        [CXBinaryOperator_Div] = SYNTAX_DIV,     [CXBinaryOperator_DivAssign] = SYNTAX_DIV,
        [CXBinaryOperator_Rem] = SYNTAX_REM,     [CXBinaryOperator_RemAssign] = SYNTAX_REM,
        [CXBinaryOperator_Add] = SYNTAX_ADD,     [CXBinaryOperator_AddAssign] = SYNTAX_ADD,
        [CXBinaryOperator_Sub] = SYNTAX_SUB,     [CXBinaryOperator_SubAssign] = SYNTAX_SUB,
        [CXBinaryOperator_Shl] = SYNTAX_SHL,     [CXBinaryOperator_ShlAssign] = SYNTAX_SHL,
        [CXBinaryOperator_Shr] = SYNTAX_SHR,     [CXBinaryOperator_ShrAssign] = SYNTAX_SHR,
        [CXBinaryOperator_And] = SYNTAX_BIT_AND, [CXBinaryOperator_AndAssign] = SYNTAX_BIT_AND,
        [CXBinaryOperator_Xor] = SYNTAX_BIT_XOR, [CXBinaryOperator_XorAssign] = SYNTAX_BIT_XOR,
        [CXBinaryOperator_Or] = SYNTAX_BIT_OR,   [CXBinaryOperator_OrAssign] = SYNTAX_BIT_OR,
        [CXBinaryOperator_LT] = SYNTAX_LT,       [CXBinaryOperator_GT] = SYNTAX_GT,
        [CXBinaryOperator_LE] = SYNTAX_LE,       [CXBinaryOperator_GE] = SYNTAX_GE,
        [CXBinaryOperator_EQ] = SYNTAX_EQ,       [CXBinaryOperator_NE] = SYNTAX_NE,
        [CXBinaryOperator_LAnd] = SYNTAX_AND,    [CXBinaryOperator_LOr] = SYNTAX_OR,
        [CXBinaryOperator_Comma] = SYNTAX_COMMA,
    };
    return kind < G_N_ELEMENTS(ops) ? ops[kind] : SYNTAX_NO_OP;
}

static SyntaxNode *add_node(Reader *reader, SyntaxKind kind, Extent extent, SyntaxNode *parent)
{
    SyntaxNode *node = arena_new(reader->arena, SyntaxNode, 1);
    *node = (SyntaxNode){.kind = kind,
                         .index = reader->unit->nodes.count,
                         .parent = parent,
                         .unit = reader->unit,
                         .function = reader->function};
    vec_push(&reader->unit->nodes, node);
    vec_push(&reader->extents, extent);
    return node;
}

SyntaxNode *nodes_open(Reader *reader, SyntaxKind kind, CXCursor cursor, SyntaxNode *parent)
{
    Extent extent = origins_extent(reader, reader->clang->getCursorExtent(cursor));
    return add_node(reader, kind, extent, parent);
}

void nodes_close(Reader *reader, SyntaxNode *node, uint32_t first_pending)
{
    node->child_count = reader->pending.count - first_pending;
    node->children = arena_new(reader->arena, const SyntaxNode *, node->child_count);
    for (uint32_t i = 0; i < node->child_count; i++) {
        node->children[i] = reader->pending.items[first_pending + i];
        node->flags |= node->children[i]->flags & SYNTAX_EFFECTS;
    }
    reader->pending.count = first_pending;
    if (node->parent)
        vec_push(&reader->pending, node);
}

/* ---- Expressions ---- */

static bool is_array_or_function(const SyntaxType *type)
{
    return type->kind == SYNTAX_TYPE_ARRAY || type->kind == SYNTAX_TYPE_FUNCTION;
}

/* libclang shows the type of an array parameter as it is written, wherever that type goes. */
static const SyntaxType *true_type(Reader *reader, const SyntaxNode *node)
{
    if (!is_array_or_function(node->type))
        return node->type;
    const SyntaxNode *pointer = syntax_pointer_of(node);
    switch (node->kind) {
    case SYNTAX_NAME:
        return node->decl->kind == SYNTAX_PARAMETER ? node->decl->type : node->type;
    case SYNTAX_PAREN:
        return node->children[0]->type;
    case SYNTAX_UNARY:
    case SYNTAX_SUBSCRIPT:
        if (pointer && pointer->type->base)
            return pointer->type->base;
        return node->op == SYNTAX_EXTENSION ? node->children[0]->type
                                            : types_decay(reader, node->type);
    case SYNTAX_IMPLICIT:
    case SYNTAX_CAST:
    case SYNTAX_BINARY:
    case SYNTAX_ASSIGN:
    case SYNTAX_CONDITIONAL:
    case SYNTAX_STATEMENT_VALUE:
        return types_decay(reader, node->type);
    default:
        return node->type;
    }
}

static void read_reference(Reader *reader, SyntaxNode *node, CXCursor cursor)
{
    node->decl = decls_find(reader, reader->clang->getCursorReferenced(cursor));
    if (!node->decl || (node->kind == SYNTAX_MEMBER && node->child_count != 1)) {
        node->kind = SYNTAX_OTHER;
        return;
    }
    node->name = node->decl->name;
    if (node->kind == SYNTAX_NAME)
        vec_push(&decl_to_fill(node->decl->first)->uses, node);
    else
        node->op = node->children[0]->type->kind == SYNTAX_TYPE_POINTER ? SYNTAX_ARROW : SYNTAX_DOT;
}

static void read_call_site(Reader *reader, SyntaxNode *call, CXCursor cursor)
{
    const Libclang *clang = reader->clang;
    CXSourceLocation start = clang->getRangeStart(clang->getCursorExtent(cursor));
    clang->getPresumedLocation(start, NULL, &call->line, NULL);
    clang->getExpansionLocation(start, NULL, NULL, NULL, &call->site);
}

static bool may_have_value(const SyntaxNode *node)
{
    if (node->type->kind != SYNTAX_TYPE_INTEGER || node->type->size > sizeof node->value)
        return false;
    if (node->kind == SYNTAX_NAME)
        return node->decl->kind == SYNTAX_ENUMERATOR;
    for (uint32_t i = 0; node->kind != SYNTAX_SIZEOF && i < node->child_count; i++)
        if (!(node->children[i]->flags & SYNTAX_HAS_VALUE))
            return false;
    return true;
}

static void read_value(Reader *reader, SyntaxNode *node, CXCursor cursor)
{
    const Libclang *clang = reader->clang;
    CXEvalResult result = may_have_value(node) ? clang->Cursor_Evaluate(cursor) : NULL;
    if (!result)
        return;
    if (clang->EvalResult_getKind(result) == CXEval_Int) {
        node->value = clang->EvalResult_getAsLongLong(result);
        node->flags = (node->flags | SYNTAX_HAS_VALUE) & ~SYNTAX_EFFECTS;
    }
    clang->EvalResult_dispose(result);
}

/* Of what libclang leaves unexposed, va_arg and the atomic operations take a pointer first. */
static bool has_own_effect(const SyntaxNode *node)
{
    const SyntaxType *operand = node->child_count ? node->children[0]->type : NULL;
    switch (node->kind) {
    case SYNTAX_ASSIGN:
    case SYNTAX_CALL:
    case SYNTAX_STATEMENT_VALUE:
        return true;
    case SYNTAX_UNARY:
        return node->op >= SYNTAX_PRE_INC && node->op <= SYNTAX_POST_DEC;
    case SYNTAX_IMPLICIT:
        return operand && !is_array_or_function(operand) &&
               ((operand->qualifiers & SYNTAX_VOLATILE) ||
                g_str_has_prefix(operand->unqualified->spelling, "_Atomic"));
    case SYNTAX_OTHER:
        return operand && operand->kind != SYNTAX_TYPE_INTEGER;
    default:
        return false;
    }
}

static void read_expression(Reader *reader, SyntaxNode *node, CXCursor cursor)
{
    const Libclang *clang = reader->clang;
    if (node->kind == SYNTAX_NAME || node->kind == SYNTAX_MEMBER) {
        read_reference(reader, node, cursor);
    } else if (node->kind == SYNTAX_UNARY) {
        node->op = unary_op(clang->getCursorUnaryOperatorKind(cursor));
    } else if (node->kind == SYNTAX_BINARY || node->kind == SYNTAX_ASSIGN) {
        node->op = binary_op(clang->getCursorBinaryOperatorKind(cursor));
        node->kind = node->op ? node->kind : SYNTAX_ASSIGN;
    } else if (node->kind == SYNTAX_CALL) {
        read_call_site(reader, node, cursor);
    }
    node->type = true_type(reader, node);
    if (has_own_effect(node))
        node->flags |= SYNTAX_EFFECTS;
    read_value(reader, node, cursor);
}

/* ---- Statements ---- */

/* libclang leaves out the missing parts of a loop's head, so the semicolons must tell. */
static void complete_for(Reader *reader, SyntaxNode *loop)
{
    enum {
        PARTS = 4
    };
    Extent extent = reader->extents.items[loop->index];
    if (loop->child_count == PARTS)
        return;
    uint32_t ends[PARTS - 1] = {0};
    uint32_t found = 0;
    if (!extent.lost && !extent.opening) {
        const SyntaxFile *file = extent.view->file;
        SyntaxRange open = syntax_token(file, syntax_token(file, extent.begin).end);
        SyntaxRange head = {file, open.end, text_closing(open).end};
        TOKEN_EACH(token, head) {
            if (strchr("({[", text_first(token)))
                token = text_closing(token);
            else if (strchr(";)", text_first(token)) && found++ < PARTS - 1)
                ends[found - 1] = token.begin;
        }
    }
    if (found != PARTS - 1 && loop->child_count > 1) {
        loop->kind = SYNTAX_OTHER_STATEMENT;
        return;
    }
    const SyntaxNode **parts = arena_new(reader->arena, const SyntaxNode *, PARTS);
    uint32_t next = 0;
    for (uint32_t i = 0; i < PARTS - 1; i++) {
        uint32_t at = found == PARTS - 1 ? ends[i] : extent.begin;
        Extent gap = {.view = extent.view, .begin = at, .end = at, .lost = found != PARTS - 1};
        gap.around = extent.around;
        bool is_there = next + 1 < loop->child_count &&
                        reader->extents.items[loop->children[next]->index].begin < at;
        parts[i] = is_there ? loop->children[next++] : add_node(reader, SYNTAX_EMPTY, gap, loop);
    }
    if (next + 1 != loop->child_count) {
        loop->kind = SYNTAX_OTHER_STATEMENT;
        return;
    }
    parts[PARTS - 1] = loop->children[next];
    loop->children = parts;
    loop->child_count = PARTS;
}

static unsigned holds_of(const SyntaxNode *node)
{
    switch (node->kind) {
    case SYNTAX_FUNCTION_NAME:
        return SYNTAX_HAS_NAME;
    case SYNTAX_LABEL:
        return SYNTAX_HAS_LABEL;
    case SYNTAX_LABEL_ADDRESS:
        return SYNTAX_HAS_LABEL_ADDRESS;
    case SYNTAX_ASM:
        return SYNTAX_HAS_ASM;
    default:
        return 0;
    }
}

/* ---- The walk ---- */

typedef struct {
    Reader *reader;
    SyntaxNode *parent;
    CXCursor last;
} Visit;

static enum CXChildVisitResult visit_child(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                           void *data)
{
    Visit *visit = data;
    visit->last = cursor;
    if (cursor.kind == CXCursor_LabelRef && visit->parent)
        visit->parent->name =
            reader_string(visit->reader, visit->reader->clang->getCursorSpelling(cursor));
    else
        nodes_read(visit->reader, cursor, visit->parent);
    return CXChildVisit_Continue;
}

void nodes_read_children(Reader *reader, CXCursor cursor, SyntaxNode *parent)
{
    reader->clang->visitChildren(cursor, visit_child, &(Visit){.reader = reader, .parent = parent});
}

/* A conversion covers just its operand. So does __func__, whose operand is its string. */
static SyntaxKind unexposed_kind(Reader *reader, const SyntaxNode *node, CXCursor cursor,
                                 CXCursor child)
{
    const Libclang *clang = reader->clang;
    if (node->child_count == 1 && node->children[0]->type &&
        clang->equalRanges(clang->getCursorExtent(cursor), clang->getCursorExtent(child)))
        return node->children[0]->kind == SYNTAX_STRING && node->type == node->children[0]->type
                   ? SYNTAX_FUNCTION_NAME
                   : SYNTAX_IMPLICIT;
    return SYNTAX_OTHER;
}

void nodes_read(Reader *reader, CXCursor cursor, SyntaxNode *parent)
{
    const Libclang *clang = reader->clang;
    g_auto(Level) level = reader_descend(reader);
    if (!level)
        return;
    bool is_expression = clang->isExpression(cursor.kind);
    if (!is_expression && !clang->isStatement(cursor.kind)) {
        if (clang->isDeclaration(cursor.kind))
            decls_read(reader, cursor, parent);
        return;
    }
    SyntaxNode *node = nodes_open(reader, kind_of(cursor.kind, is_expression), cursor, parent);
    SyntaxNode *block = reader->block;
    if (node->kind == SYNTAX_BLOCK || node->kind == SYNTAX_FOR)
        reader->block = node;
    uint32_t first = reader->pending.count;
    Visit visit = {.reader = reader, .parent = node};
    clang->visitChildren(cursor, visit_child, &visit);
    nodes_close(reader, node, first);
    reader->block = block;
    if (reader->too_deep)
        return;

    if (is_expression) {
        node->type = types_read(reader, clang->getCursorType(cursor));
        if (cursor.kind == CXCursor_UnexposedExpr)
            node->kind = unexposed_kind(reader, node, cursor, visit.last);
        read_expression(reader, node, cursor);
    } else if (node->kind == SYNTAX_LABEL) {
        node->name = reader_string(reader, clang->getCursorSpelling(cursor));
    } else if (node->kind == SYNTAX_FOR) {
        complete_for(reader, node);
    } else if (node->kind == SYNTAX_ASM) {
        node->flags |= SYNTAX_EFFECTS;
    }
    origins_enclose(reader, node);
    if (reader->function)
        reader->function->holds |= holds_of(node);
}

/* ---- Contexts ---- */

static unsigned type_context(const SyntaxType *type)
{
    return type && type->variable ? 0 : SYNTAX_UNEVALUATED | SYNTAX_CONSTANT_ONLY;
}

static unsigned declarator_context(const SyntaxDecl *decl, const SyntaxNode *child)
{
    if (child != decl->initializer)
        return type_context(decl->type);
    return !decl->function || decl->storage == SYNTAX_STATIC ? SYNTAX_CONSTANT_ONLY : 0;
}

static unsigned context_of(const SyntaxNode *parent, uint32_t index)
{
    switch (parent->kind) {
    case SYNTAX_SIZEOF:
        return parent->flags & SYNTAX_HAS_VALUE ? SYNTAX_UNEVALUATED : 0;
    case SYNTAX_GENERIC:
        return index == 0 ? SYNTAX_UNEVALUATED : 0;
    case SYNTAX_CASE:
        return index + 1 < parent->child_count ? SYNTAX_CONSTANT_ONLY : 0;
    case SYNTAX_CAST:
    case SYNTAX_COMPOUND_LITERAL:
        return index ? type_context(parent->type) : 0;
    case SYNTAX_DECLARATOR:
        return declarator_context(parent->decl, parent->children[index]);
    default:
        return 0;
    }
}

static void put_operand_first(SyntaxNode *node)
{
    const SyntaxNode *operand = node->children[node->child_count - 1];
    memmove((void *)(node->children + 1), (void *)node->children,
            (node->child_count - 1) * sizeof *node->children);
    node->children[0] = operand;
}

void nodes_finish(Reader *reader)
{
    const unsigned inherited = SYNTAX_UNEVALUATED | SYNTAX_CONSTANT_ONLY;
    VEC_EACH(each, &reader->unit->nodes) {
        SyntaxNode *node = node_to_fill(*each);
        /* Such as an enumerator's value, a bit-field's width or a static assertion. */
        if (!node->parent && syntax_is_expression(node))
            node->flags |= SYNTAX_CONSTANT_ONLY;
        if ((node->kind == SYNTAX_CAST || node->kind == SYNTAX_COMPOUND_LITERAL) &&
            node->child_count > 1)
            put_operand_first(node);
        for (uint32_t i = 0; i < node->child_count; i++)
            node_to_fill(node->children[i])->flags |=
                (node->flags & inherited) | context_of(node, i);
        /* The string below __func__ is not written anywhere. */
        if (node->kind == SYNTAX_FUNCTION_NAME)
            node_to_fill(node->children[0])->origin = SYNTAX_MACRO;
    }
}
