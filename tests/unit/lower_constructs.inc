/* Input for lower_constructs_test.c: the constructs of GNU C that reach LLVM in a shape of their
 * own. It needs no C library, so it compiles for any target. */
#include <stdarg.h>
#include <stddef.h>

typedef int Ints __attribute__((vector_size(16)));
typedef float Floats __attribute__((vector_size(16)));
typedef float Three __attribute__((ext_vector_type(3)));
typedef _Bool Bits __attribute__((ext_vector_type(5)));
struct Empty {};
struct Pair { int *p; char c; };
struct Large { long a[9]; int *p; };
struct __attribute__((packed)) Packed { char c; int *p; unsigned a : 3, b : 13; long long d : 40; };
union Word { int *p; size_t n; float f; };
struct Flexible { int n; int *items[]; };

int x, y[4];
extern int absent __attribute__((weak));
extern int same __attribute__((alias("x")));
__thread int *local = &x;
struct Flexible flexible = {2, {&x, &y[2]}};
struct Packed packed = {1, &x, 2, 3, -4};
union Word words[] = {{.f = 1.5F}, {.n = (size_t)&x + 1}, {.p = (int *)0x4000}};
long double precise = 0.1L;
Bits bits = {1, 0, 1};
Three three = {1, 2, 3};
_BitInt(100) wide = -5;
int *literal = (int[]){1, 2};
int ranges[] = {[1 ... 3] = 7};
void use(void *);

Ints vectors(Ints a, Ints b, Floats f, int i)
{
    a[i] = b[2];
    a += __builtin_convertvector(f * 2.0F, Ints) << 1;
    three.xy = three.zz;
#if __clang_major__ != 22 /* It emits invalid code for this. */
    bits[i] = bits[1];
#endif
    bits &= ~bits;
    return __builtin_shufflevector(a, (Ints)(a > b), 0, 3, 2, 1) + __builtin_reduce_add(b) + (Ints){1, i};
}

int computed_goto(int i)
{
    static void *const labels[] = {&&one, &&two, &&one};
    static const int distances[] = {&&two - &&one};
    goto *labels[i];
one:
    goto *(&&one + distances[0]);
two:
    return i;
}

int assembly(int *p)
{
    int a, b;
    __asm__ volatile("" : "=r"(a), "=r"(b), "+m"(*p) : "r"(p) : "memory");
    __asm__ goto("" : "=r"(a) : "r"(b) : : out, again);
again:
    b++;
out:
    return a + b;
}

static void release(int **p) { use(*p); }

int cleanups(int n)
{
    for (int i = 0; i < n; i++) {
        __attribute__((cleanup(release))) int *p = &x;
        int rows[n][i + 1];
        use(rows[i]);
        if (i == 1)
            continue;
        if (i == 2)
            break;
        if (rows[i][0])
            return sizeof rows;
        use(__builtin_alloca(i));
    }
    return 0;
}

int integers(_BitInt(7) a, unsigned _BitInt(100) b, unsigned _BitInt(1) c, long long d)
{
    int sum;
    switch (b) {
    case 1 ... 900:
        return a + c;
    case (unsigned _BitInt(100))1 << 90:
        return y[b] / a;
    }
    if (__builtin_mul_overflow(d, x, &sum) || __builtin_expect(wide < 0, 0))
        return __builtin_popcount(sum) + __builtin_bswap32(sum) + __builtin_abs(sum);
    packed.b += packed.d;
    return ({ sum ?: *packed.p; });
}

double floats(_Complex double a, _Complex float b, _Complex int c, __fp16 *half)
{
    a = a * b / (c * c);
    *half += 1;
    return __real__ a * 2 + __builtin_fabs(__imag__ a) + __builtin_isnan(precise) + (precise > 1);
}

int *atomics(int *_Atomic *p, _Atomic float *f, _Atomic struct Large *large, struct Large *plain)
{
    int *expected = &x;
    *f += 1;
    ++*p;
    *large = *plain;
    __c11_atomic_compare_exchange_weak(p, &expected, y, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);
    __atomic_fetch_nand(&x, 1, __ATOMIC_RELAXED);
    __sync_synchronize();
    return __c11_atomic_exchange(p, expected, x);
}

struct Pair variadic(struct Empty empty, struct Large large, ...)
{
    va_list list, copy;
    va_start(list, large);
    va_copy(copy, list);
    large = va_arg(list, struct Large);
    precise = va_arg(copy, long double);
    struct Pair pair = va_arg(copy, struct Pair);
    va_end(copy);
    va_end(list);
    return pair.c ? pair : variadic(empty, large, large, pair, empty);
}

int duff(char *to, int n)
{
    switch (n % 2) {
        do {
        case 0:
            *to++ = 0;
        case 1:
            *to++ = 1;
        } while (--n > 0);
    }
    if (!&absent)
        __builtin_trap();
    use(__builtin_align_down(to, 8));
    use(__builtin_return_address(0));
    use(__builtin_frame_address(0));
    return __builtin_object_size(to, 0) + __builtin_constant_p(n) + *local;
}

#if __STDC_VERSION__ < 202311L
int old(c, f, p) char c; float f; int *p; { return c + f + *p + later(c, f); }
int later(int a) { return old(a); }
#endif
