/* An option that most commands have is described once, with the commands that lack it. */
#include "cli/manual.h"

#include "cli/synopsis.h"

typedef struct {
    VEC(Synopsis) synopses; /* By command. */
    GString *page;
} Manual;

static void add_text(GString *page, const char *text)
{
    g_autoptr(GString) escaped = g_string_new(text);
    g_string_replace(escaped, "\\", "\\e", 0);
    g_string_replace(escaped, "-", "\\-", 0);
    g_string_replace(escaped, "'", "\\(aq", 0);
    g_string_replace(escaped, "`", "\\(ga", 0);
    g_string_replace(escaped, "\n.", "\n\\&.", 0);
    g_string_append(page, escaped->str);
}

static bool has_option(const Synopsis *synopsis, const ListedOption *wanted)
{
    VEC_EACH(option, synopsis)
        if (g_str_equal(option->name, wanted->name) &&
            g_str_equal(option->purpose, wanted->purpose))
            return true;
    return false;
}

static bool is_common(const Manual *manual, const ListedOption *option)
{
    uint32_t lacking = 0;
    VEC_EACH(synopsis, &manual->synopses)
        lacking += !has_option(synopsis, option);
    return lacking * 4 <= manual->synopses.count;
}

static void add_option(GString *page, const ListedOption *option)
{
    g_string_append(page, ".TP\n");
    if (*option->letter)
        g_string_append_printf(page, "\\fB\\-%s\\fR, ", option->letter);
    g_string_append(page, "\\fB\\-\\-");
    add_text(page, option->name);
    g_string_append(page, *option->value ? "\\fR=\\fI" : "");
    add_text(page, option->value);
    g_string_append(page, "\\fR\n\\&");
    add_text(page, option->purpose);
    g_string_append(page, "\n");
}

static void add_command(const Manual *manual, const Command *command, const Synopsis *synopsis)
{
    GString *page = manual->page;
    g_autofree char *title = g_strjoin(" ", "whither", command->name, command->operand, NULL);
    g_string_append(page, ".SS ");
    add_text(page, title);
    g_string_append(page, "\n");
    add_text(page, command->purpose);
    g_string_append(page, ".\n");
    VEC_EACH(option, synopsis)
        if (!is_common(manual, option))
            add_option(page, option);
    g_string_append(page, ".PP\n.EX\n");
    add_text(page, command->examples);
    g_string_append(page, "\n.EE\n");
}

static void add_common_option(const Manual *manual, const ListedOption *option)
{
    add_option(manual->page, option);
    g_autoptr(GString) lacking = g_string_new(NULL);
    for (uint32_t i = 0; i < manual->synopses.count; i++)
        if (!has_option(&manual->synopses.items[i], option))
            g_string_append_printf(lacking, "%s%s", lacking->len ? ", " : "(not for ",
                                   commands_all()[i].name);
    if (lacking->len)
        add_text(manual->page, g_string_append(lacking, ")\n")->str);
}

static void add_common_options(const Manual *manual)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    VEC_EACH(synopsis, &manual->synopses)
        VEC_EACH(option, synopsis)
            if (is_common(manual, option) && g_hash_table_add(seen, option->name))
                add_common_option(manual, option);
}

char *manual_sections(void)
{
    Manual manual = {.page = g_string_new(".SH COMMANDS\n")};
    for (const Command *command = commands_all(); command->name; command++)
        vec_push(&manual.synopses, synopsis_of(command));
    for (uint32_t i = 0; i < manual.synopses.count; i++)
        add_command(&manual, &commands_all()[i], &manual.synopses.items[i]);
    g_string_append(manual.page, ".SH COMMON OPTIONS\n");
    add_common_options(&manual);
    VEC_EACH(synopsis, &manual.synopses)
        synopsis_clear(synopsis);
    vec_free(&manual.synopses);
    return g_string_free(manual.page, false);
}
