"""What pointers reach in the example program, and on machines whose pointers differ in width."""
from support import CLANG, ROOT, ProjectTest

GATEWAY = ROOT / "examples/gateway"
SOURCES = sorted(GATEWAY.glob("*.c"))


class Example(ProjectTest):
    def test_builds_and_runs(self):
        self.execute(CLANG, "-Wall", "-Wextra", "-Werror", *SOURCES, "-o", "gateway")
        lines = self.execute("./gateway", GATEWAY / "gateway.conf").stdout.splitlines()
        self.assertEqual(lines, [
            "1: boiler 73 C", "2: inlet 5 l",
            "3: boiler 76 C", "alarm: boiler is too high", "4: inlet 10 l",
            "5: boiler 79 C", "6: inlet 15 l",
        ])

    def test_each_indirect_call_reaches_its_own_functions(self):
        reply = self.json("points-to", *SOURCES)
        totals = reply["summary"]
        callees = {
            access["expression"]:
                {reply["targets"][i]["name"] for i in reply["sets"][access["set"]]["targets"]}
            for access in reply["accesses"] if access["kind"] == "call"
        }
        self.assertEqual(len(callees["directive->apply"]), 4)
        self.assertEqual(callees["driver->open"], {"flow_meter_open", "thermometer_open"})
        self.assertEqual(callees["driver->read"], {"flow_meter_read", "thermometer_read"})
        self.assertEqual(callees["subscriber->receive"], {"alarm_receive", "log_receive"})
        self.assertEqual(totals["empty_calls"], 0)
        self.assertEqual(totals["unknown"], 0)


class Machines(ProjectTest):
    def test_offsets_follow_the_width_of_a_pointer(self):
        self.write("slots.c", """
            void probe(void *p, void *q) {}
            int a, b, c;
            struct { int *first, *second, *third; } slots = {&a, &b, &c};
            int main(void) {
                int *at_eight = *(int **)((char *)&slots + 8);
                probe(at_eight, &b);
                probe(at_eight, &c);
            }
        """)
        for machine, line in [
            ("x86_64-linux-gnu", 6), ("aarch64-linux-gnu", 6),
            ("arm-none-eabi", 7), ("riscv32-unknown-elf", 7), ("powerpc-unknown-eabi", 7),
        ]:
            with self.subTest(machine):
                reply = self.json("ask", "--call", "probe", "slots.c", "--", f"--target={machine}")
                equal = [a["line"] for a in reply["answers"] if a["alias"] != "no"]
                self.assertEqual(equal, [line])

    def firmware(self, text):
        self.write("board.c", text)
        reply = self.json("points-to", "board.c", "--", "--target=arm-none-eabi")
        return [
            [reply["targets"][i]["name"] for i in reply["sets"][access["set"]]["targets"]]
            for access in reply["accesses"]
        ]

    def test_registers_are_named_by_their_address(self):
        self.assertEqual(self.firmware("""
            struct uart { volatile unsigned control, data; };
            static void send(struct uart *uart) { uart->data = 1; }
            int main(void) {
                send((struct uart *)0x40011000);
                return *(volatile int *)0;
            }
        """), [["device 0x40011004"], ["device 0x0"]])

    def test_a_handler_that_only_startup_code_names_is_analysed(self):
        self.assertEqual(self.firmware("""
            static int ticks, *counter = &ticks;
            void on_timer(void) { *counter = 1; }
            int main(void) { return 0; }
        """), [["ticks"]])
