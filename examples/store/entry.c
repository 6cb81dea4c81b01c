#include "entry.h"

#include <string.h>

uint64_t key_hash(const char *key)
{
    uint64_t hash = 14695981039346656037U;
    for (int i = 0; i < KEY_SIZE - 1 && key[i]; i++)
        hash = (hash ^ (unsigned char)key[i]) * 1099511628211U;
    return hash;
}

void entry_start(struct entry *entry, const char *key)
{
    strncpy(entry->key, key, KEY_SIZE - 1);
    entry->key[KEY_SIZE - 1] = '\0';
    entry->value = 0;
    entry->writes = 0;
}

void entry_set(struct entry *entry, long value)
{
    entry->value = value;
    entry->writes++;
}

bool entry_is(const struct entry *entry, const char *key)
{
    return entry->key[0] == key[0] && strncmp(entry->key, key, KEY_SIZE - 1) == 0;
}

long entry_value(const struct entry *entry)
{
    return entry->value;
}
