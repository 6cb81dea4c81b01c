/* Turns the inputs that the user names into a list of sources. */
#ifndef WHITHER_FRONT_INPUTS_H
#define WHITHER_FRONT_INPUTS_H

#include "front/front.h"

/* At least one Source, in the order given and each file once. */
GPtrArray *inputs_collect(const FrontOptions *options, FrontStats *stats, GPtrArray *notes,
                          GError **error);

#endif
