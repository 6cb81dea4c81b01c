/* The facts about a recorded integer or pointer, beside the values that runs gave it. */
#ifndef WHITHER_CLIENTS_OBSERVE_VALUES_H
#define WHITHER_CLIENTS_OBSERVE_VALUES_H

#include "facts/facts.h"
#include "profile/profile.h"

/* Of a PROFILE_SITE_VALUE or PROFILE_SITE_SAMPLE, in some contexts or with null in all. */
Fact observed_fact(Facts *facts, SeenKey key, const IdVec *contexts);

/* Where to report it: for a function's result, its last return. */
IrValue observed_site(const IrProgram *program, SeenKey key);

/* Appends its name, if it has one, to `to`, which may be null. Returns whether it is signed. */
bool observed_spell(const IrProgram *program, SeenKey key, GString *to);

/* Gives the values that a record is sure to have seen, the ends of its halves, and their count. */
uint32_t observed_ends(const ProfileRange *range, int64_t ends[static 4]);

/* The ends of a set that is not empty, or of what was seen, as numbers of the source's type. */
Progression observed_claim(const Number *claim, bool is_signed);
Progression observed_hull(const ProfileRange *range, uint32_t bits, bool is_signed);

/* As "5" or "0 to 9". The caller frees the results. */
char *observed_range_text(Progression range);
char *observed_number_text(const Number *number, bool is_signed);

#endif
