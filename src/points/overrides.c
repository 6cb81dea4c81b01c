/* Only static functions are overridden, so the program's own external names always win. */
#include "points/overrides.h"

#include <string.h>

void overrides_apply(IrProgram *program, const Models *models)
{
    VEC_EACH(symbol, &program->symbols) {
        if (!symbol->function || symbol->linkage != IR_STATIC)
            continue;
        /* llvm-link numbers the copies that several units have. */
        const char *linked = ir_text(program, symbol->link_name);
        g_autofree char *name = g_strndup(linked, strcspn(linked, "."));
        const Model *model = models_function(models, name);
        if (!model || !(model->flags & MODEL_OVERRIDES) ||
            ir_function(program, symbol->function)->parameter_count != model->parameter_count)
            continue;
        symbol->function = 0;
        symbol->linkage = IR_DECLARED;
        symbol->link_name = program->text.count;
        for (size_t i = 0; i <= strlen(name); i++)
            vec_push(&program->text, name[i]);
    }
}
