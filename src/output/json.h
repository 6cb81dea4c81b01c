/* What Jansson needs around it: strings from any bytes, and documents as text. */
#ifndef WHITHER_OUTPUT_JSON_H
#define WHITHER_OUTPUT_JSON_H

#include <glib.h>
#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Bytes that are not UTF-8 become U+FFFD. */
json_t *json_text(const char *raw);

/* `flags` are Jansson's. */
void json_append(GString *to, const json_t *value, size_t flags);

/* Writes an object with each member, and each item of a member that is an array, on one line. */
void json_write(GString *to, json_t *document);

#endif
