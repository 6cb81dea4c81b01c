/* What printf and scanf do by a format that is written in the call. By any other, they may write
 * through every pointer that they are given. */
#include "flow/application.h"

#include "models/formats.h"

#include <string.h>

enum {
    MOST_FLOAT_DIGITS = 4940, /* Before the point, in a long double. */
    DEFAULT_PRECISION = 6,
    EXPONENT_FORM = 26 /* The longest %e, %g or %a, apart from its precision. */
};

typedef struct {
    FormatPlan plan;
    int64_t first; /* The index of the first argument after the format. */
    bool known;
} Format;

static void format_clear(Format *format)
{
    vec_free(&format->plan.conversions);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Format, format_clear)

static Format format_of(const Application *a, const ModelExpr *text, const ModelExpr *rest,
                        bool scan)
{
    Format format = {.first = rest->number};
    IrValue value = text->kind == MODEL_ARGUMENT && rest->kind == MODEL_REST
                        ? application_argument(a, text->number)
                        : 0;
    g_autofree char *literal = value ? ir_literal(a->flow->program, value) : NULL;
    format.known = literal && format_plan(literal, scan, &format.plan) &&
                   format.first + format.plan.argument_count <= a->argument_count;
    return format;
}

static bool is_pointer(const Application *a, int64_t index)
{
    return ir_inst(a->flow->program, application_argument(a, index))->class == IR_POINTER;
}

static void write_anywhere(Application *a, const ModelExpr *rest)
{
    if (rest->kind != MODEL_REST)
        model_writable(a, VALUE_ANY);
    for (int64_t i = rest->number; rest->kind == MODEL_REST && i < a->argument_count; i++)
        if (is_pointer(a, i))
            memory_scribble(a->frame, model_writable(a, a->arguments[i]), 0, VALUE_ANY);
}

/* ---- Printing ---- */

/* Negative where there is none. `index` is that of the argument that a star stands for. */
static Quantity field_of(const Application *a, int32_t given, int64_t index)
{
    return given == FORMAT_STAR ? model_argument_amount(a, index) : quantity_between(given, given);
}

static Wide digits_of(Wide number, unsigned base)
{
    Wide digits = 1;
    for (number = ABS(number); number >= base; number /= base)
        digits++;
    return digits;
}

static Quantity integer_length(const Application *a, const FormatConversion *conversion,
                               int64_t index, Wide precision)
{
    bool is_signed = strchr("di", conversion->letter);
    uint32_t bits = MIN(conversion->bytes * 8 + conversion->words * application_word(a), 64);
    Quantity type = quantity_of(a->flow, VALUE_ANY, bits ? bits : 64, is_signed);
    Quantity value = model_argument_amount(a, index);
    if (value.low < type.low || value.high > type.high ||
        ir_inst(a->flow->program, application_argument(a, index))->bits < bits)
        value = type;
    unsigned base = strchr("diu", conversion->letter)  ? 10
                    : conversion->letter == 'o'        ? 8
                    : strchr("bB", conversion->letter) ? 2
                                                       : 16;
    Wide longest = MAX(MAX(digits_of(value.low, base), precision) + (value.low < 0),
                       MAX(digits_of(value.high, base), precision) +
                           (conversion->flags & FORMAT_SIGNED ? 1 : 0));
    Wide shortest =
        value.low > 0 ? digits_of(value.low, base) : conversion->precision == FORMAT_ABSENT;
    return quantity_between(shortest, longest + (conversion->flags & FORMAT_ALTERNATE ? 2 : 0));
}

static Quantity real_length(const Application *a, const FormatConversion *conversion, int64_t index,
                            Wide precision)
{
    precision = conversion->precision >= 0 ? precision : MAX(precision, DEFAULT_PRECISION);
    if (!strchr("fF", conversion->letter))
        return quantity_between(1, precision + EXPONENT_FORM);
    Wide digits = MOST_FLOAT_DIGITS;
    if (ir_inst(a->flow->program, application_argument(a, index))->bits == 64) {
        Real real = value_real(a->flow->values, a->arguments[index], 64);
        double largest = MAX(ABS(real.low), ABS(real.high));
        digits = largest < (double)INT64_MAX / 2
                     ? MAX(digits_of((Wide)largest + 1, 10), real.nan ? 3 : 1)
                     : DBL_MAX_10_EXP + 1;
    }
    return quantity_between(1, digits + precision + 2);
}

static Quantity unpadded_length(Application *a, const FormatConversion *conversion, int64_t index)
{
    Quantity precision = field_of(a, conversion->precision, index - 1);
    if (conversion->wide || conversion->argument < 0 || (conversion->flags & FORMAT_LOCALIZED)) {
        a->vague = true;
        return quantity_between(0, POINTEE_FAR);
    }
    if (conversion->letter == 's') {
        Quantity length = model_argument_length(a, index);
        /* glibc prints a null pointer as "(null)". */
        if (is_pointer(a, index) &&
            (value_pointer_flags(a->flow->values, a->arguments[index]) & VALUE_NULL))
            length = quantity_between(0, MAX(length.high, 6));
        if (precision.low < 0)
            return precision.high < 0 ? length : quantity_between(0, length.high);
        return quantity_least(a->frame, &length, &precision);
    }
    if (strchr("cn", conversion->letter))
        return quantity_between(conversion->letter == 'c', conversion->letter == 'c');
    if (conversion->letter == 'p')
        return quantity_between(1, MAX(application_word(a) / 4, precision.high) + 3);
    return strchr("diouxXbB", conversion->letter)
               ? integer_length(a, conversion, index, precision.high)
               : real_length(a, conversion, index, precision.high);
}

