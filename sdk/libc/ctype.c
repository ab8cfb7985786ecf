// The table that the macros of picolibc's and newlib's <ctype.h> read. It is here because its name
// and start differ between their releases, and a program may have been compiled with any of them.
enum { UPPER = 1, LOWER = 2, DIGIT = 4, SPACE = 8, PUNCTUATION = 16, CONTROL = 32, HEX = 64 };
enum { BLANK = 128, ZERO = 128 }; // ZERO is the index of character 0

const unsigned char _ctype_b[ZERO + 256] = {
    [ZERO... ZERO + '\t' - 1] = CONTROL,       [ZERO + '\t' ... ZERO + '\r'] = CONTROL | SPACE,
    [ZERO + '\r' + 1 ... ZERO + 31] = CONTROL, [ZERO + ' '] = SPACE | BLANK,
    [ZERO + '!' ... ZERO + '/'] = PUNCTUATION, [ZERO + '0' ... ZERO + '9'] = DIGIT,
    [ZERO + ':' ... ZERO + '@'] = PUNCTUATION, [ZERO + 'A' ... ZERO + 'F'] = UPPER | HEX,
    [ZERO + 'G' ... ZERO + 'Z'] = UPPER,       [ZERO + '[' ... ZERO + '`'] = PUNCTUATION,
    [ZERO + 'a' ... ZERO + 'f'] = LOWER | HEX, [ZERO + 'g' ... ZERO + 'z'] = LOWER,
    [ZERO + '{' ... ZERO + '~'] = PUNCTUATION, [ZERO + 127] = CONTROL,
};

// The same table, from the entry for EOF.
__asm__(".globl _ctype_\n.set _ctype_, _ctype_b + 127");
