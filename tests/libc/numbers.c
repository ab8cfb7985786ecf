// Seeded random numbers through printf, strtod and sscanf.
#include <errno.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t state = 88172645463325252ull;

static uint64_t next(void) {
    state ^= state << 13;
    state ^= state >> 7;
    return state ^= state << 17;
}

static void parse(const char *text) {
    char *end, *single_end;
    double value = strtod(text, &end);
    float single = strtof(text, &single_end);
    printf("%a %a %d %d\n", value, single, (int)(end - text), (int)(single_end - text));
}

static void random_reals(void) {
    static const char *const formats[] = {"%.*f", "%.*e", "%.*g", "%#.*G", "%.*a", "%+025.*A"};
    char text[1200];
    for (int i = 0; i < 600; i++) {
        uint64_t bits = next();
        if (i % 4)
            bits = bits >> 12 << next() % 52 & 0xfffffffffffff | (990 + next() % 70) << 52;
        double value;
        memcpy(&value, &bits, sizeof value);
        snprintf(text, sizeof text, formats[i % 6], (int)(next() % 25) - 1, value);
        puts(text);
        parse(text);
    }
}

static void hard_reals(void) {
    static const char *const texts[] = {"16777217.001",
                                        "9007199254740993",
                                        "9007199254740993.0000000000000000000001",
                                        "1e23",
                                        "2.4703282292062327e-324",
                                        "2.4703282292062328e-324",
                                        "2.2250738585072011e-308",
                                        "1.7976931348623158e308",
                                        "1.7976931348623159e308",
                                        "1e-999999999999",
                                        "1e99999999999",
                                        "0x1.00000000000008p0",
                                        "0x1.000000000000080001p0",
                                        "0x.8p-1073",
                                        "0x1p-1200",
                                        "0x",
                                        "0xg",
                                        "1e",
                                        "1e+",
                                        ".",
                                        "-.e1",
                                        "0.",
                                        "00.00100",
                                        " \t-0",
                                        "infinit",
                                        "-INFINITY",
                                        "in",
                                        "nan",
                                        "3.4028235e38",
                                        "3.4028236e38",
                                        "1e-45",
                                        "7e-46",
                                        "",
                                        "+",
                                        "0e5x"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        parse(texts[i]);
    errno = 0;
    printf("%f", strtod("1e999", NULL));
    printf(" %d\n", errno == ERANGE);
}

static void arguments(void) {
    int count = 0;
    volatile long double wide = 2.5;
    printf("%Lf %d %Le %d %a %d %F %d\n", wide, 1, wide * wide / 4, 2, 1.5, 3, 0.25, 4);
    printf("%jd %d %zu %td %hhd %lc %'d %n%p %%|%d\n", (intmax_t)-5, 6, (size_t)7, (ptrdiff_t)8,
           (signed char)9, 'x', 10, &count, (void *)0x1f, 11);
    printf("%d %d\n", count, snprintf(NULL, 0, "%300d", 1));
}

static void scanning(void) {
    static const char *const inputs[] = {"12 0x1f 017 abc]-x", "-7 +9 08 zz", "", "  ", "5", "x"};
    for (size_t i = 0; i < sizeof inputs / sizeof *inputs; i++) {
        int a = 0, b = 0, taken = 0;
        long long c = 0;
        char set[8] = "", rest[8] = "";
        int count =
            sscanf(inputs[i], "%d %i%lli %n%7[]a-c]%*c%2[^\n]", &a, &b, &c, &taken, set, rest);
        printf("%d: %d %d %lld %d %s %s\n", count, a, b, c, taken, set, rest);
    }
    char pair[3] = "";
    unsigned char small = 0;
    long double wide = 0;
    float single = 0;
    int count = sscanf("ab 300% 1.5e1,2.2599", "%2c%hhu%%%Lf,%4f", pair, &small, &wide, &single);
    printf("%d %s %d %Lf %f\n", count, pair, small, wide, single);
}

int main(void) {
    random_reals();
    hard_reals();
    arguments();
    scanning();
    return 0;
}
