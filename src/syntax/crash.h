/* Code that is nested deeply enough overflows libclang's stack, which its own recovery does not
 * survive. This makes that a message about the file, and exit status 2. Private to this folder. */
#ifndef WHITHER_SYNTAX_CRASH_H
#define WHITHER_SYNTAX_CRASH_H

#include "syntax/libclang.h"

#include <signal.h>

/* Call it before any thread starts. It lasts until libclang's crash recovery is turned off. */
void crash_prepare(const Libclang *clang);

/* Until crash_release, a crash of this thread is blamed on the file `name`. Returns what to pass.
 */
stack_t crash_blame(const char *name);
void crash_release(stack_t before);

#endif
