/* The fixpoint engine. */
#include "paths/paths.h"
