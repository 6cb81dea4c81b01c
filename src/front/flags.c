/* Sorts compiler flags.
 *
 * A flag stays unless it is known to leave the program's meaning alone, so one that nobody listed
 * here still reaches clang, which honours or rejects it. */
#include "front/flags.h"

#include "base/error.h"
#include "front/source.h"

#include <string.h>

enum {
    MAX_RESPONSE_FILES = 256
}; /* In one command; stops those that include themselves. */

/* In these lists, a final star stands for any ending. */
/* clang-format off */
static const char *const kept_with_value[] = {
    "-D", "-U", "-I", "-F", "-A", "-include", "-imacros", "-isystem", "-iquote", "-idirafter",
    "-iprefix", "-iwithprefix", "-iwithprefixbefore", "-isysroot", "-iwithsysroot",
    "-isystem-after", "-iframework", "-ivfsoverlay", "--sysroot", "--include",
    "--include-directory", "--define-macro", "--undefine-macro", "-target", "-arch",
    "-resource-dir", "-mthread-model", "-meabi", "-Xclang", NULL,
};

static const char *const dropped_with_value[] = {
    "-o", "--output", "-x", "-MF", "-MT", "-MQ", "-MJ", "-L", "-l", "-T", "-u", "-z", "-e", "-B",
    "-G", "-Xlinker", "-Xassembler", "-Xanalyzer", "-mllvm", "--param", "-specs", "--specs",
    "-aux-info", "-dumpbase", "-dumpbase-ext", "-dumpdir", "-wrapper", "-imultilib", "-framework",
    "-include-pch", "-serialize-diagnostics", "--serialize-diagnostics", "-dependency-file",
    "-fdebug-compilation-dir", "-load", "-plugin", "-add-plugin", "-plugin-arg-*", NULL,
};

static const char *const dropped[] = {
    /* What is written, and where. */
    "-c", "-S", "-E", "-P", "-C", "-CC", "-H", "-v", "-###", "-o*", "--output=*", "-x*", "-M*",
    "-pipe", "-emit-*", "-fsyntax-only", "-save-temps*", "--save-temps*", "-fdump-*", "-ftime-*",
    "-fstack-usage", "-fcallgraph-info*", "-fsave-optimization-record*", "-fopt-info*",
    "-fembed-bitcode*", "-fdeps-*", "-fpch-*", "-fno-pch-timestamp", "-fmodules", "-fmodules-ts",
    "-fmodule-mapper=*", "-dM", "-dD", "--analyze",
    /* Warnings, and flags for the assembler and the linker. */
    "-W*", "-w", "-R*", "-pedantic*", "--pedantic*", "-fdiagnostics-*", "-fno-diagnostics-*",
    "-fcolor-diagnostics", "-fmessage-length=*", "-fmax-errors=*", "-fanalyzer*", "-l*", "-L*",
    "-T*", "-B*", "-s", "-shared", "-static*", "-rdynamic", "-pie", "-no-pie", "-fuse-ld=*",
    "-specs=*", "--specs=*",
    /* Optimisation. */
    "-O*", "--param=*", "-flto*", "-fno-lto", "-ffat-lto-objects", "-fno-fat-lto-objects",
    "-fuse-linker-plugin", "-fwhole-program*", "-ftree-*", "-fno-tree-*", "-fipa-*", "-fno-ipa-*",
    "-fgraphite*", "-floop-*", "-fauto-profile*", "-fbranch-probabilities", "-mtune=*",
    /* Instrumentation and plugins. */
    "-fsanitize*", "-fno-sanitize*", "--coverage", "-coverage", "-fcoverage-*", "-ftest-coverage",
    "-fprofile-*", "-fcs-profile-*", "-fxray-*", "-p", "-pg", "-fplugin*", "-fpass-plugin=*",
    /* Debug information, which must be complete and hold true paths. */
    "-g*", "-fdebug-*", "-ffile-prefix-map=*", "-fmacro-prefix-map=*", "-ffile-compilation-dir=*",
    "-fvar-tracking*", "-fno-var-tracking*",
    /* gcc ignores these for C. */
    "-std=c++*", "-std=gnu++*", NULL,
};

static const char *const launchers[] = {
    "ccache", "sccache", "distcc", "icecc", "buildcache", "gomacc", "env", "time", "nice", NULL,
};

static const char *const rejections[] = {
    "unknown argument*", "unsupported option*", "unsupported argument*", "invalid value*",
    "invalid argument*", "invalid integral value*", "unknown target CPU*", "unknown FP unit*",
    "the clang compiler does not support*", NULL,
};
/* clang-format on */

static bool listed(const char *const *list, const char *word)
{
    for (; *list; list++) {
        size_t last = strlen(*list) - 1;
        if ((*list)[last] == '*' ? strncmp(word, *list, last) == 0 : strcmp(word, *list) == 0)
            return true;
    }
    return false;
}

