/* A branch tests the highest bit in which its keys differ, so recursion is at most 32 deep. */
#include "base/idmap.h"

static IdMapNode node_of(const IdMaps *maps, IdMap map)
{
    return *(const IdMapNode *)interner_get(maps, map);
}

static IdMap leaf(IdMaps *maps, uint32_t key, uint32_t value)
{
    return value ? interner_add(maps, &(IdMapNode){key, 0, value, 0}) : 0;
}

static uint32_t prefix_above(uint32_t key, uint32_t bit)
{
    return key & ~(bit | (bit - 1));
}

static bool spans(IdMapNode node, uint32_t key)
{
    return node.bit && prefix_above(key, node.bit) == node.prefix;
}

/* The branch `map`, with other children. */
static IdMap rebuilt(IdMaps *maps, IdMap map, IdMap left, IdMap right)
{
    IdMapNode node = node_of(maps, map);
    if (left == node.left && right == node.right)
        return map;
    if (!left || !right)
        return left ? left : right;
    return interner_add(maps, &(IdMapNode){node.prefix, node.bit, left, right});
}

/* Neither map may span a key of the other. */
static IdMap side_by_side(IdMaps *maps, IdMap a, IdMap b)
{
    if (!a || !b)
        return a ? a : b;
    uint32_t key = node_of(maps, a).prefix;
    uint32_t bit = 0x80000000U >> __builtin_clz(key ^ node_of(maps, b).prefix);
    IdMapNode node = {prefix_above(key, bit), bit, key & bit ? b : a, key & bit ? a : b};
    return interner_add(maps, &node);
}

uint32_t idmap_get(const IdMaps *maps, IdMap map, uint32_t key)
{
    while (map) {
        const IdMapNode *node = interner_get(maps, map);
        if (!node->bit)
            return node->prefix == key ? node->left : 0;
        map = key & node->bit ? node->right : node->left;
    }
    return 0;
}

IdMap idmap_put(IdMaps *maps, IdMap map, uint32_t key, uint32_t value)
{
    if (!map)
        return leaf(maps, key, value);
    IdMapNode node = node_of(maps, map);
    if (!node.bit && node.prefix == key)
        return node.left == value ? map : leaf(maps, key, value);
    if (!spans(node, key))
        return side_by_side(maps, map, leaf(maps, key, value));
    if (key & node.bit)
        return rebuilt(maps, map, node.left, idmap_put(maps, node.right, key, value));
    return rebuilt(maps, map, idmap_put(maps, node.left, key, value), node.right);
}

/* `inner` lies within one child of `outer`. */
static IdMap merge_within(IdMaps *maps, IdMap outer, IdMap inner, bool outer_first,
                          const IdMerge *merge)
{
    IdMapNode node = node_of(maps, outer);
    bool right = node_of(maps, inner).prefix & node.bit;
    IdMap child = right ? node.right : node.left;
    IdMap merged = outer_first ? idmap_merge(maps, child, inner, merge)
                               : idmap_merge(maps, inner, child, merge);
    if (!merge->keep_single)
        return merged;
    return rebuilt(maps, outer, right ? node.left : merged, right ? merged : node.right);
}

IdMap idmap_merge(IdMaps *maps, IdMap a, IdMap b, const IdMerge *merge)
{
    if (a == b)
        return a;
    if (!a || !b)
        return merge->keep_single ? a | b : 0;
    IdMapNode x = node_of(maps, a);
    IdMapNode y = node_of(maps, b);
    if (x.bit == y.bit && x.prefix == y.prefix) {
        if (!x.bit)
            return leaf(maps, x.prefix, merge->combine(merge->context, x.left, y.left));
        IdMap left = idmap_merge(maps, x.left, y.left, merge);
        return rebuilt(maps, a, left, idmap_merge(maps, x.right, y.right, merge));
    }
    if (x.bit > y.bit && spans(x, y.prefix))
        return merge_within(maps, a, b, true, merge);
    if (y.bit > x.bit && spans(y, x.prefix))
        return merge_within(maps, b, a, false, merge);
    return merge->keep_single ? side_by_side(maps, a, b) : 0;
}

IdMap idmap_change(IdMaps *maps, IdMap map, const IdChange *change)
{
    if (!map)
        return 0;
    IdMapNode node = node_of(maps, map);
    if (!node.bit) {
        uint32_t value = change->change(change->context, node.prefix, node.left);
        return value == node.left ? map : leaf(maps, node.prefix, value);
    }
    uint32_t known = map_get(change->memo, map_key(change->tag, map));
    if (known)
        return known - 1;
    IdMap left = idmap_change(maps, node.left, change);
    IdMap result = rebuilt(maps, map, left, idmap_change(maps, node.right, change));
    map_put(change->memo, map_key(change->tag, map), result + 1);
    return result;
}
