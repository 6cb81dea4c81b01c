/* Joins a file's names with the program's. */
#include "profile/rename.h"

#include "ir/fingerprint.h"
#include "ir/identity.h"

Renamer renamer_new(const IrProgram *program)
{
    Renamer renamer = {.program = program};
    ir_fingerprint(program, renamer.fingerprint);
    return renamer;
}

void renamer_clear(Renamer *renamer)
{
    map_free(&renamer->ids);
}

Map renamer_map(Renamer *renamer, const ProfileName *names, uint32_t count)
{
    if (!renamer->ids.count) {
        IrIdentities identities = ir_identities(renamer->program);
        VEC_EACH(identity, &identities)
            map_put(&renamer->ids, identity->name, identity->id);
        vec_free(&identities);
    }
    Map renamed = {0};
    for (const ProfileName *name = names; name < names + count; name++) {
        uint32_t id = map_get(&renamer->ids, name->name);
        if (id)
            map_put(&renamed, map_key(name->space, name->id), id);
    }
    return renamed;
}
