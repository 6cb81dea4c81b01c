/* Picks one program's units.
 *
 * A compilation database does not say what is linked with what. So we start from the unit with
 * main and those built for the same target, and treat the rest as one archive. That can miss a
 * unit that nothing refers to, so a note names all that are left out. */
#include "front/choose.h"

#include "base/error.h"
#include "front/source.h"

typedef struct {
    const GPtrArray *sources;
    IrProgram *const *units;
    uint32_t main;
    bool *chosen;
    IdVec order;          /* The chosen units, as they were taken. */
    GHashTable *offers;   /* From a name to a GArray of Offer. */
    GHashTable *linkages; /* From a name to its strongest IrLinkage among the chosen. */
} Chooser;

typedef struct {
    uint32_t unit, linkage;
} Offer;

static bool defines(const IrSymbol *symbol)
{
    return symbol->linkage >= IR_WEAK && symbol->linkage != IR_STATIC;
}

static char *name_of(const IrProgram *unit, const IrSymbol *symbol)
{
    return unit->text.items + symbol->link_name;
}

static IrLinkage main_linkage(IrProgram *unit)
{
    VEC_EACH(symbol, &unit->symbols)
        if (defines(symbol) && g_str_equal(name_of(unit, symbol), "main"))
            return symbol->linkage;
    return IR_DECLARED;
}

static const Source *source_at(const Chooser *chooser, uint32_t unit)
{
    return chooser->sources->pdata[unit];
}

static IrLinkage linkage_so_far(const Chooser *chooser, const char *name)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(chooser->linkages, name));
}

static void take(Chooser *chooser, uint32_t index)
{
    IrProgram *unit = chooser->units[index];
    chooser->chosen[index] = true;
    vec_push(&chooser->order, index);
    VEC_EACH(symbol, &unit->symbols)
        if (defines(symbol) && symbol->linkage > linkage_so_far(chooser, name_of(unit, symbol)))
            g_hash_table_insert(chooser->linkages, name_of(unit, symbol),
                                GUINT_TO_POINTER(symbol->linkage));
}

static void offer(Chooser *chooser, uint32_t index)
{
    IrProgram *unit = chooser->units[index];
    VEC_EACH(symbol, &unit->symbols) {
        if (!defines(symbol))
            continue;
        GArray *offers = g_hash_table_lookup(chooser->offers, name_of(unit, symbol));
        if (!offers) {
            offers = g_array_new(false, false, sizeof(Offer));
            g_hash_table_insert(chooser->offers, name_of(unit, symbol), offers);
        }
        g_array_append_vals(offers, &(Offer){index, symbol->linkage}, 1);
    }
}

static bool clashes(const Chooser *chooser, uint32_t index)
{
    IrProgram *unit = chooser->units[index];
    VEC_EACH(symbol, &unit->symbols)
        if (symbol->linkage == IR_STRONG &&
            linkage_so_far(chooser, name_of(unit, symbol)) == IR_STRONG)
            return true;
    return false;
}

/* Higher for a longer common folder, then for fewer folders between that and `other`. */
static int nearness(const char *path, const char *other)
{
    enum {
        DEEPEST = 64
    };
    int score = 0;
    for (; *path && *path == *other; path++, other++)
        score += *path == '/' ? DEEPEST : 0;
    for (; *other; other++)
        score -= *other == '/';
    return score;
}

enum {
    CRITERIA = 4
};

/* What speaks for an offer, the weightiest first. */
static void rate(const Chooser *chooser, Offer offer, int rating[CRITERIA])
{
    const Source *main = source_at(chooser, chooser->main);
    const Source *source = source_at(chooser, offer.unit);
    rating[0] = !clashes(chooser, offer.unit);
    rating[1] = nearness(main->path, source->path);
    rating[2] = 0;
    for (guint i = 0; main->outputs->len && i < source->outputs->len; i++)
        rating[2] = MAX(rating[2], nearness(main->outputs->pdata[0], source->outputs->pdata[i]));
    rating[3] = (int)offer.linkage;
}

static bool rates_higher(const Chooser *chooser, Offer a, Offer b)
{
    int left[CRITERIA];
    int right[CRITERIA];
    rate(chooser, a, left);
    rate(chooser, b, right);
    for (int i = 0; i < CRITERIA; i++)
        if (left[i] != right[i])
            return left[i] > right[i];
    return false;
}

/* As with GNU ld, a tentative definition still draws in an initialised one, and a weak reference
 * draws in nothing. */
