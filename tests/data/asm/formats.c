// printf's conversions, flags and widths.
#include <stdio.h>

static const char *const integers[] = {"%d",    "%5d",  "%-5d|", "%05d", "%+d",    "% d",    "%.3d",
                                       "%8.3d", "%.0d", "%u",    "%x",   "%#X",    "%#010x", "%o",
                                       "%#o",   "%hd",  "%hhu",  "%hhd", "%-+6i|", "%#.0o"};
static const char *const floats[] = {"%f", "%.0f",  "%.2f", "%10.3f", "%-9.1f|", "%+08.2f",
                                     "%e", "%.0e",  "%.3E", "%g",     "%.3g",    "%#g",
                                     "%G", "%.17g", "%.0g", "%#.0f",  "%012.2e", "%.20f"};
static const int whole[] = {0, 1, -1, 42, -300, 70000, 2147483647, -2147483647 - 1};
static const double real[] = {0.0,     -0.0,   1.0,    0.5,    1.5,        2.5,      0.125,
                              3.14159, -9.996, 99.95,  0.0001, 0.00001234, 100000.0, 1234567.0,
                              1e21,    1e100,  5e-324, 0.1,    0.06,       9.5,      1.0 / 0.0};

#define COUNT(array) (sizeof(array) / sizeof *(array))

int main(void) {
    for (unsigned f = 0; f < COUNT(integers); f++, putchar('\n'))
        for (unsigned i = 0; i < COUNT(whole); i++, putchar(' '))
            printf(integers[f], whole[i]);
    for (unsigned f = 0; f < COUNT(floats); f++, putchar('\n'))
        for (unsigned i = 0; i < COUNT(real); i++, putchar(' '))
            printf(floats[f], real[i]);
    printf("%lld %llu %llx %d %lld\n", -1234567890123LL, ~0ULL, 0x123456789abcLL, 7, 8LL);
    printf("[%s] [%8s] [%-8s] [%.2s] [%c%3c] 100%%\n", "a", "bc", "def", "ghi", 'j', 'k');
    printf("[%*d] [%*d] [%.*f] %zu %ld\n", 4, 1, -4, 2, 1, 2.25, sizeof(int), 5L);
    printf("%d %d %d %d %d %d %f %d %f\n", 1, 2, 3, 4, 5, 6, 7.0, 8, 1.7976931348623157e308);
    char text[8];
    volatile int wide = 123456;
    int length = snprintf(text, sizeof text, "%d-%d", wide, wide);
    printf("%s %d\n", text, length);
    length = sprintf(text, "%x", wide);
    fprintf(stdout, "%s %d\n", text, length);
    return printf("\t\"caf\303\251\"\001\n");
}
