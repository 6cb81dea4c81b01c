/* Positions are those of the old text. */
#include "clients/resolve.h"

#include "clients/assumptions.h"
#include "output/patch.h"
#include "output/tree.h"

#include <stdlib.h>
#include <string.h>

enum {
    REASONS_SHOWN = 5,
    LONGEST_QUOTE = 60,
};

typedef struct {
    KeptReason reason;
    uint32_t count;
} Tally;

typedef struct {
    const Resolved *resolved;
    const Rewrite *rewrite;
    char *here;
    Tally reasons[KEPT_REASON_COUNT]; /* The commonest first. */
} Account;

static int commonest_first(const void *left, const void *right)
{
    const Tally *a = left;
    const Tally *b = right;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return (int)a->reason - (int)b->reason;
}

static void count_reasons(Account *account)
{
    VEC_EACH(kept, &account->rewrite->kept)
        account->reasons[kept->reason] =
            (Tally){kept->reason, account->reasons[kept->reason].count + 1};
    qsort(account->reasons, KEPT_REASON_COUNT, sizeof(Tally), commonest_first);
}

static const char *shown_path(const Account *account, const char *path)
{
    const char *below = account->here ? tree_below(account->here, path) : NULL;
    return below ? below : path;
}

void resolve_write_patch(const Resolved *resolved, Text *text)
{
    VEC_EACH(file, &resolved->rewrite->files) {
        g_autoptr(GBytes) before = g_bytes_new_static(file->old_bytes, file->old_size);
        g_autoptr(GBytes) after = g_bytes_new_static(file->new_bytes, file->new_size);
        patch_add(text, tree_below(resolved->root, file->path), before, after);
    }
}

/* ---- JSON ---- */

static json_t *summary_json(const Account *account)
{
    const Rewrite *rewrite = account->rewrite;
    json_t *reasons = json_object();
    for (int i = 0; i < KEPT_REASON_COUNT && account->reasons[i].count; i++)
        json_object_set_new(reasons, kept_reason_key(account->reasons[i].reason),
                            json_integer(account->reasons[i].count));
    return json_pack("{sI sI sI sI sb so}", "accesses", (json_int_t)rewrite->accesses, "resolved",
                     (json_int_t)rewrite->resolved, "duplicates", (json_int_t)rewrite->duplicates,
                     "files", (json_int_t)rewrite->files.count, "cap_hit", rewrite->cap_hit,
                     "reasons", reasons);
}

static json_t *kept_json(const Account *account, const KeptAccess *kept)
{
    return json_pack("{so sI sI so so ss ss}", "file", json_text(shown_path(account, kept->path)),
                     "line", (json_int_t)kept->line, "column", (json_int_t)kept->column, "function",
                     json_text(kept->function), "expression", json_text(kept->text), "reason",
                     kept_reason_key(kept->reason), "message", kept_reason_words(kept->reason));
}

/* A patch must keep its bytes, which a JSON string can do only for UTF-8. */
static void add_patch(json_t *body, const Resolved *resolved)
{
    g_autoptr(GString) patch = g_string_new(NULL);
    resolve_write_patch(resolved, &(Text){patch, false});
    if (g_utf8_validate_len(patch->str, patch->len, NULL)) {
        json_object_set_new(body, "patch", json_string(patch->str));
        return;
    }
    g_autofree char *encoded = g_base64_encode((const guchar *)patch->str, patch->len);
    json_object_set_new(body, "patch", json_null());
    json_object_set_new(body, "patch_base64", json_string(encoded));
}

static json_t *body_json(const Account *account)
{
    json_t *files = json_array();
    json_t *all_kept = json_array();
    VEC_EACH(file, &account->rewrite->files)
        json_array_append_new(files, json_text(shown_path(account, file->path)));
    VEC_EACH(kept, &account->rewrite->kept)
        json_array_append_new(all_kept, kept_json(account, kept));
    const char *root = account->resolved->root;
    json_t *body =
        json_pack("{so so so}", "root", json_text(g_strcmp0(root, account->here) ? root : "."),
                  "files", files, "kept", all_kept);
    add_patch(body, account->resolved);
    return body;
}

