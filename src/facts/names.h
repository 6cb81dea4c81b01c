/* How the user would write the things that facts speak of.
 *
 * Different symbols, and different objects, get different names. Names are made on first use, last
 * as long as the Names, and hold the user's bytes: escaping is for whoever writes them out. */
#ifndef WHITHER_FACTS_NAMES_H
#define WHITHER_FACTS_NAMES_H

#include "facts/facts.h"

typedef struct Names Names;

/* Without facts there are no objects to name. */
Names *names_new(const IrProgram *program, const Facts *facts);
void names_free(Names *names);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Names, names_free)

/* Relative if the file lies below the current folder. */
const char *names_path(Names *names, IrFileId file);

/* `pool.c:41`, with as many folders as tell the file from others; no line if none is known. */
const char *names_position(Names *names, IrPosition position);

/* By IrSymbolId: `count`, `main::count`, `pool.c::count`, `"a literal"`. */
const char *const *names_symbols(Names *names);
const char *names_function(Names *names, IrFunctionId function);

/* Also `main::buffer`, `malloc at pool.c:41 via parse.c:88`, `device 0x40021000`. */
const char *names_object(Names *names, ObjectId object);

/* The type of a variable, or of each element of a heap block; zero if none is known. */
IrTypeId names_type(Names *names, ObjectId id);

/* The `size` bytes at a target, such as `table[3].next`. Size zero names the largest part that
 * starts there. Targets in one object may share a name. The caller frees the result. */
char *names_target(Names *names, Target target, uint64_t size);

#endif
