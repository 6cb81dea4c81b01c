/* A key with its value. The same helpers serve entries in the pool and in the cache. */
#ifndef STORE_ENTRY_H
#define STORE_ENTRY_H

#include <stdbool.h>
#include <stdint.h>

enum {
    KEY_SIZE = 24
};

struct entry {
    char key[KEY_SIZE];
    long value;
    unsigned long writes;
};

uint64_t key_hash(const char *key);

/* Cuts a key that is too long. */
void entry_start(struct entry *entry, const char *key);
void entry_set(struct entry *entry, long value);
bool entry_is(const struct entry *entry, const char *key);
long entry_value(const struct entry *entry);

#endif
