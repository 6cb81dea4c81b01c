/* Bounds are kept and dropped by the rules of the base analysis, so both assume the same. */
#include "domains/pointee.h"

#include "base/arith.h"

#include <glib.h>

Pointee pointee_at(uint32_t block, Range offsets)
{
    return (Pointee){block, INT32_MIN, INT32_MAX, offsets};
}

static Pointee unbounded(Pointee pointee)
{
    return pointee_at((uint32_t)pointee.block, pointee.offsets);
}

static Range saturated(Progression all)
{
    if (all.low > -POINTEE_FAR / 2 && all.high < POINTEE_FAR / 2)
        return range_make(all, all.low, all.high);
    if (all.low > POINTEE_FAR / 4 || all.high < -POINTEE_FAR / 4 || all.stride > INT32_MAX)
        return (Range){-POINTEE_FAR, POINTEE_FAR, 1};
    return range_extend(all, all.low <= -POINTEE_FAR / 2 ? -POINTEE_FAR : all.low,
                        all.high >= POINTEE_FAR / 2 ? POINTEE_FAR : all.high);
}

/* Puts the ends that are far out so much further that no move brings them back. */
static Progression unsaturated(Range offsets)
{
    Wide beyond = (Wide)offsets.stride << 72;
    return (Progression){offsets.low - (offsets.low <= -POINTEE_FAR / 2 ? beyond : 0),
                         offsets.high + (offsets.high >= POINTEE_FAR / 2 ? beyond : 0),
                         offsets.stride};
}

static Pointee shifted(Pointee pointee, Progression bytes)
{
    pointee.offsets = saturated(range_sum(unsaturated(pointee.offsets), bytes));
    bool left = range_is_constant(pointee.offsets) &&
                (pointee.offsets.low < pointee.floor || pointee.offsets.low > pointee.ceiling);
    return left ? unbounded(pointee) : pointee;
}

/* Then the pointer was cast to something larger than the array's elements. */
static bool leaves_element(Pointee pointee, int64_t amount)
{
    int64_t stride = (int64_t)pointee.offsets.stride;
    Wide within = (Wide)floor_mod(pointee.offsets.low - pointee.floor, stride) + amount;
    return within < 0 || within >= stride;
}

Pointee pointee_member(Pointee pointee, int64_t offset, uint32_t extent)
{
    if (pointee.offsets.stride > 1 && leaves_element(pointee, offset))
        pointee = unbounded(pointee);
    pointee = shifted(pointee, (Progression){offset, offset, 0});
    int64_t start = pointee.offsets.low;
    if (extent && range_is_constant(pointee.offsets) && magnitude(start) < INT32_MAX) {
        pointee.floor = (int32_t)start;
        pointee.ceiling = (int32_t)MIN(start + extent, INT32_MAX);
    }
    return pointee;
}

Pointee pointee_moved(Pointee pointee, Progression bytes, bool outward)
{
    bool exact = range_is_constant(pointee.offsets);
    if (outward && bytes.low == bytes.high)
        outward = exact ? pointee.offsets.low + bytes.low == pointee.floor
                        : leaves_element(pointee, (int64_t)bytes.low);
    else if (outward)
        outward = exact && pointee.offsets.low != pointee.ceiling;
    return shifted(outward ? unbounded(pointee) : pointee, bytes);
}

Pointee pointee_merge(Pointee a, Pointee b, const Widening *widening)
{
    static const int64_t start[] = {0};
    Widening to_start = {start, .count = 1};
    Range offsets = widening
                        ? range_widen(a.offsets, b.offsets, &to_start, -POINTEE_FAR, POINTEE_FAR)
                        : range_join(a.offsets, b.offsets);
    return (Pointee){a.block, MIN(a.floor, b.floor), MAX(a.ceiling, b.ceiling), offsets};
}

Range pointee_starts(Pointee pointee, uint64_t size, int64_t limit)
{
    Range starts = range_clip(pointee.offsets, 0, (Wide)limit - size);
    if (range_is_constant(pointee.offsets))
        return starts;
    return range_clip(starts, pointee.floor,
                      pointee.ceiling == INT32_MAX ? POINTEE_FAR : pointee.ceiling - 1);
}
