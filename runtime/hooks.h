/* What instrumented code calls, and the tables that it carries. src/instrument builds both.
 *
 * No hook changes errno, and all may run in a signal handler. */
#ifndef WHITHER_RUNTIME_HOOKS_H
#define WHITHER_RUNTIME_HOOKS_H

#include "profile.h"

/* The linker joins each unit's part of these sections into one array. */
#define HOOK_SYMBOLS "whither_symbols"             /* HookSymbol */
#define HOOK_THREAD_LOCALS "whither_thread_locals" /* Functions that call whither_thread_local. */

typedef struct {
    uintptr_t address;
    uint64_t size;
    uint32_t kind; /* PROFILE_GLOBAL or PROFILE_FUNCTION. */
    uint32_t id;
} HookSymbol;

typedef struct {
    const void *address;
    const ProfileSite *sites;
    uint32_t id, symbol, site_count, size;
    ProfileOffset stored_sites; /* Starts as zero. */
} HookFunction;

/* The start of a frame. Before each call, its function sets all but `records`.
 *
 * A memo is a ProfileOffset among the records that belongs to no site. The runtime keeps the result
 * of a search there. */
typedef struct {
    char *records;
    const void *callee;
    uint32_t call;
    uint32_t memo; /* Where the call's memo is in the records. */
} HookFrame;

/* The file of a process that has done nothing yet: the header, and the index after it. */
extern const ProfileHeader whither_blank_file[];

/* `base` is the function's frame address. */
HookFrame *whither_enter(HookFunction *function, void *const *base);
void whither_leave(HookFrame *hook);
/* In its place, before a call that replaces the frame. */
void whither_replace(HookFrame *hook);
/* After a call that may have ended by longjmp. */
void whither_resume(HookFrame *hook);
/* Before a call that switches to another stack. */
void whither_suspend(HookFrame *hook);

void whither_slot(HookFrame *hook, uintptr_t address, uint64_t size, uint64_t slot,
                  ProfileOffset *memo);
/* The stack pointer goes back to `address`, which ends the arrays of variable length below it. */
void whither_restore(HookFrame *hook, uintptr_t address);
/* After va_start. */
void whither_varargs(HookFrame *hook, const void *list, uint64_t symbol);
void whither_thread_local(uintptr_t address, uint64_t size, uint64_t symbol);

/* The record of its outcomes follows `record`. */
void whither_access(ProfileAccess *record, uintptr_t address, uint64_t size);
void whither_value(ProfileRange *record, uint64_t value);
void whither_sample(ProfileSample *record, uint64_t value);
void whither_order(uint64_t *record, uint64_t left, uint64_t right);
/* At the head of a loop; `again` is zero if control came from outside it. */
void whither_trip(uint64_t *record, uint64_t *trips, uint64_t again);

#endif
