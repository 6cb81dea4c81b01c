/* The process's profile: a shared mapping of a file, so that no way of dying loses anything.
 *
 * No descriptor stays open, and the path is absolute, since programs close descriptors and change
 * folders. The mapping never moves; the file grows under it. */
#include "runtime.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>

#define FOLDER_VARIABLE "WHITHER_PROFILE="
#define DEFAULT_FOLDER "whither-profile"

enum {
    FILE_LIMIT = 1 << 29,
    FILE_STEP = 1 << 16,
    NAME_ROOM = 64,
};

typedef struct {
    char text[PATH_MAX];
    size_t length;
} Path;

ProfileHeader *whither_file;

static Path folder, path;
static uint64_t capacity; /* How much of the mapping has a file, or plain memory, behind it. */
static bool stuck;        /* The file cannot grow any more. */

static void append(Path *to, const char *text)
{
    for (; *text && to->length < PATH_MAX - 1; text++)
        to->text[to->length++] = *text;
    to->text[to->length] = '\0';
}

static void append_number(Path *to, uint64_t number)
{
    if (number >= 10)
        append_number(to, number / 10);
    append(to, (char[]){(char)('0' + number % 10), '\0'});
}

static const char *chosen_folder(char *const *environment)
{
    for (; *environment; environment++) {
        const char *wanted = FOLDER_VARIABLE;
        const char *text = *environment;
        while (*wanted && *text == *wanted)
            text++, wanted++;
        if (!*wanted && *text)
            return text;
    }
    return DEFAULT_FOLDER;
}

static void make_folder(const char *name)
{
    long size = *name == '/' ? 0 : SYSTEM(SYS_getcwd, folder.text, PATH_MAX);
    if (size > 0) {
        folder.length = (size_t)size - 1;
        append(&folder, "/");
    }
    append(&folder, name);
    append(&folder, "/");
    for (size_t i = 1; i < folder.length; i++) {
        if (folder.text[i] != '/')
            continue;
        folder.text[i] = '\0';
        SYSTEM(SYS_mkdirat, AT_FDCWD, folder.text, 0777);
        folder.text[i] = '/';
    }
}

/* Blocks are reserved now, since a full disk would otherwise raise SIGBUS later. */
static bool extend(long file, uint64_t size)
{
    struct rlimit limit;
    if (SYSTEM(SYS_prlimit64, 0, RLIMIT_FSIZE, 0, &limit) == 0 && size > limit.rlim_cur)
        return false;
    if (SYSTEM(SYS_fallocate, file, 0, 0, size) == 0)
        return true;
    static const char zeros[FILE_STEP];
    while (SYSTEM(SYS_lseek, file, 0, SEEK_END) < (long)size)
        if (SYSTEM(SYS_write, file, zeros, sizeof zeros) <= 0)
            return false;
    return true;
}

static long open_file(const Path *name, int flags)
{
    return SYSTEM(SYS_openat, AT_FDCWD, name->text, O_RDWR | O_APPEND | O_CLOEXEC | flags, 0666);
}

static uint64_t capacity_for(uint64_t used)
{
    uint64_t size = (used + used / 4 + FILE_STEP) / FILE_STEP * FILE_STEP;
    return size < FILE_LIMIT ? size : FILE_LIMIT;
}

static bool grow(uint64_t used)
{
    if (used > FILE_LIMIT || LOAD(stuck))
        return false;
    long file = open_file(&path, 0);
    if (file < 0)
        return false;
    uint64_t size = capacity_for(used);
    bool grown = extend(file, size);
    SYSTEM(SYS_close, file);
    if (!grown)
        STORE(stuck, true);
    for (uint64_t old = LOAD(capacity); grown && old < size;)
        if (REPLACE(capacity, old, size))
            break;
    return grown;
}

