// Registers and memory, as RARS prints them after a run.
#include "apps/isa/isa.h"
#include "kernel/lib/bytes.h"
#include "tools/guest.h"
#include "tools/rars/request.h"

#include <string.h>

enum { VIEW_BLOCK = 1 << 14, WORDS_A_LINE = 4 };

static void print_byte(Text *out, uint8_t byte) {
    static const char controls[] = "\b\t\n\v\f\r", names[] = "btnvfr0";
    const char *control = strchr(controls, byte);
    if (control)
        text_print(out, " \\%c", names[control - controls]);
    else
        text_print(out, "%3c", byte >= ' ' && byte <= '~' ? byte : '.');
}

void print_word(Text *out, uint32_t word, Notation notation) {
    if (notation == NOTATION_DECIMAL)
        text_print(out, "%d", (int32_t)word);
    else if (notation == NOTATION_HEX)
        text_print(out, "0x%08x", word);
    for (int shift = 24; notation == NOTATION_ASCII && shift >= 0; shift -= 8)
        print_byte(out, word >> shift);
}

bool view_word(MemoryView *view, uint32_t address, uint32_t *word) {
    if ((uint64_t)(address - view->cache_address) + 4 > view->cache.size) {
        view->cache_address = address;
        guest_get_memory(view->link, address, MIN_OF(view->last - address + 4ull, VIEW_BLOCK),
                         &view->cache);
    }
    const Configuration *layout = view->layout;
    const uint8_t *bytes = (const uint8_t *)view->cache.bytes + (address - view->cache_address);
    *word = view->cache.size >= 4 ? get_le32(bytes) : 0;
    return view->cache.size >= 4 || address - layout->devices <= (uint8_t)~layout->devices ||
           (address >= layout->text.first && address < layout->text.last);
}

// RARS's `b` leaves integer registers out altogether, and CSRs as they are.
static void print_register(Text *out, Link *link, const Request *request, const char *name) {
    int number = isa_find_register(name, strlen(name));
    Text as_float = {0};
    uint64_t value;
    if ((request->brief && number >= 0 && number < REG_F0) ||
        !guest_value(link, name, &value, &as_float))
        return;
    if (!request->brief || number < 0)
        text_print(out, "%s\t", name);
    if (as_float.size && request->notation == NOTATION_DECIMAL)
        text_print(out, "%s", as_float.bytes);
    else
        print_word(out, (uint32_t)value, request->notation);
    text_print(out, "\n");
    text_free(&as_float);
}

static void flush(Text *text, const Link *link, const Request *request) {
    if (!link->error)
        fputs(text_string(text), request->out);
    text_clear(text);
}

static void print_range(Text *out, Link *link, const Request *request, Range range) {
    MemoryView view = {.link = link, .layout = request->layout, .last = range.last};
    uint32_t words = (range.last - range.first) / 4 + 1;
    for (uint32_t i = 0; i < words && !link->error; i++) {
        uint32_t address = range.first + 4 * i, word;
        if (i % WORDS_A_LINE == 0 && !request->brief)
            text_print(out, "Mem[0x%08x]\t", address);
        if (view_word(&view, address, &word))
            print_word(out, word, request->notation);
        else
            text_print(out, "Invalid address: %d", (int32_t)address);
        text_print(out, (i + 1) % WORDS_A_LINE == 0 || i + 1 == words ? "\t\n" : "\t");
        flush(out, link, request);
    }
    text_free(&view.cache);
}

void print_state(Link *link, const Request *request, double instructions) {
    Text out = {0};
    if (request->count)
        text_print(&out, "\n%.0f\n", instructions);
    for (size_t i = 0; i < request->registers.count; i++)
        print_register(&out, link, request, request->registers.items[i]);
    flush(&out, link, request);
    for (size_t i = 0; i < request->range_count; i++)
        print_range(&out, link, request, request->ranges[i]);
    fflush(request->out);
    text_free(&out);
}
