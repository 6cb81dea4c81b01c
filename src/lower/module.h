/* Reads a module for those who work on LLVM's IR itself. */
#ifndef WHITHER_LOWER_MODULE_H
#define WHITHER_LOWER_MODULE_H

#include <glib.h>
#include <llvm-c/Types.h>

/* As lower_file reads it. The module belongs to the context. */
LLVMModuleRef lower_read_module(LLVMContextRef context, const char *path, const char *name,
                                GError **error);

#endif
