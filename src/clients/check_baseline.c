/* A fingerprint covers the kind, the file's last name, the function and the code of the line. It
 * has no line number, folder or message, which change without the finding changing. Findings may
 * share one, so each record of a baseline answers for one finding only. */
#include "clients/check_baseline.h"

#include "base/error.h"
#include "clients/check_kinds.h"
#include "output/file.h"

#include <string.h>

#define FORMAT_NAME "whither-baseline"

enum {
    BASELINE_VERSION = 1,
    HEADER_BYTES = 100,
};

typedef struct {
    const char *near;
    CheckKinds kind; /* Zero for one that this release does not have. */
    Verdict verdict;
    uint32_t next; /* The next record with this fingerprint. */
} Record;

struct Baseline {
    json_t *document;    /* Owns the strings. */
    VEC(Record) records; /* From one. */
    GHashTable *first;   /* From a fingerprint to a record. */
};

/* ---- Fingerprints ---- */

static void digest(char to[CHECK_DIGEST_SIZE], const char *const *parts)
{
    g_autofree char *text = g_strjoinv("\n", (char **)parts);
    g_autofree char *hex = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    g_strlcpy(to, hex, CHECK_DIGEST_SIZE);
}

static const char *function_name(const IrProgram *program, const Finding *finding)
{
    IrFunctionId function = finding->site ? ir_function_of(program, finding->site) : 0;
    return ir_text(program, ir_symbol(program, ir_function(program, function)->symbol)->name);
}

static char *file_name(const IrProgram *program, const Finding *finding)
{
    return g_path_get_basename(report_path(program, finding->position));
}

static void add_fingerprint(Report *report, CheckSource *source, CheckEntry *entry,
                            GHashTable *counts)
{
    const Finding *finding = entry->finding;
    g_autofree char *file = file_name(report->program, finding);
    digest(entry->fingerprint,
           (const char *[]){finding_kind_name(finding->kind), file,
                            function_name(report->program, finding),
                            check_source_code(source, finding->position, 0), NULL});
    digest(entry->near, (const char *[]){check_source_code(source, finding->position, -1),
                                         check_source_code(source, finding->position, 1), NULL});
    entry->ordinal = GPOINTER_TO_UINT(g_hash_table_lookup(counts, entry->fingerprint)) + 1;
    g_hash_table_insert(counts, entry->fingerprint, GUINT_TO_POINTER(entry->ordinal));
}

/* Faults are numbered first, so that their ordinals are the same with --all. */
void baseline_add_fingerprints(Report *report, CheckResult *result)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    VEC_EACH(entry, &result->entries)
        if (check_is_fault(entry->finding))
            add_fingerprint(report, result->source, entry, counts);
    VEC_EACH(entry, &result->entries)
        if (!check_is_fault(entry->finding) && entry->listed)
            add_fingerprint(report, result->source, entry, counts);
}

/* ---- The file ---- */

static bool add_record(Baseline *baseline, json_t *item)
{
    const char *fingerprint;
    const char *verdict;
    const char *kind;
    Record record = {.near = ""};
    if (json_unpack(item, "{ss ss ss s?s}", "fingerprint", &fingerprint, "verdict", &verdict,
                    "kind", &kind, "near", &record.near) != 0)
        return false;
    while (record.verdict < VERDICT_COUNT &&
           !g_str_equal(verdict, finding_verdict_name(record.verdict)))
        record.verdict++;
    check_kinds_parse(kind, &record.kind, NULL);
    record.next = GPOINTER_TO_UINT(g_hash_table_lookup(baseline->first, fingerprint));
    g_hash_table_insert(baseline->first, (char *)fingerprint,
                        GUINT_TO_POINTER(baseline->records.count));
    vec_push(&baseline->records, record);
    return record.verdict < VERDICT_COUNT;
}

static bool parse(Baseline *baseline, const char *path, const char *text, size_t size,
                  GError **error)
{
    json_error_t problem;
    size_t mark = g_str_has_prefix(text, "\xEF\xBB\xBF") ? 3 : 0;
    json_t *document = baseline->document = json_loadb(text + mark, size - mark, 0, &problem);
    if (!document)
        return fail(error, "%s:%d: not a baseline: %s", path, problem.line, problem.text);
    if (g_strcmp0(json_string_value(json_object_get(document, "format")), FORMAT_NAME) != 0)
        return fail(error, "%s: not a baseline; --write-baseline makes one", path);
    json_int_t version = json_integer_value(json_object_get(document, "version"));
    if (version > BASELINE_VERSION)
        return fail(error,
                    "%s: the baseline has version %" JSON_INTEGER_FORMAT
                    ", newer than this whither's %d",
                    path, version, BASELINE_VERSION);
    json_t *findings = json_object_get(document, "findings");
    if (version < 1 || !json_is_array(findings))
        return fail(error, "%s: damaged baseline: it needs a version and a list of findings", path);
    /* Backwards, so that each chain ascends. */
    for (size_t i = json_array_size(findings); i-- > 0;)
        if (!add_record(baseline, json_array_get(findings, i)))
            return fail(
                error,
                "%s: damaged baseline: finding %zu needs a fingerprint, a kind and a verdict", path,
                i + 1);
    return true;
}

