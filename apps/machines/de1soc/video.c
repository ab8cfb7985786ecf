// The DE1-SoC's pixel buffer controller. A store to BUFFER swaps it with BACKBUFFER when the screen
// has next been drawn, 60 times a second.
#include "apps/machines/de1soc/de1soc.h"

// Addresses have 8 bits of y and 9 of x, a pixel has 2 bytes, and the controller is on.
enum { FIRST_STATUS = 0x08090014, SWAP_WAITS = 1, FRAME_US = 1000000 / 60 };

#define VIDEO_REGISTERS(ONE, MANY)                                                                 \
    ONE(STATUS, 0xc, 0, FIRST_STATUS, PLAIN)                                                       \
    ONE(BUFFER, 0x0, 0, PIXEL_BUFFER, PLAIN)                                                       \
    ONE(BACKBUFFER, 0x4, ALL_BITS, PIXEL_BUFFER, PLAIN)                                            \
    ONE(RESOLUTION, 0x8, 0, SCREEN_HEIGHT << 16 | SCREEN_WIDTH, PLAIN)
REGISTERS(video, VIDEO_REGISTERS);

typedef struct Video {
    uint32_t words[video_WORDS];
    uint64_t swap_at_us;
} Video;

static void update(Guest *guest, const Unit *unit, Outlook *outlook) {
    Video *video = unit->state;
    uint32_t *words = video->words;
    if (!(words[STATUS] & SWAP_WAITS))
        return;
    if (clock_peek(guest) < video->swap_at_us) {
        expect_after(guest, outlook, video->swap_at_us - clock_peek(guest));
        return;
    }
    bench_of(guest)->frame = words[BACKBUFFER];
    words[BACKBUFFER] = words[BUFFER];
    words[BUFFER] = bench_of(guest)->frame;
    words[STATUS] &= ~SWAP_WAITS;
}

static void after_store(Guest *guest, const Touch *touch) {
    Video *video = touch->access->state;
    if (touch->id != BUFFER)
        return;
    video->words[STATUS] |= SWAP_WAITS;
    video->swap_at_us = (clock_peek(guest) / FRAME_US + 1) * FRAME_US;
    guest->resync = true;
}

const Block de1soc_video = {BLOCK(video, Video), .model.uses = USES_TIMER, .model.update = update,
                            .after_store = after_store};

// Programs ask this how many bits a pixel has. It turns 16 bits (0x14) into the screen's 30 (0x19).
#define RESAMPLER_REGISTERS(ONE, MANY) ONE(MODES, 0, 0, 0x00190014, PLAIN)
REGISTERS(resampler, RESAMPLER_REGISTERS);

const Block de1soc_resampler = {BLOCK(resampler, uint32_t[resampler_WORDS])};

// One note does for the whole buffer, since each letter has an address of its own.
static void store_text(Guest *guest, Access *access) {
    device_note_block(guest, access, "is not modelled: it reads as 0, and its text is not shown");
}

static uint32_t load_text(Guest *guest, Access *access) {
    store_text(guest, access);
    return 0;
}

const DeviceModel de1soc_characters = {.load = load_text, .store = store_text};