static void resolve(Chooser *chooser, const IrProgram *unit, const IrSymbol *symbol)
{
    if (symbol->linkage == IR_STATIC || (symbol->flags & IR_SYMBOL_OPTIONAL))
        return;
    IrLinkage have = linkage_so_far(chooser, name_of(unit, symbol));
    const GArray *offers = g_hash_table_lookup(chooser->offers, name_of(unit, symbol));
    if (!offers || (have != IR_DECLARED && have != IR_TENTATIVE))
        return;
    const Offer *best = NULL;
    for (guint i = 0; i < offers->len; i++) {
        const Offer *next = &g_array_index(offers, Offer, i);
        if (have == IR_TENTATIVE && (next->linkage != IR_STRONG || clashes(chooser, next->unit)))
            continue;
        if (!best || rates_higher(chooser, *next, *best))
            best = next;
    }
    if (best)
        take(chooser, best->unit);
}

static void gather(Chooser *chooser)
{
    g_autofree char *target = source_target(source_at(chooser, chooser->main));
    take(chooser, chooser->main);
    for (uint32_t i = 0; i < chooser->sources->len; i++) {
        if (i == chooser->main || main_linkage(chooser->units[i]) == IR_STRONG)
            continue;
        if (source_in_target(source_at(chooser, i), target))
            take(chooser, i);
        else
            offer(chooser, i);
    }
    for (uint32_t next = 0; next < chooser->order.count; next++) {
        IrProgram *unit = chooser->units[chooser->order.items[next]];
        VEC_EACH(symbol, &unit->symbols)
            resolve(chooser, unit, symbol);
    }
}

static IdVec match_main(const GPtrArray *sources, IdVec *mains, const char *file)
{
    IdVec matches = {0};
    VEC_EACH(index, mains)
        if (source_is_called(sources->pdata[*index], file))
            vec_push(&matches, *index);
    return matches;
}

static char *list_mains(const GPtrArray *sources, IdVec *mains)
{
    GString *list = g_string_new(NULL);
    VEC_EACH(index, mains)
        g_string_append_printf(list, "\n  %s", ((const Source *)sources->pdata[*index])->name);
    return g_string_free(list, false);
}

/* Sets `*main` only if there is a `file`. */
static bool find_main(const GPtrArray *sources, IrProgram *const *units, const char *file,
                      uint32_t *main, GError **error)
{
    IdVec mains = {0};
    for (uint32_t i = 0; i < sources->len; i++)
        if (main_linkage(units[i]) >= (file ? IR_WEAK : IR_STRONG))
            vec_push(&mains, i);
    IdVec matches = file ? match_main(sources, &mains, file) : (IdVec){0};
    g_autofree char *list = list_mains(sources, matches.count ? &matches : &mains);
    bool ok = true;
    if (matches.count == 1)
        *main = matches.items[0];
    else if (matches.count > 1)
        ok = fail(error, "--main %s could be any of these:%s", file, list);
    else if (file && mains.count)
        ok = fail(error, "--main %s is not among the inputs that define main:%s", file, list);
    else if (file)
        ok = fail(error, "--main %s: no input defines main", file);
    else if (mains.count > 1)
        ok = fail(error, "%u files define main; choose a program with --main FILE:%s", mains.count,
                  list);
    vec_free(&mains);
    vec_free(&matches);
    return ok;
}

static void note_left_out(const Chooser *chooser, GPtrArray *notes)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (uint32_t i = 0; i < chooser->sources->len; i++)
        if (!chooser->chosen[i])
            g_ptr_array_add(names, source_at(chooser, i)->name);
    g_autofree char *list = list_for_message(names);
    if (names->len)
        g_ptr_array_add(notes, g_strdup_printf("left out, as %s does not need them: %s",
                                               source_at(chooser, chooser->main)->name, list));
}

bool choose_units(const GPtrArray *sources, IrProgram *const *units, const char *main_file,
                  bool *chosen, GPtrArray *notes, GError **error)
{
    Chooser chooser = {.sources = sources, .units = units, .chosen = chosen};
    if (!find_main(sources, units, main_file, &chooser.main, error))
        return false;
    for (uint32_t i = 0; i < sources->len; i++)
        chosen[i] = !main_file;
    if (!main_file)
        return true;
    g_autoptr(GHashTable) offers =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) linkages = g_hash_table_new(g_str_hash, g_str_equal);
    chooser.offers = offers;
    chooser.linkages = linkages;
    gather(&chooser);
    note_left_out(&chooser, notes);
    vec_free(&chooser.order);
    return true;
}