ProfileOffset whither_file_take(size_t size)
{
    size = (size + 7) & ~(size_t)7;
    for (uint64_t used = LOAD(whither_file->used);;) {
        if (used + size > LOAD(capacity) && !grow(used + size))
            return 0;
        if (REPLACE(whither_file->used, used, used + size))
            return (ProfileOffset)used;
    }
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the atomic exchange writes it. */
ProfileOffset whither_file_push(ProfileOffset *list, const void *item, size_t size, size_t extra)
{
    for (;;) {
        ProfileOffset offset = whither_file_take(size + extra);
        if (!offset)
            return 0;
        ProfileOffset *next = file_at(offset);
        whither_copy(next, item, size);
        /* If a later item got in first, start again, so that the list still descends. */
        for (ProfileOffset first = LOAD(*list); first < offset;) {
            *next = first;
            if (REPLACE(*list, first, offset))
                return offset;
        }
    }
}

static long map_file(long file)
{
    return SYSTEM(SYS_mmap, whither_file, FILE_LIMIT, PROT_READ | PROT_WRITE,
                  MAP_FIXED | (file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE : MAP_SHARED),
                  file);
}

/* The file gets its name last, so that a reader never meets half of one. */
static bool publish(const ProfileHeader *content)
{
    static Path draft;
    struct timespec now;
    SYSTEM(SYS_clock_gettime, CLOCK_REALTIME, &now);
    path.length = draft.length = 0;
    append(&path, folder.text);
    append_number(&path, (uint64_t)SYSTEM(SYS_getpid));
    append(&path, "-");
    append_number(&path, (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec);
    append(&draft, path.text);
    append(&path, PROFILE_SUFFIX);

    long file = folder.length < PATH_MAX - NAME_ROOM ? open_file(&draft, O_CREAT | O_EXCL) : -1;
    if (file < 0)
        return false;
    capacity = capacity_for(content->used);
    /* Room to spare is no condition: the child of a process whose file is full gets one too. */
    if (!extend(file, capacity))
        capacity = content->used;
    bool done = extend(file, capacity) && map_file(file) >= 0;
    SYSTEM(SYS_close, file);
    if (done)
        whither_copy(whither_file, content, content->used);
    if (done && SYSTEM(SYS_renameat, AT_FDCWD, draft.text, AT_FDCWD, path.text) == 0)
        return true;
    SYSTEM(SYS_unlinkat, AT_FDCWD, draft.text);
    return false;
}

/* Without a file the program still runs, and records into memory. */
static void start_from(const ProfileHeader *content)
{
    stuck = false;
    if (publish(content))
        return;
    whither_say("whither: this process leaves no profile: cannot write in ");
    whither_say(folder.text);
    whither_say("\n");
    if (map_file(-1) < 0)
        whither_out_of_memory();
    capacity = FILE_LIMIT;
    whither_copy(whither_file, content, content->used);
}

void whither_file_open(char *const *environment)
{
    make_folder(chosen_folder(environment));
    whither_file = whither_pages(FILE_LIMIT);
    if (!whither_file)
        whither_out_of_memory();
    start_from(whither_blank_file);
}

/* ---- Forking ---- */

/* The parent goes on writing. An item is filled before anything points to it, and lists are
 * entered from lower offsets, so copying upwards until the end stands still gives whole items. */
static ProfileHeader *snapshot(void)
{
    char *copy = whither_pages(FILE_LIMIT);
    if (!copy)
        whither_out_of_memory();
    uint64_t done = 0;
    for (uint64_t used; (used = LOAD(whither_file->used)) > done; done = used)
        whither_copy(copy + done, file_at((ProfileOffset)done), used - done);
    ProfileHeader *header = (ProfileHeader *)copy;
    header->used = done;
    return header;
}

static void *in_copy(ProfileHeader *copy, ProfileOffset offset)
{
    return (char *)copy + offset;
}

static void clear(char *records, uint32_t from, uint32_t to)
{
    for (uint32_t at = from; at < to; at += sizeof(uint64_t))
        *(uint64_t *)(records + at) = 0;
}

/* Only the lists of targets stay, since the thread's table still leads to them. */
static void clear_slab(ProfileHeader *copy, ProfileSlab *slab)
{
    const ProfileSite *sites = in_copy(copy, slab->sites);
    char *records = (char *)(slab + 1);
    uint32_t done = 0;
    for (const ProfileSite *site = sites; site < sites + slab->site_count; site++) {
        if (site->kind != PROFILE_SITE_ACCESS && site->kind != PROFILE_SITE_CALL)
            continue;
        ProfileAccess *access = (ProfileAccess *)(records + site->at);
        for (ProfileOffset at = access->targets; at;) {
            ProfileTarget *target = in_copy(copy, at);
            target->count = 0;
            at = target->next;
        }
        clear(records, done, site->at + offsetof(ProfileAccess, targets));
        done = site->at + offsetof(ProfileAccess, cache);
    }
    clear(records, done, slab->size);
}

void whither_file_split(void)
{
    ProfileHeader *copy = snapshot();
    copy->lost_calls = 0;
    for (ProfileOffset at = copy->slabs; at;) {
        ProfileSlab *slab = in_copy(copy, at);
        clear_slab(copy, slab);
        at = slab->next;
    }
    for (ProfileOffset at = copy->objects; at;) {
        ProfileObject *object = in_copy(copy, at);
        object->blocks = object->live_bytes = object->peak_bytes = 0;
        at = object->next;
    }
    start_from(copy);
    SYSTEM(SYS_munmap, copy, FILE_LIMIT);
}
