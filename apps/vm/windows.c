// Finding the window for an address.
#include "apps/vm/windows.h"

#include "kernel/lib/bytes.h"

// The part of an extent on the address's side of its code. Empty inside the code.
static Window beside_code(const Extent *extent, uint32_t address) {
    uint32_t below = extent->code_low - extent->base, above = below + extent->code_size;
    if (address - extent->base < below)
        return (Window){extent->base, below, extent->bytes.bytes};
    if (address - extent->base < above)
        return (Window){0};
    return (Window){extent->base + above, extent->bytes.size - above, extent->bytes.bytes + above};
}

INLINE Window in_extent(const Extent *extent, uint32_t address, bool store) {
    if (!(extent->quick & (store ? REGION_WRITE : REGION_READ)))
        return (Window){0};
    if (store && extent->code_size)
        return beside_code(extent, address);
    return (Window){extent->base, extent->bytes.size, extent->bytes.bytes};
}

INLINE Window in_text(const Guest *guest, uint32_t address) {
    const Program *program = guest->program;
    Window text = {program->map->text, program->text.size & ~3u, program->text.bytes};
    return guest->memory.text_in_place && window_holds(text, address) ? text : (Window){0};
}

// The part of a window that the guest's protection allows.
static void clip(const Guest *guest, Window *window, uint32_t address, bool store) {
    Range same;
    if (!(protection_at(guest, address, &same) & (store ? REGION_WRITE : REGION_READ))) {
        *window = (Window){0};
        return;
    }
    uint32_t low = MAX_OF(window->low, same.low),
             last = MIN_OF(window->low + window->size - 1, same.last);
    *window = (Window){low, last - low + 1, window->bytes + (low - window->low)};
}

Window memory_window(const Guest *guest, uint32_t address, bool store) {
    const Extent *extent = memory_extent(guest, address);
    Window window = {0};
    if (extent)
        window = in_extent(extent, address, store);
    else if (!store)
        window = in_text(guest, address);
    if (window.size && protection_applies(guest))
        clip(guest, &window, address, store);
    return window;
}

static Found kind_of(const Guest *guest, uint32_t address) {
    return memory_is_near_sp(guest, address) ? FOUND_STACK : FOUND_DATA;
}

__attribute__((noinline)) static Found search_carefully(Guest *guest, uint32_t address,
                                                        bool store) {
    Window *found = &guest->memory.found;
    if ((*found = memory_window(guest, address, true)).size)
        return kind_of(guest, address);
    return !store && (*found = memory_window(guest, address, false)).size ? FOUND_READ_ONLY
                                                                          : FOUND_NOTHING;
}

Found windows_search(Guest *guest, uint32_t address, bool store) {
    const Extent *extent = memory_extent(guest, address);
    if (protection_applies(guest) || (extent && extent->code_size))
        return search_carefully(guest, address, store);
    if (extent && extent->quick & REGION_WRITE) {
        guest->memory.found = in_extent(extent, address, false);
        return kind_of(guest, address);
    }
    if (store)
        return FOUND_NOTHING;
    guest->memory.found = extent ? in_extent(extent, address, false) : in_text(guest, address);
    return guest->memory.found.size ? FOUND_READ_ONLY : FOUND_NOTHING;
}
