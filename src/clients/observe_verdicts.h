/* Holds the verdicts of `check` against runs. */
#ifndef WHITHER_CLIENTS_OBSERVE_VERDICTS_H
#define WHITHER_CLIENTS_OBSERVE_VERDICTS_H

#include "clients/observe_check.h"

/* Appends one for each record in which a proved operation failed, or a certain one passed. The
 * facts are thorough. */
void observe_verdicts(Facts *facts, const Profile *profile, Contradictions *found);

#endif
