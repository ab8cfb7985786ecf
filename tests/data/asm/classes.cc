// Plain C++: templates, virtual calls, static objects and thread-local variables.
extern "C" int printf(const char *, ...);

template <typename T> struct Counter {
    static inline T total = 0;
    explicit Counter(T step) { total += step; }
};

struct Animal {
    virtual ~Animal() { printf("bye\n"); }
    virtual int legs() const = 0;
};

struct Bird : Animal {
    int legs() const override { return 2; }
};

struct Announcer {
    int number;
    Announcer(int n) : number(n) { printf("made %d\n", n); }
    ~Announcer() { printf("gone %d\n", number); }
};

Announcer late(2);
__attribute__((init_priority(200))) Announcer early(1);
thread_local int calls = 3;
thread_local unsigned bits[4];
extern int absent() __attribute__((weak));

__attribute__((noinline)) static int next_number() {
    static Announcer once(7);
    return once.number + calls++;
}

__attribute__((noinline)) static unsigned mix(unsigned a, unsigned b, const unsigned *table) {
    switch (a % 7) {
    case 0: return __builtin_popcount(b) + table[a & 3];
    case 1: return __builtin_clz(b | 1) + (a & ~b);
    case 2: return (b << 5 | b >> 27) ^ __builtin_bswap32(a);
    case 3: return (a < b ? a : b) + (signed char)b + (unsigned short)b;
    case 4: return (b | 1u << (a & 31)) + (b >> (a & 31) & 1);
    case 5: return a * 8 + b;
    default: return b / (a + 1);
    }
}

int main() {
    Counter<int> one(1), two(2);
    Animal *bird = new Bird;
    for (unsigned i = 0; i < 50; i++)
        bits[i & 3] += mix(i, i * 0x9e3779b9 + next_number(), bits);
    auto sum = [&](int more) { return bird->legs() + Counter<int>::total + more; };
    printf("%d %x %x %d\n", sum(calls), bits[0] ^ bits[1], bits[2] ^ bits[3], absent ? 1 : 0);
    delete bird;
}
