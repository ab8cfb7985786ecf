// What makes GCC use sections, anchors, tables, helpers and the library.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct __attribute__((packed)) odd {
    char tag;
    int number;
    const char *name;
};
struct record {
    int values[30];
};

static struct odd odds[] = {{'x', 70000, "first"}, {'y', -2, "second"}};
static int zeros[300], s1[3] = {1, 2, 3}, counter;
int t0 = 5, zero, ra[2] = {8, 9};
static short halves[] = {-1, 300};
volatile long long wide = -1234567890123456LL;
volatile double real = 2.75;
volatile float single = -1.5f;

static int f1(int x) {
    return x * 3;
}
__attribute__((noinline)) static int a0(int x) {
    return x - 7;
}
static int (*const operations[])(int) = {f1, a0, abs};

__attribute__((noinline, cold)) static int pick(int n) {
    switch (n) {
    case 0: return counter++;
    case 1: return s1[2] + t0;
    case 2: return zeros[n] = 7;
    case 3: return halves[1];
    case 4: return ra[1];
    case 5: return a0(zero);
    case 6: return odds[1].number;
    default: return -1;
    }
}

static void arithmetic(void) {
    for (long long by = -7; by < 1LL << 50; by *= -1021)
        printf("%lld %lld %llu %llu\n", wide / by, wide % by, (unsigned long long)wide / by,
               (unsigned long long)wide % by);
    for (int shift = t0 - 5; shift < 64; shift += 21)
        printf("%llx %llx %llx\n", (unsigned long long)wide << shift, wide >> shift,
               (unsigned long long)wide >> shift);
    printf("%d %d %d %x\n", __builtin_popcount(t0), __builtin_clz(t0), __builtin_ctz(t0 * 8),
           __builtin_bswap32(t0 * 0x1020304));
    printf("%f %f %d %d %d %f\n", real * real - real / 3 + t0, single * single + (float)real,
           (int)(real * 10), real > single, single >= 0, (double)wide);
}

static void heap(void) {
    char *blocks[40];
    for (int round = 0; round < 50; round++) {
        for (int i = 0; i < 40; i++)
            blocks[i] = memset(malloc(i * i * 3 + 1), i, i * i * 3 + 1);
        for (int i = 0; i < 40; i++) {
            counter += blocks[i][0] + blocks[i][i * i * 3];
            free(blocks[i]);
        }
    }
    int *numbers = calloc(4, sizeof *numbers);
    numbers[1] = 6;
    numbers = realloc(numbers, 4000);
    printf("%d %d %d\n", counter, numbers[1], numbers[3]);
}

// NOLINTBEGIN(clang-analyzer-security.insecureAPI.strcpy): they are what is being tested
static void strings(void) {
    char line[32], word[8];
    int number, mask, any[3];
    short half;
    float small;
    double large[3];
    number = scanf("%f %lf%lg %le %i %i %2i%hd", &small, large, large + 1, large + 2, any, any + 1,
                   any + 2, &half);
    printf("%d %.9g %.17g %.17g %f ", number, small, large[0], large[1], sqrt(large[2]));
    printf("%d %d %d %d %d\n", any[0], any[1], any[2], half, atoi(&" -4"[zero]));
    printf("%d ", scanf("%d,%x %7s", &number, &mask, word));
    printf("%d %d %s %d\n", number, mask, word, getchar());
    fgets(line, sizeof line, stdin);
    strcat(line, odds[zero].name);
    memmove(line + 2, line, 9 + zero);
    memmove(line, line + 1, 5 + zero);
    puts(line);
    printf("%d %d %d\n", (int)strlen(line), strcmp(word, "abd") < 0,
           memcmp(line, word, 2 + zero) > 0);
    printf("%s %s %d\n", strchr(word, 'b'), strcpy(line, word), getchar());
}
// NOLINTEND(clang-analyzer-security.insecureAPI.strcpy)

// More than 4 KiB of code lies between these branches and their targets.
#ifdef NEAR
#define TEN(x) x
#else
#define TEN(x) x x x x x x x x x x
#endif
static void far_branches(void) {
    volatile int sum = 0;
    for (int i = 0; i < t0; i++)
        if (i & 1) {
            TEN(TEN(sum += i; sum ^= 5; if (sum == 77) continue; sum *= 3; sum -= 9;))
        }
    printf("%d\n", sum);
}

int main(void) {
    struct record one = {{1, 2}}, other;
    for (int n = 0; n < 8; n++)
        one.values[n + 2] = operations[n % 3](pick(n));
    other = one;
    for (int i = 0; i < 12; i++)
        printf("%d ", other.values[i]);
    arithmetic();
    heap();
    strings();
    far_branches();
    exit(t0);
}
