/* Has Graphviz lay out diagrams, for a reader that draws them itself. */
#ifndef WHITHER_OUTPUT_LAYOUT_H
#define WHITHER_OUTPUT_LAYOUT_H

#include "output/diagram.h"

/* Fails if Graphviz is not installed. */
bool layout_is_possible(GError **error);

/* An array with an object for each diagram, in points from the lower left corner: `box`; `nodes`
 * with `lines`, `centre`, `width` and `height`; and `edges` with `from`, `to`, `spline`, `dashed`,
 * `label` and `label_at`. A node's name is its first line, unless it is empty. */
json_t *layout_diagrams(const GPtrArray *diagrams, GError **error);

#endif
