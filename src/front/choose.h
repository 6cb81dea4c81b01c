/* Picks one program's units from a project that builds several. */
#ifndef WHITHER_FRONT_CHOOSE_H
#define WHITHER_FRONT_CHOOSE_H

#include "ir/ir.h"

/* Sets `chosen[i]` for each unit to link: all of them if `main_file` is null, which fails if more
 * than one defines main. */
bool choose_units(const GPtrArray *sources, IrProgram *const *units, const char *main_file,
                  bool *chosen, GPtrArray *notes, GError **error);

#endif