void flags_clear(Flags *flags)
{
    g_clear_pointer(&flags->kept, g_ptr_array_unref);
    g_clear_pointer(&flags->language, g_free);
    g_clear_pointer(&flags->output, g_free);
    g_clear_pointer(&flags->operand, g_free);
}

static void keep(Flags *flags, const char *word)
{
    g_ptr_array_add(flags->kept, g_strdup(word));
}

static void replace(char **slot, const char *text)
{
    g_free(*slot);
    *slot = g_strdup(text);
}

/* ---- Words that stand for other words ---- */

static char **read_response_file(const char *directory, const char *file, GError **error)
{
    g_autofree char *path = path_from(directory, file);
    gsize length = 0;
    g_autofree char *text = read_text(path, &length, error);
    if (!text)
        return NULL;
    if (!*g_strstrip(g_strdelimit(text, "\r", ' ')))
        return g_new0(char *, 1);
    char **words = NULL;
    if (!g_shell_parse_argv(text, NULL, &words, error))
        g_prefix_error(error, "%s: ", file);
    return words;
}

/* In -Wp, the options that ask for dependencies take the file as a value. */
static char **preprocessor_words(const char *list)
{
    char **words = g_strsplit(list, ",", -1);
    for (char **word = words; *word; word++)
        if (g_str_equal(*word, "-MD") || g_str_equal(*word, "-MMD"))
            replace(word, "-MF");
    return words;
}

static bool expand(GPtrArray *words, const char *directory, GError **error)
{
    unsigned files = 0;
    for (guint i = 0; i < words->len;) {
        const char *word = words->pdata[i];
        g_auto(GStrv) inner = NULL;
        if (word[0] == '@') {
            if (++files > MAX_RESPONSE_FILES)
                return fail(error, "the response file %s includes itself", word + 1);
            inner = read_response_file(directory, word + 1, error);
            if (!inner)
                return false;
        } else if (g_str_has_prefix(word, "-Wp,")) {
            inner = preprocessor_words(word + strlen("-Wp,"));
        } else if (!g_str_equal(word, "-Xpreprocessor")) {
            i++;
            continue;
        }
        g_ptr_array_remove_index(words, i);
        for (guint k = 0; inner && inner[k]; k++)
            g_ptr_array_insert(words, (gint)(i + k), g_strdup(inner[k]));
    }
    return true;
}

/* ---- Sorting ---- */

static void remember(Flags *flags, char option, const char *value)
{
    if (option == 'o')
        replace(&flags->output, value);
    if (option == 'x')
        replace(&flags->language, g_str_equal(value, "none") ? NULL : value);
}

static void add_single(Flags *flags, const char *word)
{
    if (word[0] != '-') {
        if (!flags->operand)
            flags->operand = g_strdup(word);
    } else if (listed(dropped, word)) {
        remember(flags, word[1], word + 2);
    } else if (g_str_equal(word, "-std=iso9899:2024")) {
        keep(flags, "-std=c23");
    } else if (!g_str_equal(word, "--") && !g_str_equal(word, "-")) {
        keep(flags, word);
    }
}

static void add_pair(Flags *flags, const char *word, const char *value)
{
    if (listed(dropped_with_value, word)) {
        if (strlen(word) == 2)
            remember(flags, word[1], value);
    } else if (g_str_equal(word, "-include")) {
        /* Given to the driver, this would pick up a header that another compiler precompiled. */
        keep(flags, "-Xclang");
        keep(flags, word);
        keep(flags, "-Xclang");
        keep(flags, value);
    } else if (!g_str_equal(word, "-Xclang") || !listed(dropped, value)) {
        keep(flags, word);
        keep(flags, value);
    }
}

bool flags_add(Flags *flags, char *const *words, const char *directory, GError **error)
{
    if (!flags->kept)
        flags->kept = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
    for (; words && *words; words++)
        g_ptr_array_add(all, g_strdup(*words));
    if (!expand(all, directory, error))
        return false;
    for (guint i = 0; i < all->len; i++) {
        const char *word = all->pdata[i];
        if (!listed(kept_with_value, word) && !listed(dropped_with_value, word)) {
            add_single(flags, word);
            continue;
        }
        if (++i == all->len)
            return fail(error, "the compiler flag %s needs a value", word);
        if (g_str_equal(word, "-Xclang") && listed(dropped_with_value, all->pdata[i]))
            i += 2; /* Its value follows behind another -Xclang. */
        else
            add_pair(flags, word, all->pdata[i]);
    }
    return true;
}

/* ---- What the compiler's name says ---- */

