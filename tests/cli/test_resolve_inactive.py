"""`resolve` keeps what another configuration, or a caller that it cannot see, could change."""
import test_resolve_rewrites as rewrites

FAST = """
    #ifdef X
    #define FAST 1
    #else
    #define FAST 0
    #endif
    int a[2] = {1, 2};
    """


class InactiveTest(rewrites.RewriteTest):
    def assert_stays(self, text):
        self.assertIn('printf("%d", *p)', self.resolve(text, also=["X"]))

    def test_stores_of_an_uncalled_function_and_its_callees(self):
        for store in ("p = &a[1];", "move();"):
            with self.subTest(store):
                self.assert_stays("""
                    int a[2], *p = a;
                    static void move(void) { p = a; }
                    void handler(void) { STORE }
                    int main(void) { move(); printf("%d", *p); }""".replace("STORE", store))

    def test_integer_store_in_a_dead_branch(self):
        for store in ("i = 1;", "*at = 1;"):
            with self.subTest(store):
                self.assert_stays(FAST + """
                    int main(void) {
                        int i = 0, *at = &i;
                        if (FAST) STORE
                        int *p = &a[i];
                        printf("%d", *p);
                        return !at;
                    }""".replace("STORE", store))

    def test_inactive_call_through_a_pointer(self):
        for callee in ("hook", "show"):
            with self.subTest(callee):
                self.assert_stays("""
                    int a = 1, b = 2;
                    static void show(int *p) { printf("%d", *p); }
                    void (*hook)(int *) = show;
                    int main(void) {
                        CALLEE(&a);
                    #ifdef X
                        hook(&b);
                    #endif
                    }""".replace("CALLEE", callee))

    def test_argument_that_a_macro_drops_or_only_reads(self):
        for body in ("0", "(v)"):
            with self.subTest(body):
                self.assert_stays("""
                    #ifdef X
                    #define STEP(v) ((v)++)
                    #else
                    #define STEP(v) ((void)BODY)
                    #endif
                    int a[2] = {1, 2};
                    int main(void) {
                        int *p = a;
                        STEP(p);
                        printf("%d", *p);
                    }""".replace("BODY", body))
