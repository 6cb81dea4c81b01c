/* The names of the functions of <math.h>, as C spells them for doubles. */
#include "base/math.h"

#include <glib.h>
#include <string.h>

const char *math_name(MathFunction function)
{
    static const char *const names[MATH_COUNT] = {
        [MATH_FLOOR] = "floor", [MATH_CEIL] = "ceil",   [MATH_TRUNC] = "trunc",
        [MATH_ROUND] = "round", [MATH_RINT] = "rint",   [MATH_SQRT] = "sqrt",
        [MATH_EXP] = "exp",     [MATH_LOG] = "log",     [MATH_LOG2] = "log2",
        [MATH_LOG10] = "log10", [MATH_ASIN] = "asin",   [MATH_ATAN] = "atan",
        [MATH_TANH] = "tanh",   [MATH_SIN] = "sin",     [MATH_COS] = "cos",
        [MATH_FMIN] = "fmin",   [MATH_FMAX] = "fmax",   [MATH_FMOD] = "fmod",
        [MATH_ATAN2] = "atan2", [MATH_HYPOT] = "hypot", [MATH_POW] = "pow",
    };
    return names[function];
}

/* Whether `name` is the stem, or its variant for floats or long doubles. */
static bool has_stem(const char *name, const char *stem, char *suffix)
{
    if (!g_str_has_prefix(name, stem))
        return false;
    name += strlen(stem);
    *suffix = *name;
    return !*name || !strcmp(name, "f") || !strcmp(name, "l");
}

MathVariant math_variant(const char *name)
{
    static const struct {
        const char *stem;
        MathFunction function;
        bool gives_integer;
    } kin[] = {
        {"lround", MATH_ROUND, true},    {"llround", MATH_ROUND, true},
        {"lrint", MATH_RINT, true},      {"llrint", MATH_RINT, true},
        {"nearbyint", MATH_RINT, false}, {"roundeven", MATH_RINT, false},
    };
    char suffix = 0;
    for (MathFunction function = MATH_FLOOR; function < MATH_COUNT; function++)
        if (has_stem(name, math_name(function), &suffix))
            return (MathVariant){function, suffix, false};
    for (size_t i = 0; i < G_N_ELEMENTS(kin); i++)
        if (has_stem(name, kin[i].stem, &suffix))
            return (MathVariant){kin[i].function, suffix, kin[i].gives_integer};
    return (MathVariant){.function = MATH_NONE};
}
