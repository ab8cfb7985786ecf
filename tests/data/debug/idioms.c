// Correct C that tempts a checker: what it compiles to must give no finding at any level.
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART static __attribute__((noinline))

struct padded {
    char tag;
    int value;
    unsigned low : 3, high : 9;
    double weight;
};

struct node {
    struct node *next;
    struct padded item;
};

volatile int seed = 7;

// Leaves most temporaries alone, which -fipa-ra lets its callers rely on.
APART int twice(int x) {
    return 2 * x;
}

APART int across_calls(int a, int b, int c, int d) {
    int total = 0;
    for (int i = 0; i < a; i++)
        total += twice(i + b) * c + twice(d);
    return total + a + b;
}

APART struct padded make(int value) {
    struct padded item;
    item.tag = 'x';
    item.value = value;
    item.low = value & 7;
    item.weight = value / 2.0;
    return item;
}

APART int sum(int count, ...) {
    va_list arguments;
    va_start(arguments, count);
    int total = 0;
    while (count-- > 0)
        total += va_arg(arguments, int);
    va_end(arguments);
    return total;
}

APART int is_odd(unsigned n);

APART int is_even(unsigned n) {
    return n == 0 ? 1 : is_odd(n - 1);
}

APART int is_odd(unsigned n) {
    return n == 0 ? 0 : is_even(n - 1);
}

APART int pick(int n) {
    switch (n % 7) {
    case 0: return twice(n);
    case 1: return n * 3;
    case 2: return sum(2, n, n);
    case 3: return is_even(n);
    case 4: return n - 9;
    case 5: return across_calls(2, n, 1, 1);
    default: return 1;
    }
}

APART int on_the_stack(int n) {
    int squares[n], large[700];
    for (int i = 0; i < n; i++)
        large[i * 50] = squares[i] = twice(i) * i;
    return squares[n - 1] + large[50]; // NOLINT: every caller's n is above 1
}

APART double halves(double x, int n) {
    return n == 0 ? x : x + halves(x / 2, n - 1) * 0.5;
}

APART int list_total(int count) {
    struct node *head = NULL;
    for (int i = 0; i < count; i++) {
        struct node *node = malloc(sizeof *node);
        node->item = make(i);
        node->next = head;
        head = node;
    }
    int total = 0;
    for (struct node *next; head; head = next) {
        next = head->next;
        total += head->item.value + head->item.low + (int)head->item.weight;
        free(head);
    }
    return total;
}

int main(void) {
    int (*volatile function)(int) = pick;
    int total = across_calls(seed, 2, 3, 4) + sum(9, 1, 2, 3, 4, 5, 6, 7, 8, seed);
    for (int i = 0; i < 2 * seed; i++)
        total += function(i);
    char *text = calloc(seed, 2);
    text = realloc(memcpy(text, "total", 6), 10 * seed);
    total += on_the_stack(seed) + list_total(seed) + (int)halves(64, seed) + (int)strlen(text);
    printf("%s %d\n", text, total);
    free(text);
    return 0;
}
