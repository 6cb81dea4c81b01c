/* What the completion scripts in packaging/ ask for, with `whither --complete WORD...`. */
#ifndef WHITHER_CLI_COMPLETE_H
#define WHITHER_CLI_COMPLETE_H

/* `words` follow the program's name, and the last is being typed. Each line of the result is a word
 * that it could become, perhaps with a tab and a description. Without any, the shell offers files.
 */
char *complete_word(char **words);

#endif
