/* The part of the manual page that the build takes from `whither --manual`. */
#ifndef WHITHER_CLI_MANUAL_H
#define WHITHER_CLI_MANUAL_H

/* The sections on commands and options, in the language of man(7). */
char *manual_sections(void);

#endif
