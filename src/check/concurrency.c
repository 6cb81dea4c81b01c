/* Puts into words what the analysis of threads found. */
#include "check/concurrency.h"

#include "base/map.h"
#include "threads/threads.h"

static const Verdict VERDICTS[] = {
    [RISK_NONE] = VERDICT_PROVED,
    [RISK_VAGUE] = VERDICT_UNPROVED,
    [RISK_PLAIN] = VERDICT_POSSIBLE,
    [RISK_SURE] = VERDICT_CERTAIN,
};

static IrPosition position_of(const Checker *checker, IrValue site)
{
    return ir_inst(checker->program, site)->position;
}

static const char *line_of(Checker *checker, IrValue site)
{
    return names_position(checker->names, position_of(checker, site));
}

static char *name_of(Checker *checker, Stretch bytes, const char *otherwise)
{
    if (!bytes.target.object)
        return g_strdup(otherwise);
    return names_target(checker->names, bytes.target, bytes.size);
}

/* With the size of a mutex, a struct that starts with one is not named in its place. */
static char *lock_name(Checker *checker, Stretch lock)
{
    lock.size = 8 + (4 * (uint64_t)checker->program->pointer_size);
    return name_of(checker, lock, "a lock");
}

static void add_start(Checker *checker, Finding *finding, Party party, const char *which)
{
    if (party.start)
        finding_add_step(&finding->steps, position_of(checker, party.start), "%s starts in %s",
                         which, names_function(checker->names, party.function));
}

/* ---- Races ---- */

static Finding race_finding(Checker *checker, const Race *race)
{
    Finding finding = {CHECK_DATA_RACE, VERDICTS[race->risk], .site = race->own.site};
    if (!race->other.site) {
        finding.message = g_strdup("the program is too large to tell what this thread shares");
        return finding;
    }
    g_autofree char *name = name_of(checker, race->bytes, "memory");
    const char *other = race->other_writes ? "write" : "read";
    finding.message = g_strdup_printf("%s is %s while another thread may %s it at %s", name,
                                      race->writes ? "written" : "read", other,
                                      line_of(checker, race->other.site));
    add_start(checker, &finding, race->own, "this thread");
    add_start(checker, &finding, race->other, "the other thread");
    finding_add_step(&finding.steps, position_of(checker, race->other.site),
                     "the other thread %ss %s, and %s", other, name,
                     race->risk == RISK_PLAIN ? "no lock or join keeps the two apart"
                                              : "nothing is known to keep the two apart");
    return finding;
}

static int compare_races(const void *first, const void *second, void *unused)
{
    (void)unused;
    const Race *a = first;
    const Race *b = second;
    if (a->risk != b->risk)
        return (int)b->risk - (int)a->risk;
    return a->writes != b->writes ? b->writes - a->writes
                                  : (a->own.site > b->own.site) - (a->own.site < b->own.site);
}

/* `count++` reads and writes, but one finding for each object in a line says it all. */
static void check_races(Checker *checker, Threads *threads)
{
    Races races = threads_races(threads);
    Map lines = {0};
    vec_sort(&races, compare_races, NULL);
    VEC_EACH(race, &races) {
        if (!race->risk) {
            checker_prove(checker, CHECK_DATA_RACE, race->own.site);
            continue;
        }
        IrPosition position = position_of(checker, race->own.site);
        uint64_t key =
            hash_mix(hash_mix(0, map_key(position.file, position.line)), race->bytes.target.object);
        Finding finding = race_finding(checker, race);
        finding.repeats = position.line && map_get(&lines, key);
        map_put(&lines, key, 1);
        checker_report(checker, finding);
    }
    map_free(&lines);
    vec_free(&races);
}

/* ---- Deadlocks ---- */

static char *wanted_name(Checker *checker, const Wait *wait)
{
    if (wait->joined)
        return g_strdup_printf("the end of the thread in %s",
                               names_function(checker->names, wait->joined));
    return lock_name(checker, wait->wanted);
}

