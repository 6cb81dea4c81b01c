/* Follows the syntax in printf(3) and scanf(3). */
#include "models/formats.h"

#include <string.h>

static const char INTEGERS[] = "diouxXbBn";
static const char REALS[] = "eEfFgGaA";

/* The sizes that a modifier gives. The first that matches counts. */
typedef struct {
    const char *text;
    uint8_t integer_bytes, integer_words, scanned_real_bytes;
} Modifier;

static const Modifier MODIFIERS[] = {
    {"hh", 1, 0, 4}, {"h", 2, 0, 4}, {"ll", 8, 0, 0}, {"l", 0, 1, 8},
    {"L", 8, 0, 0},  {"q", 8, 0, 0}, {"j", 8, 0, 0},  {"z", 0, 1, 0},
    {"Z", 0, 1, 0},  {"t", 0, 1, 0}, {"", 4, 0, 4},
};

static bool is_one_of(char letter, const char *letters)
{
    return letter && strchr(letters, letter);
}

static int32_t parse_digits(const char **at)
{
    if (!g_ascii_isdigit(**at))
        return FORMAT_ABSENT;
    uint64_t number = g_ascii_strtoull(*at, (char **)at, 10);
    return (int32_t)MIN(number, INT32_MAX);
}

static int32_t parse_amount(const char **at, FormatPlan *plan)
{
    if (**at != '*')
        return parse_digits(at);
    ++*at;
    plan->argument_count++;
    return FORMAT_STAR;
}

/* Returns the place of the letter. */
static const char *parse_type(const char *at, bool scan, FormatConversion *conversion)
{
    const Modifier *modifier = MODIFIERS;
    while (!g_str_has_prefix(at, modifier->text))
        modifier++;
    bool is_long = *at == 'l';
    at += strlen(modifier->text);
    conversion->letter = *at;
    if (is_one_of(*at, "CS"))
        conversion->letter = g_ascii_tolower(*at);
    conversion->wide = is_one_of(*at, "CS") || (is_long && is_one_of(*at, "cs["));
    if (is_one_of(*at, INTEGERS)) {
        conversion->bytes = modifier->integer_bytes;
        conversion->words = modifier->integer_words;
    } else if (is_one_of(*at, REALS) && modifier->scanned_real_bytes) {
        conversion->bytes = scan ? modifier->scanned_real_bytes : 8;
    } else if (*at == 'p') {
        conversion->words = 1;
    }
    return at;
}

static const char *parse_print(const char *at, FormatPlan *plan, FormatConversion *conversion)
{
    for (; is_one_of(*at, "#0- +'I"); at++)
        conversion->flags |= (is_one_of(*at, "+ ") ? FORMAT_SIGNED : 0) |
                             (*at == '#' ? FORMAT_ALTERNATE : 0) |
                             (is_one_of(*at, "'I") ? FORMAT_LOCALIZED : 0);
    conversion->width = parse_amount(&at, plan);
    if (*at == '.') {
        at++;
        int32_t precision = parse_amount(&at, plan);
        conversion->precision = precision == FORMAT_ABSENT ? 0 : precision;
    }
    at = parse_type(at, false, conversion);
    if (conversion->letter == 's')
        conversion->effects = FORMAT_READS;
    else if (*at == 'n')
        conversion->effects = FORMAT_WRITES;
    else if (is_one_of(*at, INTEGERS) || is_one_of(*at, REALS) || is_one_of(*at, "cCp"))
        conversion->effects = FORMAT_VALUE;
    else if (*at != 'm')
        return NULL;
    return at + 1;
}

/* The first character of a set may be the bracket itself. */
static const char *skip_set(const char *at)
{
    at += 1 + (at[1] == '^');
    return *at ? strchr(at + 1, ']') : NULL;
}

static const char *parse_scan(const char *at, FormatConversion *conversion)
{
    for (; is_one_of(*at, "*'"); at++)
        conversion->suppressed |= *at == '*';
    bool allocates = *at == 'm';
    at += allocates;
    conversion->width = parse_digits(&at);
    if (*at == 'm') {
        allocates = true;
        at++;
    }
    at = parse_type(at, true, conversion);
    if (!is_one_of(*at, INTEGERS) && !is_one_of(*at, REALS) && !is_one_of(*at, "cCsS[p"))
        return NULL;
    if (allocates)
        conversion->words = 1;
    else if (is_one_of(conversion->letter, "cs["))
        conversion->bytes = (uint32_t)MAX(conversion->width, conversion->letter == 'c');
    if (!conversion->suppressed)
        conversion->effects = FORMAT_WRITES | (allocates ? FORMAT_ALLOCATES : 0) |
                              (is_one_of(*at, "diouxXp") ? FORMAT_WORD : 0);
    if (*at == '[')
        at = skip_set(at);
    return at ? at + 1 : NULL;
}

bool format_plan(const char *format, bool scan, FormatPlan *plan)
{
    *plan = (FormatPlan){0};
    for (const char *at = format; *at;) {
        if (*at != '%' || at[1] == '%') {
            at += *at == '%' ? 2 : 1;
            plan->after++;
            continue;
        }
        FormatConversion conversion = {.before = plan->after, .precision = FORMAT_ABSENT};
        at = scan ? parse_scan(at + 1, &conversion) : parse_print(at + 1, plan, &conversion);
        if (!at)
            return false;
        conversion.argument = conversion.effects ? (int32_t)plan->argument_count++ : FORMAT_ABSENT;
        vec_push(&plan->conversions, conversion);
        plan->after = 0;
    }
    return true;
}

bool format_parse(const char *format, bool scan, IdVec *effects)
{
    FormatPlan plan;
    bool known = format_plan(format, scan, &plan);
    uint32_t first = effects->count;
    for (uint32_t i = 0; i < plan.argument_count; i++)
        vec_push(effects, 0);
    VEC_EACH(conversion, &plan.conversions)
        if (conversion->effects)
            effects->items[first + (uint32_t)conversion->argument] = conversion->effects;
    vec_free(&plan.conversions);
    return known;
}