/* The TARGET of TARGET-gcc or TARGET-gcc-12. Wrappers such as musl-gcc name none. */
static char *target_of(const char *compiler)
{
    static const char *const tools[] = {"-gcc", "-clang", "-cc"};
    for (size_t i = 0; i < G_N_ELEMENTS(tools); i++) {
        const char *tool = g_strrstr(compiler, tools[i]);
        if (!tool)
            continue;
        g_autofree char *prefix = g_strndup(compiler, (gsize)(tool - compiler));
        if (strchr(prefix, '-') || g_str_equal(prefix, "avr") || g_str_equal(prefix, "msp430"))
            return g_steal_pointer(&prefix);
    }
    return NULL;
}

/* A cross compiler keeps its C library's headers beside itself. */
static void add_toolchain_headers(Flags *flags, const char *compiler, const char *target,
                                  const char *directory)
{
    static const char *const places[] = {"..", "../lib"};
    g_autofree char *program =
        strchr(compiler, '/') ? path_from(directory, compiler) : g_find_program_in_path(compiler);
    if (!program)
        return;
    g_autofree char *bin = g_path_get_dirname(program);
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *headers = g_build_filename(bin, places[i], target, "include", NULL);
        if (g_file_test(headers, G_FILE_TEST_IS_DIR)) {
            keep(flags, "-idirafter");
            keep(flags, headers);
        }
    }
}

static bool is_launcher(const char *word)
{
    g_autofree char *name = g_path_get_basename(word);
    return listed(launchers, name) || (word[0] != '-' && word[0] != '/' && strchr(word, '='));
}

bool flags_add_command(Flags *flags, char *const *words, const char *directory, GError **error)
{
    while (*words && is_launcher(*words))
        words++;
    if (!*words || **words == '-')
        return flags_add(flags, words, directory, error);

    g_autofree char *name = g_path_get_basename(*words);
    if (g_str_equal(name, "cl") || g_str_has_suffix(name, "cl.exe") ||
        g_str_has_prefix(name, "clang-cl"))
        return fail(error, "%s takes Microsoft's flags; only those of gcc and clang are read",
                    name);
    if (!flags->kept)
        flags->kept = g_ptr_array_new_with_free_func(g_free);
    if (strstr(name, "++"))
        replace(&flags->language, "c++");
    g_autofree char *target = target_of(name);
    if (target) {
        g_ptr_array_add(flags->kept, g_strconcat("--target=", target, NULL));
        if (g_str_has_prefix(name, "arm-none-eabi-gcc"))
            keep(flags, "-fshort-enums"); /* Its default, unlike clang's. */
        add_toolchain_headers(flags, *words, target, directory);
    }
    return flags_add(flags, words + 1, directory, error);
}

/* ---- Flags that clang rejects ---- */

/* Whether `quoted`, from one of clang's messages, is the flag, its name or a processor it names. */
static bool is_blamed(const char *flag, const char *quoted)
{
    /* Without these, it would be another program. */
    static const char *const essential[] = {"-std=*", "--std*", "--target=*", "-D*", "-I*", NULL};
    if (flag[0] != '-' || listed(essential, flag) || listed(kept_with_value, flag))
        return false;
    const char *value = strchr(flag, '=');
    return g_str_equal(flag, quoted) ||
           (g_str_has_suffix(quoted, "=") && g_str_has_prefix(flag, quoted)) ||
           (flag[1] == 'm' && value && g_str_equal(value + 1, quoted));
}

/* Drops what the first quotation that matches any flag blames: later ones are suggestions. */
static void drop_blamed(GPtrArray *flags, const char *message, GPtrArray *rejected)
{
    g_auto(GStrv) parts = g_strsplit(message, "'", -1);
    guint before = rejected->len;
    for (guint k = 1; k < g_strv_length(parts) && rejected->len == before; k += 2) {
        if (strstr(parts[k - 1], "did you mean"))
            break;
        for (guint i = flags->len; i-- > 0;) {
            if (!is_blamed(flags->pdata[i], parts[k]))
                continue;
            g_ptr_array_add(rejected, g_ptr_array_steal_index(flags, i));
            if (i > 0 && g_str_equal(flags->pdata[i - 1], "-Xclang"))
                g_ptr_array_remove_index(flags, --i);
        }
    }
}

bool flags_drop_rejected(GPtrArray *flags, const char *diagnostics, GPtrArray *rejected)
{
    guint before = rejected->len;
    g_auto(GStrv) lines = g_strsplit(diagnostics, "\n", -1);
    for (char **line = lines; *line; line++) {
        const char *error = strstr(*line, "error: ");
        /* An error in the source starts with FILE:LINE:, one in the flags at most with NAME:. */
        if (!error || strchr(*line, ':') < error - strlen(": "))
            continue;
        const char *message = error + strlen("error: ");
        if (listed(rejections, message))
            drop_blamed(flags, message, rejected);
    }
    return rejected->len > before;
}
