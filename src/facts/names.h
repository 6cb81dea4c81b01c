/* How the user would write the things that facts speak of.
 *
 * Different objects get different names. Names are made on first use, last as long as the Names,
 * and hold the user's bytes as they are: escaping is for whoever writes them out. */
#ifndef WHITHER_FACTS_NAMES_H
#define WHITHER_FACTS_NAMES_H

#include "facts/facts.h"

typedef struct Names Names;

#endif
