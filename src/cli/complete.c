/* Completes commands, their operands, options, and values that are one of a few words. */
#include "cli/complete.h"

#include "check/finding.h"
#include "cli/synopsis.h"

#include <string.h>

typedef struct {
    const char *typed;
    GString *lines;
} Completion;

static void offer(Completion *completion, const char *start, const char *rest, const char *purpose)
{
    g_autofree char *word = g_strconcat(start, rest, NULL);
    if (g_str_has_prefix(word, completion->typed))
        g_string_append_printf(completion->lines, "%s%s%s\n", word, *purpose ? "\t" : "", purpose);
}

/* The choices are the first word of `text`, if that is "a|b|c". */
static void offer_choices(Completion *completion, const char *start, const char *text)
{
    g_autofree char *list = g_strndup(text, strcspn(text, "; "));
    g_auto(GStrv) choices = g_strsplit(list, "|", -1);
    for (char **choice = choices; strchr(list, '|') && *choice; choice++)
        offer(completion, start, *choice, "");
}

/* The value begins `skipped` bytes into the typed word. */
static void offer_values(Completion *completion, const ListedOption *option, size_t skipped)
{
    const char *comma = strrchr(completion->typed, ',');
    g_autofree char *start =
        g_strndup(completion->typed, comma ? (size_t)(comma + 1 - completion->typed) : skipped);
    offer_choices(completion, start, option->purpose);
    for (CheckKind kind = 0; g_str_equal(option->value, "KINDS") && kind < CHECK_KIND_COUNT; kind++)
        offer(completion, start, finding_kind_name(kind), finding_kind_purpose(kind));
}

static bool complete_value(Completion *completion, const Synopsis *synopsis, const char *previous)
{
    VEC_EACH(option, synopsis) {
        g_autofree char *alone = g_strconcat("--", option->name, NULL);
        g_autofree char *joined = g_strconcat(alone, "=", NULL);
        bool is_joined = g_str_has_prefix(completion->typed, joined);
        if (*option->value && (is_joined || g_str_equal(previous, alone))) {
            offer_values(completion, option, is_joined ? strlen(joined) : 0);
            return true;
        }
    }
    return false;
}

static void complete_argument(Completion *completion, const Command *command, char **words,
                              guint last)
{
    for (guint i = 0; i < last; i++)
        if (g_str_equal(words[i], "--"))
            return;
    g_auto(Synopsis) synopsis = synopsis_of(command);
    if (complete_value(completion, &synopsis, words[last - 1]))
        return;
    if (completion->typed[0] == '-') {
        VEC_EACH(option, &synopsis)
            offer(completion, "--", option->name, option->purpose);
    } else if (last == 1 && command->operand) {
        offer_choices(completion, "", command->operand);
    }
}

char *complete_word(char **words)
{
    guint count = g_strv_length(words);
    Completion completion = {count ? words[count - 1] : "", g_string_new(NULL)};
    bool names_command = count < 2 || (count == 2 && g_str_equal(words[0], "help"));
    for (const Command *command = commands_all(); command->name; command++) {
        if (names_command)
            offer(&completion, "", command->name, command->purpose);
        else if (g_str_equal(words[0], command->name))
            complete_argument(&completion, command, words, count - 1);
    }
    if (count == 1 && completion.typed[0] == '-') {
        offer(&completion, "--", "help", "List the commands");
        offer(&completion, "--", "version", "Print the version");
    }
    return g_string_free(completion.lines, false);
}
