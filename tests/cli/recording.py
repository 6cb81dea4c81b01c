"""Reads profiles as runtime/profile.h describes them, apart from whither's own reader."""
import struct
from collections import namedtuple

OBJECTS = "global function stack varargs heap site mapping arguments errno library library-heap"
SITES = "access call block edge loop value sample order"
CUTS = "depth root thread callback signal any"
ALL_BITS = 2**64 - 1

Object = namedtuple("Object", "kind id calls blocks peak")
Target = namedtuple("Target", "object count low high stride")
Site = namedtuple("Site", "function calls cut kind id other at")


def slab_cuts(path):
    """What cut the call strings of a file, which may be too large to read as a Recording."""
    content = path.read_bytes()
    (at,) = struct.unpack_from("=I", content, 64)
    while at:
        at, *_, cut = struct.unpack_from("=10I", content, at)
        yield CUTS.split()[cut]


class Recording:
    """One process's file."""

    def __init__(self, path):
        self.bytes = path.read_bytes()
        slabs, objects = self.read("2I", 64)
        self.objects = {at: self.object_at(at) for at in self.follow(objects)}
        self.sites = [site for at in self.follow(slabs) for site in self.sites_at(at)]

    def read(self, layout, at):
        return struct.unpack_from("=" + layout, self.bytes, at)

    def follow(self, at):
        while at:
            yield at
            (at,) = self.read("I", at)

    def object_at(self, at):
        _, kind, number, depth, _, _, *calls, _, blocks, _, peak = self.read("3I2BH14I3Q", at)
        return Object(OBJECTS.split()[kind], number, calls[:depth], blocks, peak)

    def sites_at(self, at):
        _, function, table, count, _, depth, *calls, cut = self.read("10I", at)
        for i in range(count):
            kind, number, other, place = self.read("4I", table + 16 * i)
            yield Site(function, calls[:depth], CUTS.split()[cut], SITES.split()[kind], number,
                       other, at + 40 + place)

    def of(self, *kinds):
        return [site for site in self.sites if site.kind in kinds]

    def numbers(self, kind):
        """The first word of each record of a kind."""
        return [self.read("Q", site.at)[0] for site in self.of(kind)]

    def targets(self):
        found = []
        for site in self.of("access", "call"):
            for at in self.follow(self.read("I", site.at + 16)[0]):
                _, where, *numbers = self.read("2I4Q", at)
                found.append(Target(self.objects[where], *numbers))
        return [target for target in found if target.count]

    def unattributed(self):
        return sum(self.numbers("access") + self.numbers("call"))

    def ranges(self):
        """The signed range of each value that was seen."""
        for site in self.of("value"):
            words = self.read("4Q", site.at)
            ends = [end for not_low, high in (words[:2], words[2:]) if not_low or high
                    for end in (ALL_BITS - not_low, high)]
            signed = [end - (end >> 63 << 64) for end in ends]
            if signed:
                yield min(signed), max(signed)
