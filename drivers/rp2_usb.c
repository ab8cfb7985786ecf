// The RP2350's USB controller. Packets lie in its dual-port RAM (DPRAM), and each endpoint has a
// control word there, whose AVAILABLE bit hands the buffer to the controller.
#include "drivers/rp2_usb.h"

#include "drivers/mmio.h"

#include <string.h>

#define DPRAM 0x50100000
#define REGISTERS 0x50110000

enum {
    ADDRESS = REGISTERS + 0x00,
    MAIN_CONTROL = REGISTERS + 0x40,
    SIE_CONTROL = REGISTERS + 0x4c,
    SIE_STATUS = REGISTERS + 0x50,
    BUFFERS_DONE = REGISTERS + 0x58,
    STALL_ARM = REGISTERS + 0x68,
    MUXING = REGISTERS + 0x74,
    POWER = REGISTERS + 0x78,
    INTERRUPT_ENABLE = REGISTERS + 0x90,
    INTERRUPT_STATUS = REGISTERS + 0x98,
};

// The controller's RAM starts with the SETUP packet, which takes the place of endpoint 0's control
// words. Endpoint 0 has one buffer for both directions.
enum { BUFFER_CONTROLS = DPRAM + 0x80, BUFFER_0 = DPRAM + 0x100, OTHER_BUFFERS = DPRAM + 0x180 };

enum { CONTROLLER_ON = 1, TO_ONBOARD_PHY = 0x9, ASSUME_VBUS = 0xc, STALL_BOTH_WAYS = 3 };
enum { SIE_PULL_UP = 1 << 16, SIE_INTERRUPT_PER_PACKET_0 = 1 << 29 };
enum { SIE_SUSPENDED = 1 << 4, SIE_RESUME = 1 << 11, SIE_SETUP = 1 << 17, SIE_RESET = 1 << 19 };
enum { LENGTH = 0x3ff, AVAILABLE = 0x400, STALL = 0x800, DATA1 = 0x2000, FULL = 0x8000 };

#define ENDPOINT_ON_WITH_INTERRUPT 0xa0000000u
#define ENDPOINT_TYPE_SHIFT 26

static uint32_t next_is_data1; // a bit for each slot

// The controller keeps everything in the order 0 in, 0 out, 1 in, 1 out and so on.
static unsigned slot(uint8_t endpoint) {
    return 2 * (endpoint & 0xf) + !(endpoint & USB_IN);
}

static uintptr_t buffer_control(uint8_t endpoint) {
    return BUFFER_CONTROLS + 4 * slot(endpoint);
}

static uintptr_t buffer(uint8_t endpoint) {
    return slot(endpoint) < 2 ? BUFFER_0 : OTHER_BUFFERS + USB_PACKET * (slot(endpoint) - 2);
}

void rp2_usb_init(void) {
    for (uintptr_t address = DPRAM; address < BUFFER_0; address += 4)
        REG32(address) = 0;
    REG32(MUXING) = TO_ONBOARD_PHY;
    REG32(POWER) = ASSUME_VBUS;
    REG32(MAIN_CONTROL) = CONTROLLER_ON; // and the PHY's isolation off
    REG32(SIE_CONTROL) = SIE_INTERRUPT_PER_PACKET_0;
    REG32(INTERRUPT_ENABLE) =
        USB_EVENT_PACKET | USB_EVENT_RESET | USB_EVENT_SUSPEND | USB_EVENT_RESUME | USB_EVENT_SETUP;
    REG32(SIE_CONTROL) = SIE_INTERRUPT_PER_PACKET_0 | SIE_PULL_UP;
}

uint32_t rp2_usb_events(void) {
    uint32_t events = REG32(INTERRUPT_STATUS);
    if (!events)
        return 0;
    REG32(BUFFERS_DONE) = REG32(BUFFERS_DONE);
    REG32(SIE_STATUS) = (events & USB_EVENT_RESET ? SIE_RESET : 0) |
                        (events & USB_EVENT_SUSPEND ? SIE_SUSPENDED : 0) |
                        (events & USB_EVENT_RESUME ? SIE_RESUME : 0) |
                        (events & USB_EVENT_SETUP ? SIE_SETUP : 0);
    return events;
}

UsbSetup rp2_usb_take_setup(void) {
    REG32(buffer_control(USB_IN)) = 0;
    REG32(buffer_control(0)) = 0;
    next_is_data1 |= 1u << slot(USB_IN) | 1u << slot(0);
    uint32_t low = REG32(DPRAM), high = REG32(DPRAM + 4);
    return (UsbSetup){low, low >> 8, low >> 16, high, high >> 16};
}

void rp2_usb_set_address(uint8_t address) {
    REG32(ADDRESS) = address;
}

void rp2_usb_close(uint8_t endpoint) {
    REG32(DPRAM + 4 * slot(endpoint)) = 0;
    REG32(buffer_control(endpoint)) = 0;
    next_is_data1 &= ~(1u << slot(endpoint));
}

void rp2_usb_open(uint8_t endpoint, UsbTransferType type) {
    rp2_usb_close(endpoint);
    REG32(DPRAM + 4 * slot(endpoint)) =
        ENDPOINT_ON_WITH_INTERRUPT | type << ENDPOINT_TYPE_SHIFT | (buffer(endpoint) - DPRAM);
}

// Endpoint 0 stalls only while armed, which the next SETUP undoes.
void rp2_usb_stall(uint8_t endpoint) {
    if (slot(endpoint) < 2)
        REG32(STALL_ARM) = STALL_BOTH_WAYS;
    REG32(buffer_control(endpoint)) = STALL;
}

bool rp2_usb_is_stalled(uint8_t endpoint) {
    return REG32(buffer_control(endpoint)) & STALL;
}

bool rp2_usb_is_busy(uint8_t endpoint) {
    return REG32(buffer_control(endpoint)) & AVAILABLE;
}

// The controller has a slower clock, and must see the rest of the word settled before AVAILABLE.
static void hand_over(uint8_t endpoint, uint32_t control) {
    uint32_t bit = 1u << slot(endpoint);
    control |= next_is_data1 & bit ? DATA1 : 0;
    next_is_data1 ^= bit;
    mmio_fence();
    REG32(buffer_control(endpoint)) = control;
    __asm__ volatile(".rept 12\n nop\n .endr");
    REG32(buffer_control(endpoint)) = control | AVAILABLE;
}

void rp2_usb_send(uint8_t endpoint, const void *bytes, size_t size) {
    if (size)
        memcpy((void *)buffer(endpoint), bytes, size);
    hand_over(endpoint, FULL | size);
}

void rp2_usb_expect(uint8_t endpoint) {
    hand_over(endpoint, USB_PACKET);
}

const uint8_t *rp2_usb_received(uint8_t endpoint, size_t *size) {
    uint32_t control = REG32(buffer_control(endpoint));
    mmio_fence();
    *size = control & LENGTH;
    return (control & (AVAILABLE | FULL)) == FULL ? (const uint8_t *)buffer(endpoint) : NULL;
}
