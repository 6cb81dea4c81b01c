/* Counts the accesses by what they reach. */
#include "clients/points_to.h"

#include "clients/accesses.h"

bool points_to_run(Report *report, GError **error)
{
    (void)error;
    Accesses accesses = accesses_list(report->facts);
    int single = 0, unknown = 0, calls = 0, edges = 0, empty = 0;
    VEC_EACH(access, &accesses) {
        const TargetSet *set = access_targets(report->facts, access);
        single += set->object_count == 1 && !set->unknown;
        unknown += set->unknown;
        if (access->kind == ACCESS_CALL) {
            calls++;
            edges += set->object_count;
            empty += !set->count && !set->unknown;
        }
    }
    if (report->format == FORMAT_JSON)
        report_json(report,
                    json_pack("{sisisisisisi}", "accesses", accesses.count, "single", single,
                              "unknown", unknown, "indirect_calls", calls, "indirect_call_edges",
                              edges, "empty_calls", empty),
                    NULL);
    else
        text_add(&report->text, STYLE_PLAIN,
                 "%u accesses: %d single, %d unknown\n%d indirect calls: %d edges, %d empty\n",
                 accesses.count, single, unknown, calls, edges, empty);
    vec_free(&accesses);
    return true;
}