Baseline *baseline_read(const char *path, GError **error)
{
    g_autofree char *text = NULL;
    size_t size = 0;
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        fail(error, "%s: no such baseline; --write-baseline makes one", path);
        return NULL;
    }
    if (!g_file_get_contents(path, &text, &size, error))
        return NULL;
    Baseline *baseline = g_new0(Baseline, 1);
    baseline->first = g_hash_table_new(g_str_hash, g_str_equal);
    vec_push(&baseline->records, (Record){0});
    if (!parse(baseline, path, text, size, error))
        g_clear_pointer(&baseline, baseline_free);
    return baseline;
}

void baseline_free(Baseline *baseline)
{
    json_decref(baseline->document);
    vec_free(&baseline->records);
    g_hash_table_unref(baseline->first);
    g_free(baseline);
}

/* By its first bytes, so that one with a merge conflict can be written anew. */
bool baseline_may_write(const char *path, GError **error)
{
    g_autofree char *text = NULL;
    size_t size = 0;
    if (g_str_equal(path, "-"))
        return fail(error, "--write-baseline needs a file");
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return true;
    return g_file_get_contents(path, &text, &size, error) &&
           (!size || g_strstr_len(text, HEADER_BYTES, "\"" FORMAT_NAME "\"") ||
            fail(error, "--write-baseline would overwrite %s, which is no baseline", path));
}

static json_t *record_json(Report *report, const CheckEntry *entry)
{
    const Finding *finding = entry->finding;
    g_autofree char *file = file_name(report->program, finding);
    return json_pack("{so so ss ss so ss ss}", "file", json_text(file), "function",
                     json_text(function_name(report->program, finding)), "kind",
                     finding_kind_name(finding->kind), "verdict",
                     finding_verdict_name(finding->verdict), "source",
                     json_text(report_line(report, finding->position)), "fingerprint",
                     entry->fingerprint, "near", entry->near);
}

bool baseline_write(const char *path, Report *report, const CheckResult *result, GError **error)
{
    json_t *findings = json_array();
    VEC_EACH(entry, &result->entries)
        if (entry->selected && check_is_fault(entry->finding) && !entry->suppression)
            json_array_append_new(findings, record_json(report, entry));
    g_autoptr(json_t) document = json_pack("{ss si so}", "format", FORMAT_NAME, "version",
                                           BASELINE_VERSION, "findings", findings);
    g_autoptr(GString) bytes = g_string_new(NULL);
    json_write(bytes, document);
    return file_write(path, bytes, error);
}

/* ---- Matching ---- */

/* The best pairs are made first, so that of two equal findings the one that was added is new. */
typedef enum {
    PAIR_IN_PLACE_AND_EQUAL,
    PAIR_IN_PLACE,
    PAIR_EQUAL,
    PAIR_ANY,
    PAIR_COUNT
} Pairing;

static bool pairs(Pairing pairing, const Record *record, const CheckEntry *entry)
{
    return (pairing > PAIR_IN_PLACE || g_str_equal(record->near, entry->near)) &&
           (pairing == PAIR_IN_PLACE || pairing == PAIR_ANY ||
            record->verdict == entry->finding->verdict);
}

static void match(const Baseline *baseline, Pairing pairing, CheckEntry *entry, Bitmap *used)
{
    uint32_t id = GPOINTER_TO_UINT(g_hash_table_lookup(baseline->first, entry->fingerprint));
    for (; id; id = baseline->records.items[id].next) {
        const Record *record = &baseline->records.items[id];
        if (!bitmap_has(used, id) && pairs(pairing, record, entry)) {
            bitmap_add(used, id);
            entry->standing =
                entry->finding->verdict > record->verdict ? STANDING_WORSE : STANDING_KNOWN;
            return;
        }
    }
}

uint32_t baseline_match(const Baseline *baseline, CheckKinds kinds, CheckResult *result)
{
    Bitmap used = {0};
    for (Pairing pairing = 0; pairing < PAIR_COUNT; pairing++)
        VEC_EACH(entry, &result->entries)
            if (check_is_fault(entry->finding) && !entry->suppression &&
                entry->standing == STANDING_NEW)
                match(baseline, pairing, entry, &used);
    uint32_t gone = 0;
    for (uint32_t id = 1; id < baseline->records.count; id++)
        gone += !bitmap_has(&used, id) && (baseline->records.items[id].kind & kinds);
    vec_free(&used);
    return gone;
}