static void add_wait(Checker *checker, Finding *finding, const Wait *wait, bool own)
{
    const char *which = own ? "this thread" : "another thread";
    g_autofree char *held = lock_name(checker, wait->held);
    g_autofree char *wanted = wanted_name(checker, wait);
    add_start(checker, finding, wait->party, which);
    if (wait->outer)
        finding_add_step(&finding->steps, position_of(checker, wait->outer), "%s takes %s", which,
                         held);
    if (!own)
        finding_add_step(&finding->steps, position_of(checker, wait->party.site), "it waits for %s",
                         wanted);
}

static char *deadlock_message(Checker *checker, const Deadlock *deadlock)
{
    const Wait *own = deadlock->cycle;
    const Wait *last = &deadlock->cycle[deadlock->length - 1];
    g_autofree char *held = lock_name(checker, own->held);
    g_autofree char *wanted = wanted_name(checker, own);
    const char *where = line_of(checker, last->party.site);
    if (deadlock->length == 1 && deadlock->risk == RISK_VAGUE)
        return g_strdup_printf("waiting for %s may never end", wanted);
    if (deadlock->length == 1)
        return g_strdup_printf("%s is taken again by the thread that %s it", wanted,
                               deadlock->risk == RISK_SURE ? "holds" : "may still hold");
    if (!own->outer)
        return g_strdup_printf("this thread waits for %s, and cannot end for the join at %s",
                               wanted, where);
    return g_strdup_printf(
        "this thread holds %s and waits for %s, while another may wait for %s at %s", held, wanted,
        held, where);
}

static void check_deadlocks(Checker *checker, Threads *threads)
{
    Deadlocks deadlocks = threads_deadlocks(threads);
    VEC_EACH(deadlock, &deadlocks) {
        Finding finding = {CHECK_DEADLOCK, VERDICTS[deadlock->risk],
                           .site = deadlock->cycle[0].party.site};
        if (!deadlock->risk) {
            checker_prove(checker, CHECK_DEADLOCK, finding.site);
            continue;
        }
        finding.message =
            deadlock->length
                ? deadlock_message(checker, deadlock)
                : g_strdup("the program is too large to tell which locks are held here");
        for (uint32_t i = 0; i < deadlock->length; i++)
            add_wait(checker, &finding, &deadlock->cycle[i], i == 0);
        checker_report(checker, finding);
    }
    vec_free(&deadlocks);
}

/* ---- Locks that stay held ---- */

static Finding held_finding(Checker *checker, const HeldLock *held)
{
    Finding finding = {CHECK_RESOURCE_LEAK, VERDICTS[held->risk], .site = held->site};
    g_autofree char *name = lock_name(checker, held->lock);
    if (!held->end) {
        finding.message =
            g_strdup("the program is too large to tell whether this lock is released");
        return finding;
    }
    finding.message = held->uneven
                          ? g_strdup_printf("%s is still locked on some paths when %s returns",
                                            name, names_function(checker->names, held->uneven))
                          : g_strdup_printf("%s may still be locked when its thread ends", name);
    finding_add_step(&finding.steps, position_of(checker, held->end),
                     "the thread %s while it holds %s", held->retaken ? "takes it again" : "ends",
                     name);
    return finding;
}

static void check_held_locks(Checker *checker, Threads *threads)
{
    HeldLocks all = threads_held_locks(threads);
    VEC_EACH(held, &all) {
        if (held->risk)
            checker_report(checker, held_finding(checker, held));
        else
            checker_prove(checker, CHECK_RESOURCE_LEAK, held->site);
    }
    vec_free(&all);
}

void concurrency_check(Checker *checker)
{
    bool races = checker_wants(checker, CHECK_DATA_RACE);
    bool deadlocks = checker_wants(checker, CHECK_DEADLOCK);
    bool leaks = checker_wants(checker, CHECK_RESOURCE_LEAK);
    g_autoptr(Threads) threads = races || deadlocks || leaks ? threads_new(checker->facts) : NULL;
    if (threads && races)
        check_races(checker, threads);
    if (threads && deadlocks)
        check_deadlocks(checker, threads);
    if (threads && leaks)
        check_held_locks(checker, threads);
}
