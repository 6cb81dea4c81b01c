"""Descriptors that are made or closed in less usual ways."""
from support import ProjectTest

SOURCE = """#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>
static void use(void) { %s }
int main(void) { use(); }
"""
WRAP = 'int fd = dup(0); if (fd < 0) return; FILE *file = fdopen(fd, "r");'


class DescriptorsTest(ProjectTest):
    def said(self, body):
        self.write("a.c", SOURCE % body)
        kinds = "resource-leak,invalid-free,use-after-free"
        found = self.json("check", "--all", "--kind", kinds, "a.c", status=None)["findings"]
        return {finding["kind"] for finding in found}

    def test_fcntl_makes_one_only_when_asked(self):
        self.assertEqual(self.said("fcntl(0, F_DUPFD, 3);"), {"resource-leak"})
        self.assertEqual(self.said("fcntl(0, F_GETFL);"), set())

    def test_zero_is_no_failure(self):
        self.assertEqual(self.said("int fd = dup(1); if (fd > 0) close(fd);"), {"resource-leak"})
        self.assertEqual(self.said("int fd = dup(1); if (fd >= 0) close(fd);"), set())

    def test_a_stream_closes_its_descriptor(self):
        self.assertEqual(self.said(WRAP + "if (file) fclose(file); else close(fd);"), set())
        self.assertEqual(self.said(WRAP + "if (file) fclose(file); close(fd);"), {"invalid-free"})
        self.assertEqual(self.said(WRAP + "if (file) fclose(file), fsync(fd); else close(fd);"),
                         {"use-after-free"})
