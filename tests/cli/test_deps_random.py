"""In runs of random step functions, an input that deps does not list never changes an output."""
import os

from step_programs import VARIABLES, Writer, harness
from support import CLANG, ProjectTest

SEEDS = range(*(int(word) for word in os.environ.get("WHITHER_DEPS_SEEDS", "0 30").split()))


class RandomStepTest(ProjectTest):
    def observe(self):
        """What runs wrote, and the pairs of an input and a variable that it changed."""
        self.execute(CLANG, "-w", "harness.c", "-o", "harness")
        names = list(VARIABLES)
        lines = [line.split() for line in self.execute("./harness").stdout.splitlines()]
        found = [tuple(names[int(word)] for word in line[1:]) for line in lines]
        return {
            item[0] for item in found if len(item) == 1
        }, {item for item in found if len(item) == 2}

    def test_unlisted_inputs_change_nothing(self):
        self.write("harness.c", harness())
        seen = listed = 0
        for seed in SEEDS:
            self.write("step.c", Writer(seed).program())
            written, changes = self.observe()
            for options in ([], ["--disjoint"], ["--disjoint", "--thorough"]):
                with self.subTest(seed=seed, options=options):
                    outputs = self.json(
                        "deps", "--entry", "step", *options, "step.c", "--", "-w"
                    )["outputs"]
                    names = {output["name"] for output in outputs}
                    pairs = {
                        (
                            item["name"], output["name"]
                        ) for output in outputs for item in output["inputs"]
                    }
                    self.assertEqual(written - names, set())
                    self.assertEqual(
                        {(i, o) for i, o in changes - pairs if i != o or o in names}, set()
                    )
            seen += len(changes & pairs)
            listed += len(pairs)
        # Listing everything would pass too, so most of what is listed must really happen.
        self.assertGreater(seen, listed * 0.6)
