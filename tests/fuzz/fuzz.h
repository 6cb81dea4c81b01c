/* What the targets of libFuzzer share. Each is also built with replay.c, as a test. */
#ifndef WHITHER_FUZZ_H
#define WHITHER_FUZZ_H

#include "cli/commands.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* A command, ready to run on subject.c again and again. */
typedef struct {
    Options options;
    IrProgram *program;
    Models *models;
    Facts *facts;
} Subject;

/* The first call parses `words`, as they would follow `whither`, and analyses the program. */
Subject *fuzz_subject(char **words);

/* Runs the command in each format, and drops the result. */
void fuzz_run(const Subject *subject, const Profile *profile);

/* The name of a file that holds `bytes` until the next call. */
char *fuzz_file(const uint8_t *bytes, size_t size);

#endif
