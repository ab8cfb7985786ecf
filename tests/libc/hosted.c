// A little of each header, on values that the compiler cannot fold.
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static volatile double half = 0.5;
static volatile float third = 1.0f / 3;
static volatile long long large = -123456789012345;
static const char *volatile words = "pear, apple;;fig";

static void mathematics(void) {
    int exponent;
    double whole, x = half;
    printf("%.12g %.12g %.12g %.12g\n", sin(x), cos(x), atan2(x, -2), pow(3, x));
    printf("%.12g %.12g %g %g %g\n", exp(x), log10(x), floor(-x), fmod(7.25, x), ldexp(x, 5));
    printf("%g", frexp(x * 40, &exponent) + modf(x + 3, &whole));
    printf(" %d %g %ld %g %g\n", exponent, whole, lround(x * 5), fma(x, 3, 4), sqrt(x));
    printf("%.5f %.5f %.5f %.5f\n", sinf(third), powf(third, 2.5f), sqrtf(third), atof(" 1.25"));
    printf("%g %g %g %d\n", fmax(x, 2), fminf(third, 1), remquo(7.1, x, &exponent), !isnan(x));
    printf("%lld %lld %.0f %.0f\n", (long long)(x * 1e15), (long long)(third * 3e10f) >> 20,
           (double)large, (float)large);
}

static int compare(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void text(void) {
    char *copy = strdup(words), *parts[3], *key = "fig", *end;
    for (int i = 0; i < 3; i++)
        parts[i] = strtok(i ? NULL : copy, ",; ");
    qsort(parts, 3, sizeof *parts, compare);
    printf("%s %s %s\n", parts[0], *(char **)bsearch(&key, parts, 3, sizeof *parts, compare),
           strstr(words, "ple"));
    free(copy);
    for (int c = EOF; c < 256; c++)
        printf("%d%d%d%d%d%d%x", !isalpha(c), !isdigit(c), !isspace(c), !ispunct(c), !isprint(c),
               !isxdigit(c), toupper(c));
    errno = 0;
    long long number = strtoll("99999999999999999999z", &end, 10);
    printf("\n%lld %s %d %d\n", number, end, errno == ERANGE, div(-7, 2).rem);
}

static void files(void) {
    char line[32];
    int number = 0;
    FILE *file = fopen("notes.txt", "w");
    fprintf(file, "%d apples\n", 42);
    fclose(file);
    file = fopen("notes.txt", "a");
    fwrite("and more", 4, 2, file);
    fclose(file);
    file = fopen("notes.txt", "rb");
    printf("%d", fscanf(file, "%d", &number));
    printf(" %d %ld", number, ftell(file));
    printf("%s", fgets(line, sizeof line, file));
    fseek(file, -4, SEEK_END);
    printf("%d ", (int)fread(line, 1, sizeof line, file));
    printf("%.4s %d", line, feof(file) != 0);
    rewind(file);
    printf(" %d", feof(file) != 0);
    printf(" %c\n", getc(file));
    fclose(file);
    if (!fopen("absent.txt", "r"))
        puts(strerror(errno));
}

static void heap(void) {
    char *aligned = aligned_alloc(256, 512), *grown = NULL;
    for (int i = 0; i < 5000; i++)
        (grown = realloc(grown, i + 1))[i] = (char)(i % 100);
    printf("%d %d %d\n", (int)((uintptr_t)aligned % 256), grown[1234],
           calloc(SIZE_MAX / 2, (size_t)(half * 8)) == NULL);
    free(aligned);
    free(grown);
}

static void atomics(void) {
    static _Atomic long long count = 5;
    long long expected = 7;
    count += 2;
    int swapped = atomic_compare_exchange_strong(&count, &expected, 9);
    printf("%d %lld\n", swapped, atomic_exchange(&count, 0));
}

static void dates(void) {
    char line[64];
    time_t moment = 1700000000;
    strftime(line, sizeof line, "%Y-%m-%d %H:%M:%S %a %j", gmtime(&moment));
    printf("%s %g %d\n", line, difftime(moment, 1699999990), time(NULL) > moment);
}

static jmp_buf landing;

static void goodbye(void) {
    puts("atexit");
}

__attribute__((constructor(200))) static void second(void) {
    puts("second");
}

__attribute__((constructor(150))) static void first(void) {
    puts("first");
}

__attribute__((destructor)) static void last(void) {
    puts("destructor");
}

int main(void) {
    atexit(goodbye);
    if (!setjmp(landing))
        longjmp(landing, 1);
    mathematics();
    text();
    files();
    heap();
    atomics();
    dates();
    return 3;
}
