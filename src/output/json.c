/* One record a line keeps large documents small, and lets grep and diff work on them. */
#include "output/json.h"

#include <float.h>
#include <stdbool.h>

json_t *json_text(const char *raw)
{
    g_autofree char *valid = g_utf8_make_valid(raw, -1);
    return json_string_nocheck(valid);
}

static int append(const char *bytes, size_t size, void *to)
{
    g_string_append_len(to, bytes, (gssize)size);
    return 0;
}

/* Whether DBL_DIG digits spell each real in it exactly. Recurses as deep as our documents nest. */
static bool has_short_reals(const json_t *value)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    double real = json_real_value(value);
    bool all = !json_is_real(value) ||
               g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, "%.15g", real), NULL) == real;
    for (size_t i = 0; i < json_array_size(value); i++)
        all = all && has_short_reals(json_array_get(value, i));
    const char *key;
    json_t *member;
    json_object_foreach((json_t *)value, key, member)
        all = all && has_short_reals(member);
    return all;
}

void json_append(GString *to, const json_t *value, size_t flags)
{
    flags |= has_short_reals(value) ? JSON_REAL_PRECISION(DBL_DIG) : 0;
    json_dump_callback(value, append, to, flags | JSON_ENCODE_ANY);
}

static void write_member(GString *to, json_t *value)
{
    if (!json_array_size(value)) {
        json_append(to, value, 0);
        return;
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        g_string_append(to, i ? ",\n    " : "[\n    ");
        json_append(to, json_array_get(value, i), 0);
    }
    g_string_append(to, "\n  ]");
}

void json_write(GString *to, json_t *document)
{
    const char *separator = "{";
    const char *key;
    json_t *value;
    json_object_foreach(document, key, value) {
        g_string_append_printf(to, "%s\n  \"%s\": ", separator, key);
        write_member(to, value);
        separator = ",";
    }
    g_string_append(to, "\n}\n");
}
