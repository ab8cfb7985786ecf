// Reads numbers, and prints what sorting, allocating and formatting make of them.
#include <errno.h>
#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Node {
    int value;
    struct Node *next;
} Node;

static jmp_buf escape;
static int constructed;
static _Thread_local int counter = 40, zeroed;

__attribute__((constructor)) static void construct(void) {
    constructed = 7;
}

static void farewell(void) {
    printf("no newline at the end");
}

static int compare(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

static void descend(int depth) {
    if (depth == 0)
        longjmp(escape, 3);
    descend(depth - 1);
}

static void use_longjmp(void) {
    if (setjmp(escape) == 0)
        descend(50);
}

static void use_lists(const int *values, int count) {
    Node *list = NULL;
    for (int i = 0; i < 2000; i++) {
        Node *node = malloc(sizeof *node);
        *node = (Node){values[i % count] * i, list};
        list = node;
    }
    long long sum = 0;
    for (Node *next; list; list = next) {
        next = list->next;
        sum += (long long)list->value * 1000003;
        free(list);
    }
    printf("%lld %llx %.6f %10.3e\n", sum, sum / 77, sqrt(fabs((double)sum)), sin(1) * 1e9);
}

static void use_files(void) {
    char line[32];
    FILE *file = fopen("numbers.txt", "w");
    fprintf(file, "first %d\n", 1);
    fclose(file);
    file = fopen("numbers.txt", "a");
    fputs("second\n", file);
    fclose(file);
    file = fopen("numbers.txt", "r");
    fseek(file, 2, SEEK_SET);
    while (fgets(line, sizeof line, file))
        printf("[%s]", line);
    fclose(file);
    errno = 0;
    file = fopen("absent.txt", "r");
    printf("%d %d\n", file == NULL, errno == ENOENT);
    fputs("never closed", fopen("open.txt", "w"));
}

int main(int argc, char **argv) {
    int *values = NULL, count = 0;
    atexit(farewell);
    for (int i = 1; i < argc; i++)
        printf("argument %d is %-8s|\n", i, argv[i]);
    for (int value; scanf("%d", &value) == 1; values[count++] = value)
        values = realloc(values, (count + 1) * sizeof *values);
    if (!values)
        return 1;
    qsort(values, count, sizeof *values, compare);
    for (int i = 0; i < count; i++)
        printf("%+05d ", values[i]);
    use_lists(values, count);
    use_files();
    use_longjmp();
    counter += 2 + zeroed++;
    printf("%d %d %d\n", constructed, counter, zeroed);
    fprintf(stderr, "to stderr");
    return count;
}
