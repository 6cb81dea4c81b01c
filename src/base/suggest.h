/* What a mistyped word may have meant. */
#ifndef WHITHER_BASE_SUGGEST_H
#define WHITHER_BASE_SUGGEST_H

/* The nearest of `choices`, which end with null, or null if none is near. */
const char *suggest_word(const char *typed, const char *const *choices);

#endif
