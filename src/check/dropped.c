/* A file that is compiled twice, or a macro with several dead parts, repeats a position. */
#include "check/dropped.h"

#include "base/map.h"

void dropped_check(Checker *checker)
{
    const IrProgram *program = checker->program;
    Map seen = {0};
    for (uint32_t i = 1; i < program->dropped.count; i++) {
        IrPosition start = program->dropped.items[i];
        uint64_t line = map_key(start.file, start.line);
        if (map_get(&seen, line))
            continue;
        map_put(&seen, line, true);
        checker_report(checker, (Finding){
                                    .kind = CHECK_DEAD_CODE,
                                    .verdict = VERDICT_CERTAIN,
                                    .position = start,
                                    .message = g_strdup("no path leads to this code"),
                                });
    }
    map_free(&seen);
}
