/* The sets of targets that a result mentions, each named and written once.
 *
 * A command first counts its uses of each set and then prints them. In text, a large set that is
 * used more than once is printed as a number and listed at the end. */
#ifndef WHITHER_CLIENTS_SETS_H
#define WHITHER_CLIENTS_SETS_H

#include "facts/names.h"
#include "output/json.h"
#include "output/text.h"

typedef struct Sets Sets;
typedef uint32_t SetId; /* Dense, from zero. */

/* Text shows at most `limit` targets of a set, or all if that is zero. */
Sets *sets_new(const Facts *facts, Names *names, uint32_t limit);
void sets_free(Sets *sets);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sets, sets_free)

/* Counts a use. `size` is as for names_target, and `set` must outlive the printing. */
SetId sets_use(Sets *sets, const TargetSet *set, uint64_t size);

/* Ends the line that has reached `column`, and starts further lines there. */
void sets_print(Sets *sets, SetId id, size_t column, Text *text);
void sets_print_shared(Sets *sets, Text *text);

/* Adds `sets`, by SetId, and `targets`, which the sets refer to by index. */
void sets_add_json(Sets *sets, json_t *document);

#endif
