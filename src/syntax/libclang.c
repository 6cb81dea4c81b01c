/* Opens libclang. Its symbols stay local, and ours are hidden, so the two LLVMs never meet. */
#include "syntax/libclang.h"

#include "base/error.h"

#include <dlfcn.h>

bool libclang_open(Libclang *clang, GError **error)
{
    const struct {
        const char *name;
        void **slot;
    } functions[] = {
#define LIBCLANG_ENTRY(name) {"clang_" #name, (void **)&clang->name},
        LIBCLANG_FUNCTIONS(LIBCLANG_ENTRY)
#undef LIBCLANG_ENTRY
    };
    void *library = dlopen(WHITHER_LIBCLANG, RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return fail(error, "cannot load libclang; install it: %s", dlerror());
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        *functions[i].slot = dlsym(library, functions[i].name);
        if (!*functions[i].slot)
            return fail(error, "%s lacks %s", WHITHER_LIBCLANG, functions[i].name);
    }
    return true;
}
