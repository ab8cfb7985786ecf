// Compiled C: the library's qsort and snprintf, a hash table from malloc, and a bytecode machine.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NUMBERS = 20000, BUCKETS = 512, WORDS = 6000 };
enum { PUSH, ADD, MULTIPLY, EXCLUSIVE_OR, DUPLICATE, SWAP, LOOP, HALT };

typedef struct Entry {
    struct Entry *next;
    uint32_t count;
    char word[12];
} Entry;

static uint32_t next_random(void) {
    static uint32_t state = 1;
    state = state * 1664525 + 1013904223;
    return state >> 8;
}

static int compare(const void *a, const void *b) {
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

static uint32_t median(void) {
    static uint32_t numbers[NUMBERS];
    for (int i = 0; i < NUMBERS; i++)
        numbers[i] = next_random();
    qsort(numbers, NUMBERS, sizeof numbers[0], compare);
    return numbers[NUMBERS / 2];
}

static Entry *entry_for(const char *word) {
    static Entry *buckets[BUCKETS];
    uint32_t hash = 0;
    for (const char *letter = word; *letter; letter++)
        hash = hash * 31 + (uint8_t)*letter;
    Entry **link = &buckets[hash % BUCKETS];
    while (*link && strcmp((*link)->word, word) != 0)
        link = &(*link)->next;
    if (!*link && (*link = calloc(1, sizeof **link)))
        memcpy((*link)->word, word, strlen(word) + 1);
    return *link;
}

static uint32_t count_repeats(void) {
    uint32_t repeats = 0;
    for (int i = 0; i < WORDS; i++) {
        char word[12];
        snprintf(word, sizeof word, "w%u", (unsigned)(next_random() % 4000));
        repeats += entry_for(word)->count++;
    }
    return repeats;
}

static uint32_t run_bytecode(const uint8_t *code, uint32_t rounds) {
    uint32_t stack[8] = {0}, *top = stack + 1, held;
    for (const uint8_t *pc = code;;) {
        switch (*pc++) {
        case PUSH: *++top = *pc++; break;
        case ADD: top--, top[0] += top[1]; break;
        case MULTIPLY: top--, top[0] *= top[1]; break;
        case EXCLUSIVE_OR: top--, top[0] ^= top[1]; break;
        case DUPLICATE: top++, top[0] = top[-1]; break;
        case SWAP: held = top[0], top[0] = top[-1], top[-1] = held; break;
        case LOOP: pc = --rounds ? code : pc; break;
        default: return *top;
        }
    }
}

int main(void) {
    static const uint8_t code[] = {DUPLICATE,    PUSH, 33,   MULTIPLY, SWAP, PUSH, 7,
                                   EXCLUSIVE_OR, ADD,  PUSH, 201,      ADD,  LOOP, HALT};
    uint32_t sum = median();
    sum += count_repeats();
    sum += run_bytecode(code, 60000);
    printf("%u", (unsigned)sum);
    return 0;
}
