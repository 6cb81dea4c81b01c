#include "config.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sinks.h"

enum {
    MAX_WORDS = 4,
    MAX_LINE = 256
};

/* A directive's handler returns NULL, or what is wrong with its arguments. */
struct directive {
    const char *keyword;
    int arguments;
    const char *(*apply)(struct gateway *gateway, char **arguments);
};

static bool parse_number(const char *word, long *number)
{
    char *end;
    errno = 0;
    *number = strtol(word, &end, 10);
    return errno == 0 && *end == '\0';
}

static const char *apply_sensor(struct gateway *gateway, char **arguments)
{
    const struct driver *driver = driver_find(arguments[1]);
    long setting;
    if (!driver)
        return "unknown driver";
    if (!parse_number(arguments[2], &setting))
        return "the setting is not a number";
    gateway_add_sensor(gateway, arguments[0], driver, setting);
    return NULL;
}

static const char *apply_alarm(struct gateway *gateway, char **arguments)
{
    long limit;
    if (!parse_number(arguments[1], &limit))
        return "the limit is not a number";
    alarm_attach(gateway, arguments[0], limit);
    return NULL;
}

static const char *apply_log(struct gateway *gateway, char **arguments)
{
    bool to_errors = strcmp(arguments[0], "stderr") == 0;
    if (!to_errors && strcmp(arguments[0], "stdout") != 0)
        return "a log goes to stdout or stderr";
    log_attach(gateway, to_errors ? stderr : stdout);
    return NULL;
}

static const char *apply_rounds(struct gateway *gateway, char **arguments)
{
    return parse_number(arguments[0], &gateway->rounds) ? NULL : "the count is not a number";
}

static const struct directive directives[] = {
    {"sensor", 3, apply_sensor},
    {"alarm", 2, apply_alarm},
    {"log", 1, apply_log},
    {"rounds", 1, apply_rounds},
};

static const char *apply_line(struct gateway *gateway, char *line)
{
    static const char blanks[] = " \t\r\n";
    char *words[MAX_WORDS];
    int count = 0;

    line[strcspn(line, "#")] = '\0';
    for (char *word = strtok(line, blanks); word; word = strtok(NULL, blanks)) {
        if (count == MAX_WORDS)
            return "too many words";
        words[count++] = word;
    }
    if (count == 0)
        return NULL;
    for (size_t i = 0; i < sizeof directives / sizeof *directives; i++) {
        const struct directive *directive = &directives[i];
        if (strcmp(directive->keyword, words[0]) != 0)
            continue;
        if (count - 1 != directive->arguments)
            return "wrong number of arguments";
        return directive->apply(gateway, words + 1);
    }
    return "unknown directive";
}

bool config_load(struct gateway *gateway, const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file) {
        perror(path);
        return false;
    }
    char line[MAX_LINE];
    const char *fault = NULL;
    for (int number = 1; !fault && fgets(line, sizeof line, file); number++) {
        fault = apply_line(gateway, line);
        if (fault)
            fprintf(stderr, "%s:%d: %s\n", path, number, fault);
    }
    fclose(file);
    return !fault;
}
