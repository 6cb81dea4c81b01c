/* The files of a report: the page, and the chunks of data that it loads as they are needed. */
#ifndef WHITHER_PAGE_SITE_H
#define WHITHER_PAGE_SITE_H

#include "output/json.h"

#include <stdbool.h>

typedef struct Site Site;

bool site_may_write(const char *path, GError **error);

Site *site_new(const char *path);
void site_free(Site *site);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Site, site_free)

/* The page asks for it as KIND-NUMBER. Consumes `data`. */
void site_add(Site *site, const char *kind, unsigned number, json_t *data);

/* Writes all the files or none. */
bool site_write(Site *site, GError **error);

/* The file to open, as the user would name it. */
const char *site_entrance(const Site *site);

#endif