Quantity model_printed(Application *a, const ModelExpr *expr)
{
    g_auto(Format) format = format_of(a, expr->left, expr->right, false);
    a->vague |= !format.known;
    Quantity all = quantity_between(format.known ? format.plan.after : 0,
                                    format.known ? format.plan.after : POINTEE_FAR);
    for (uint32_t i = 0; format.known && i < format.plan.conversions.count; i++) {
        const FormatConversion *conversion = &format.plan.conversions.items[i];
        int64_t index = format.first + MAX(conversion->argument, 0);
        Quantity length = unpadded_length(a, conversion, index);
        Quantity width = field_of(a, conversion->width,
                                  MAX(index - 1 - (conversion->precision == FORMAT_STAR), 0));
        if (conversion->width != FORMAT_ABSENT)
            length = quantity_between(MAX(length.low, width.low),
                                      MAX(length.high, MAX(width.high, -width.low)));
        length = quantity_plus(a->frame, &length, conversion->before);
        all = quantity_sum(a->frame, &all, &length, 1);
    }
    return all;
}

static void judge_printed(Application *a, const FormatConversion *conversion, int64_t index,
                          bool sure)
{
    Quantity precision = field_of(a, conversion->precision, index - 1);
    Use use = {a->arguments[index], (uint32_t)index + 1, .sure = sure,
               .bytes = precision.low < 0 ? quantity_between(precision.high < 0, POINTEE_FAR)
                                          : precision};
    use.whole = precision.high < 0;
    if (!use.bytes.high)
        return;
    hazards_of_null(a->frame, &use, 0);
    hazards_of_lifetime(a->frame, &use);
    if (!conversion->wide)
        hazards_of_string(a->frame, &use);
}

void model_print(Application *a, const ModelStatement *statement)
{
    g_auto(Format) format = format_of(a, statement->address, statement->value, false);
    if (!format.known) {
        write_anywhere(a, statement->value);
        return;
    }
    VEC_EACH(conversion, &format.plan.conversions) {
        int64_t index = format.first + conversion->argument;
        if (conversion->argument < 0 || !is_pointer(a, index))
            continue;
        if (conversion->effects & FORMAT_WRITES)
            memory_scribble(a->frame, model_writable(a, a->arguments[index]), 0, VALUE_ANY);
        if ((conversion->effects & FORMAT_READS) && a->flow->options.thorough)
            judge_printed(a, conversion, index, !statement->alternative);
    }
}

/* ---- Scanning ---- */

static bool is_item(const FormatConversion *conversion)
{
    return !conversion->suppressed && conversion->letter != 'n';
}

int32_t model_scan_count(const Application *a, const ModelStatement *statement)
{
    g_auto(Format) format = format_of(a, statement->address, statement->value, true);
    int32_t count = 0;
    VEC_EACH(conversion, &format.plan.conversions)
        count += is_item(conversion);
    return format.known ? count : -1;
}

static void assign(Application *a, const FormatConversion *conversion, int64_t index, bool sure)
{
    bool characters =
        strchr("sc[", conversion->letter) && !(conversion->effects & FORMAT_ALLOCATES);
    bool text = characters && conversion->letter != 'c';
    Wide size = conversion->bytes + (Wide)conversion->words * a->flow->values->word;
    Use use = {
        a->arguments[index], (uint32_t)index + 1, .write = true, .text = text,
        .bytes = quantity_between(characters ? 1 + text : size, size ? size + text : POINTEE_FAR)};
    if ((characters && conversion->wide) || (!characters && !size)) {
        memory_scribble(a->frame, model_writable(a, use.pointer), 0, VALUE_ANY);
        return;
    }
    if (a->flow->options.thorough) {
        hazards_of_null(a->frame, &use, 0);
        hazards_of_lifetime(a->frame, &use);
        hazards_of_bounds(a->frame, &use);
    }
    /* The input may hold a zero byte, which ends the string early. */
    memory_write(a->frame, model_writable(a, use.pointer), &use.bytes, VALUE_ANY, sure, false);
    if (!text || !sure)
        return;
    use.bytes.low = 1;
    use.bytes = model_text_size(a, &use);
    memory_write(a->frame, use.pointer, &use.bytes, VALUE_ANY, true, true);
}

void model_scan(Application *a, const ModelStatement *statement, int32_t sure, int32_t most)
{
    g_auto(Format) format = format_of(a, statement->address, statement->value, true);
    if (!format.known) {
        write_anywhere(a, statement->value);
        return;
    }
    int32_t count = 0;
    bool follows_item = false;
    VEC_EACH(conversion, &format.plan.conversions) {
        int64_t index = format.first + conversion->argument;
        /* Characters may be stored before the item turns out to fail. */
        bool partly = count == most && (conversion->letter == 'c' || !is_item(conversion));
        /* `%n` cannot fail, so it is reached if it directly follows an item that was assigned. */
        bool reached =
            follows_item && count <= sure && !conversion->before && conversion->letter == 'n';
        if (!conversion->suppressed && is_pointer(a, index) && (count < most || partly))
            assign(a, conversion, index, count < sure || reached);
        follows_item = is_item(conversion);
        count += follows_item;
    }
}
