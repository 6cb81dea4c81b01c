/* Follows the syntax in printf(3) and scanf(3). */
#include "models/formats.h"

#include <string.h>

static const char LENGTHS[] = "hlLqjzZt";
static const char NUMBERS[] = "diouxXbBeEfFgGaA";

static const char *parse_print(const char *at, IdVec *effects)
{
    for (; *at && strchr("#0- +'I123456789.*", *at); at++)
        if (*at == '*')
            vec_push(effects, 0);
    at += strspn(at, LENGTHS);
    if (!*at)
        return NULL;
    if (strchr(NUMBERS, *at) || strchr("cCp", *at))
        vec_push(effects, FORMAT_VALUE);
    else if (*at == 's' || *at == 'S')
        vec_push(effects, FORMAT_READS);
    else if (*at == 'n')
        vec_push(effects, FORMAT_WRITES);
    else if (*at != 'm' && *at != '%')
        return NULL;
    return at + 1;
}

/* The first character of a set may be the bracket itself. */
static const char *skip_set(const char *at)
{
    at += 1 + (at[1] == '^');
    return *at ? strchr(at + 1, ']') : NULL;
}

static const char *parse_scan(const char *at, IdVec *effects)
{
    size_t options = strspn(at, "*'m0123456789");
    bool assigns = !memchr(at, '*', options) && at[options] != '%';
    uint32_t effect = FORMAT_WRITES | (memchr(at, 'm', options) ? FORMAT_ALLOCATES : 0);
    at += options;
    at += strspn(at, LENGTHS);
    if (!*at || !(strchr(NUMBERS, *at) || strchr("cCsS[pn%", *at)))
        return NULL;
    if (strchr("diouxXp", *at))
        effect |= FORMAT_WORD;
    if (*at == '[')
        at = skip_set(at);
    if (assigns)
        vec_push(effects, effect);
    return at ? at + 1 : NULL;
}

bool format_parse(const char *format, bool scan, IdVec *effects)
{
    for (const char *at = strchr(format, '%'); at; at = strchr(at, '%')) {
        at = scan ? parse_scan(at + 1, effects) : parse_print(at + 1, effects);
        if (!at)
            return false;
    }
    return true;
}
