// Reads the words of `predictor`, `icache` and `dcache`.
#include "apps/ui/timing/settings.h"

#include "apps/ui/shell.h"
#include "kernel/lib/numbers.h"
#include "kernel/limits.h"
#include "kernel/protocol.h"

#include <ctype.h>
#include <string.h>

// Settings are NAME=VALUE or NAME VALUE, with spaces or commas between them.
static void separate(char *words) {
    for (; *words; words++)
        *words = *words == ',' || *words == '=' ? ' ' : (char)tolower((unsigned char)*words);
}

static const char *value_word(char **words) {
    const char *word = shell_word(words);
    return word ? word : "";
}

static bool read_number(char **words, const char *name, uint32_t most, uint32_t *number) {
    char *word = shell_word(words), *unit = word ? strchr(word, 'k') : NULL;
    bool kibibytes = unit && (!unit[1] || !strcmp(unit, "kb") || !strcmp(unit, "kib"));
    if (kibibytes)
        *unit = '\0';
    uint64_t value;
    if (!word || !number_from_word(word, &value) || value > most >> (kibibytes ? 10 : 0))
        return !shell_fail("%s needs a number up to %u", name, most);
    *number = (uint32_t)value << (kibibytes ? 10 : 0);
    return true;
}

static bool read_power(char **words, const char *name, uint32_t least, uint32_t most,
                       uint8_t *bits) {
    uint32_t number = 0;
    if (!read_number(words, name, most, &number))
        return false;
    if (number < least || (number & (number - 1)))
        return !shell_fail("%s must be a power of two, from %u to %u", name, least, most);
    *bits = (uint8_t)__builtin_ctz(number);
    return true;
}

static bool read_choice(char **words, const char *const *choices, uint8_t *choice) {
    int index = shell_choice(value_word(words), choices);
    *choice = (uint8_t)index;
    return index >= 0;
}

static bool read_predictor_word(const char *word, char **words, PredictorWish *wish) {
    uint32_t penalty = 0;
    uint8_t bits = 0;
    if (strcmp(word, "penalty") == 0) {
        wish->has_penalty = read_number(words, word, LIMIT_PREDICTOR_PENALTY, &penalty);
        wish->penalty = (uint8_t)penalty;
        return wish->has_penalty;
    }
    if (strcmp(word, "entries") == 0) {
        bool valid = read_power(words, word, 1, LIMIT_PREDICTOR_ENTRIES, &bits);
        wish->entries = 1u << bits;
        return valid;
    }
    if (strcmp(word, "default") == 0)
        return true;
    int kind = shell_choice(word, prediction_names);
    wish->kind = (uint8_t)kind;
    return wish->has_kind = kind >= 0;
}

int settings_read_predictor(char *words, PredictorWish *wish) {
    PredictorWish read = {0};
    separate(words);
    for (const char *word; (word = shell_word(&words));)
        if (!read_predictor_word(word, &words, &read))
            return STATUS_FAILED;
    *wish = read;
    return 0;
}

enum { KEY_ON, KEY_SIZE, KEY_LINE, KEY_WAYS, KEY_REPLACE, KEY_PENALTY, KEY_WRITE, KEY_ALLOCATE };
enum { UNSET = 0xff };

typedef struct CacheWish {
    uint8_t size_bits, line_bits, way_bits, replacement, through, allocate;
    uint32_t penalty;
} CacheWish;

#define READ_KEYS "on", "size", "line", "ways", "replace", "penalty"

static bool read_cache_word(const char *word, char **words, bool writable, CacheWish *wish) {
    static const char *const read_keys[] = {READ_KEYS, NULL};
    static const char *const keys[] = {READ_KEYS, "write", "allocate", NULL};
    static const char *const policies[] = {"back", "through", NULL};
    static const char *const switches[] = {"off", "on", NULL};
    switch (shell_choice(word, writable ? keys : read_keys)) {
    case KEY_ON: return true;
    case KEY_SIZE: return read_power(words, word, 4, LIMIT_CACHE_BYTES, &wish->size_bits);
    case KEY_LINE: return read_power(words, word, 4, LIMIT_CACHE_LINE_BYTES, &wish->line_bits);
    case KEY_WAYS: return read_power(words, word, 1, LIMIT_CACHE_WAYS, &wish->way_bits);
    case KEY_REPLACE: return read_choice(words, replacement_names, &wish->replacement);
    case KEY_PENALTY: return read_number(words, word, LIMIT_CACHE_PENALTY, &wish->penalty);
    case KEY_WRITE: return read_choice(words, policies, &wish->through);
    case KEY_ALLOCATE: return read_choice(words, switches, &wish->allocate);
    default: return false;
    }
}

int settings_read_cache(char *words, bool writable, CacheSettings *settings) {
    CacheWish wish = {.size_bits = 10, .line_bits = 4, .allocate = UNSET, .penalty = 10};
    separate(words);
    if (strcmp(words, "off") == 0) {
        *settings = (CacheSettings){0};
        return 0;
    }
    for (const char *word; (word = shell_word(&words));)
        if (!read_cache_word(word, &words, writable, &wish))
            return STATUS_FAILED;
    if (wish.size_bits < wish.line_bits + wish.way_bits)
        return shell_fail("size must be at least line times ways, which is %u",
                          1u << (wish.line_bits + wish.way_bits));
    bool allocate = wish.allocate == UNSET ? !wish.through : wish.allocate;
    *settings = (CacheSettings){wish.size_bits, wish.line_bits, wish.way_bits, wish.replacement,
                                wish.through,   allocate,       wish.penalty};
    return 0;
}
