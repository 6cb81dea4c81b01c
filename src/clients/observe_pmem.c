/* The mean error is that of the weak accesses alone, since zeros and ones would flatter it. */
#include "clients/observe_pmem.h"

#include "clients/pmem_rows.h"

#include <math.h>

typedef struct {
    json_int_t run[PMEM_STRONG + 1];
    double mean, largest;
} Errors;

static bool was_seen(const PmemAccess *access)
{
    return access->seen.persistent || access->seen.dram;
}

static double measured(const PmemAccess *access)
{
    return (double)access->seen.persistent / (double)(access->seen.persistent + access->seen.dram);
}

static double error_of(const PmemAccess *access)
{
    return fabs(measured(access) - access->estimate);
}

static Errors sum_errors(const Pmem *pmem)
{
    Errors errors = {0};
    VEC_EACH(access, &pmem->accesses) {
        errors.run[access->class] += was_seen(access);
        if (was_seen(access) && access->class == PMEM_WEAK) {
            errors.mean += error_of(access);
            errors.largest = MAX(errors.largest, error_of(access));
        }
    }
    errors.mean /= (double)MAX(errors.run[PMEM_WEAK], 1);
    return errors;
}

json_t *observed_shares_json(Report *report, const Pmem *pmem)
{
    json_t *list = json_array();
    VEC_EACH(access, &pmem->accesses) {
        if (!was_seen(access))
            continue;
        json_t *item = pmem_access_json(report, access);
        json_object_update_new(
            item, json_pack("{so so so}", "estimate", pmem_number(access->estimate), "measured",
                            pmem_number(measured(access)), "error", pmem_number(error_of(access))));
        json_array_append_new(list, item);
    }
    return list;
}

static int compare_errors(const void *first, const void *second, G_GNUC_UNUSED void *data)
{
    double a = pmem_rounded(error_of(first));
    double b = pmem_rounded(error_of(second));
    return (a < b) - (a > b);
}

void observed_shares_print(Report *report, const Pmem *pmem)
{
    VEC(PmemAccess) weak = {0};
    VEC_EACH(access, &pmem->accesses)
        if (access->class == PMEM_WEAK && was_seen(access))
            vec_push(&weak, *access);
    vec_sort(&weak, compare_errors, NULL);
    uint32_t rows = report->limit ? MIN(weak.count, report->limit) : weak.count;
    if (rows)
        text_add(&report->text, STYLE_HEADING,
                 "Persistent share of weak accesses\n  estimated  measured\n");
    for (const PmemAccess *access = weak.items; access < weak.items + rows; access++) {
        text_add(&report->text, STYLE_PLAIN, "%10.1f%% %8.1f%%  ", 100 * access->estimate,
                 100 * measured(access));
        pmem_print_site(report, access);
        text_add(&report->text, STYLE_PLAIN, access + 1 == weak.items + rows ? "\n\n" : "\n");
    }
    vec_free(&weak);
}

json_t *observed_error_json(const Pmem *pmem)
{
    Errors errors = sum_errors(pmem);
    return json_pack("{sI sI sI so so}", "strong_run", errors.run[PMEM_STRONG], "weak_run",
                     errors.run[PMEM_WEAK], "not_run", errors.run[PMEM_NOT], "mean_error",
                     pmem_number(errors.mean), "largest_error", pmem_number(errors.largest));
}

void observed_error_print(Text *text, const Pmem *pmem)
{
    Errors errors = sum_errors(pmem);
    text_add(text, STYLE_PLAIN,
             "Persistent memory: %" JSON_INTEGER_FORMAT " strong and %" JSON_INTEGER_FORMAT
             " weak accesses ran",
             errors.run[PMEM_STRONG], errors.run[PMEM_WEAK]);
    if (errors.run[PMEM_WEAK])
        text_add(text, STYLE_PLAIN, "; the weak ones' mean error is %.3f", errors.mean);
    text_add(text, STYLE_PLAIN, ".\n");
}