/* ---- Text ---- */

/* The start of its first line. */
static void print_quote(Text *text, const char *source)
{
    size_t length = MIN(strcspn(source, "\r\n"), LONGEST_QUOTE);
    while (length && (source[length] & 0xC0) == 0x80)
        length--;
    g_autofree char *start = g_strndup(source, length);
    text_put(text, STYLE_TARGET, g_strdelimit(start, "\t", ' '));
    if (source[length])
        text_add(text, STYLE_FAINT, "...");
}

static bool read_alike(const KeptAccess *a, const KeptAccess *b)
{
    return a->line == b->line && a->reason == b->reason && g_str_equal(a->path, b->path) &&
           g_str_equal(a->text, b->text);
}

static void print_kept(const Account *account, Text *text)
{
    const KeptAccess *all = account->rewrite->kept.items;
    for (uint32_t i = 0; i < account->rewrite->kept.count; i++) {
        if (i && read_alike(&all[i - 1], &all[i]))
            continue;
        text_put(text, STYLE_PLAIN, shown_path(account, all[i].path));
        text_add(text, STYLE_PLAIN, ":%u: ", all[i].line);
        print_quote(text, all[i].text);
        text_add(text, STYLE_PLAIN, " stays: %s\n", kept_reason_words(all[i].reason));
    }
    if (account->rewrite->kept.count)
        text_add(text, STYLE_PLAIN, "\n");
}

static void print_destination(const Account *account, Text *text)
{
    const Resolved *resolved = account->resolved;
    text_count(text, account->rewrite->files.count, "file", "files");
    text_add(text, STYLE_PLAIN, resolved->written ? " changed" : " to change");
    if (resolved->tree) {
        text_add(text, STYLE_PLAIN, " in ");
        text_put(text, STYLE_PLAIN, resolved->tree);
    }
    if (g_strcmp0(resolved->root, account->here) && (resolved->tree || !resolved->written)) {
        text_add(text, STYLE_PLAIN, resolved->tree ? ", which mirrors " : "; apply the patch in ");
        text_put(text, STYLE_PLAIN, resolved->root);
    }
}

static void print_totals(const Account *account, Text *text)
{
    const Rewrite *rewrite = account->rewrite;
    text_count(text, rewrite->accesses, "access", "accesses");
    text_add(text, STYLE_PLAIN, ": %u resolved, %u kept. ", rewrite->resolved,
             rewrite->accesses - rewrite->resolved);
    text_count(text, rewrite->duplicates, "duplicate", "duplicates");
    text_add(text, STYLE_PLAIN, ", ");
    print_destination(account, text);
    text_add(text, STYLE_PLAIN, ".\n");
    for (int i = 0; i < REASONS_SHOWN && account->reasons[i].count; i++)
        text_add(text, STYLE_PLAIN, "%7u  %s\n", account->reasons[i].count,
                 kept_reason_words(account->reasons[i].reason));
    if (rewrite->cap_hit)
        text_add(text, STYLE_WARNING, "A higher --max-duplicates may resolve more.\n");
}

static void write_text(Report *report, const Account *account, Text *aside)
{
    Report words = *report;
    if (!report->summary_only && !account->resolved->written) {
        resolve_write_patch(account->resolved, &report->text);
        words.text = *aside;
    }
    if (!report->summary_only)
        print_kept(account, &words.text);
    print_totals(account, &words.text);
    assumptions_print(&words);
}

void resolve_report(Report *report, const Resolved *resolved, Text *aside)
{
    Account account = {resolved, resolved->rewrite, .here = realpath(".", NULL)};
    count_reasons(&account);
    if (report->format == FORMAT_JSON)
        report_json(report, summary_json(&account),
                    report->summary_only ? NULL : body_json(&account));
    else
        write_text(report, &account, aside);
    free(account.here);
}
