// A virtio console. The driver offers buffers to the device through a ring in RAM, and the device
// returns them through a second, `used` ring. One notification moves kilobytes, where QEMU's UART
// needs an access for each byte.
#include "drivers/virtio_console.h"

#include "drivers/mmio.h"

#include <string.h>
#include <sys/param.h>

enum {
    VERSION_NUMBER = 0x04,
    DEVICE_ID = 0x08,
    DRIVER_FEATURES = 0x20,
    DRIVER_FEATURES_SELECT = 0x24,
    QUEUE_SELECT = 0x30,
    QUEUE_LENGTH = 0x38,
    QUEUE_READY = 0x44,
    QUEUE_NOTIFY = 0x50,
    INTERRUPT_STATUS = 0x60,
    INTERRUPT_ACKNOWLEDGE = 0x64,
    STATUS = 0x70,
    QUEUE_DESCRIPTORS = 0x80,
    QUEUE_OFFERED = 0x90,
    QUEUE_USED = 0xa0,
};

enum { MODERN = 2, CONSOLE = 3, PORT = 1 };
enum { FOUND = 1, HAS_DRIVER = 2, DRIVER_OK = 4, FEATURES_OK = 8 };
enum { LOW_FEATURE_MULTIPORT = 2, HIGH_FEATURE_VERSION_1 = 1 };
enum { CONTROL_QUEUE = 3, RECEIVE_QUEUE = 2 + 2 * PORT, TRANSMIT_QUEUE = 3 + 2 * PORT };
enum { DEVICE_READY = 0, PORT_READY = 3, PORT_OPEN = 6 };
enum { DEVICE_WRITES = 2, NO_INTERRUPT = 1 };

#define SLOTS 16
#define RECEIVE_BYTES 4096 // what QEMU reads at once
#define TRANSMIT_BYTES 32768

// Slot n always uses descriptor n, since a console finishes its buffers in order.
typedef struct Queue {
    _Alignas(16) struct {
        uint64_t address;
        uint32_t size;
        uint16_t flags, next;
    } descriptors[SLOTS];
    struct {
        uint16_t flags, count, slots[SLOTS], unused;
    } offered;
    struct {
        uint16_t flags, count;
        struct {
            uint32_t descriptor, size;
        } slots[SLOTS];
        uint16_t unused;
    } used;
} Queue;

typedef struct ControlMessage {
    uint32_t port;
    uint16_t event, value;
} ControlMessage;

static volatile Queue control, receive, transmit;
static uint8_t received[SLOTS][RECEIVE_BYTES], transmitted[TRANSMIT_BYTES];
static uint16_t buffers_read;
static uint32_t bytes_read; // of the next buffer

static void attach(uintptr_t base, unsigned number, volatile Queue *queue) {
    queue->offered.flags = NO_INTERRUPT;
    REG32(base + QUEUE_SELECT) = number;
    REG32(base + QUEUE_LENGTH) = SLOTS;
    REG32(base + QUEUE_DESCRIPTORS) = (uintptr_t)queue->descriptors;
    REG32(base + QUEUE_OFFERED) = (uintptr_t)&queue->offered;
    REG32(base + QUEUE_USED) = (uintptr_t)&queue->used;
    REG32(base + QUEUE_READY) = 1;
}

static void offer(volatile Queue *queue, const void *bytes, size_t size, uint16_t flags) {
    unsigned slot = queue->offered.count % SLOTS;
    queue->descriptors[slot].address = (uintptr_t)bytes;
    queue->descriptors[slot].size = size;
    queue->descriptors[slot].flags = flags;
    queue->offered.slots[slot] = slot;
    mmio_fence();
    queue->offered.count++;
    mmio_fence();
}

static bool negotiate(uintptr_t base) {
    REG32(base + STATUS) = 0;
    REG32(base + STATUS) = FOUND | HAS_DRIVER;
    REG32(base + DRIVER_FEATURES_SELECT) = 0;
    REG32(base + DRIVER_FEATURES) = LOW_FEATURE_MULTIPORT;
    REG32(base + DRIVER_FEATURES_SELECT) = 1;
    REG32(base + DRIVER_FEATURES) = HIGH_FEATURE_VERSION_1;
    REG32(base + STATUS) |= FEATURES_OK;
    return REG32(base + STATUS) & FEATURES_OK;
}

bool virtio_console_init(const SerialPort *port) {
    static const ControlMessage opening[] = {
        {0, DEVICE_READY, 1}, {PORT, PORT_READY, 1}, {PORT, PORT_OPEN, 1}};
    uintptr_t base = port->base;
    if (REG32(base + DEVICE_ID) != CONSOLE || REG32(base + VERSION_NUMBER) != MODERN ||
        !negotiate(base))
        return false;
    attach(base, CONTROL_QUEUE, &control);
    attach(base, RECEIVE_QUEUE, &receive);
    attach(base, TRANSMIT_QUEUE, &transmit);
    for (unsigned slot = 0; slot < SLOTS; slot++)
        offer(&receive, received[slot], RECEIVE_BYTES, DEVICE_WRITES);
    for (unsigned i = 0; i < sizeof opening / sizeof *opening; i++)
        offer(&control, &opening[i], sizeof *opening, 0);
    virtio_console_listen(port, true);
    REG32(base + STATUS) |= DRIVER_OK;
    REG32(base + QUEUE_NOTIFY) = CONTROL_QUEUE;
    REG32(base + QUEUE_NOTIFY) = RECEIVE_QUEUE;
    return true;
}

void virtio_console_acknowledge(const SerialPort *port) {
    REG32(port->base + INTERRUPT_ACKNOWLEDGE) = REG32(port->base + INTERRUPT_STATUS);
}

size_t virtio_console_read(const SerialPort *port, uint8_t *bytes, size_t room, bool *lost) {
    (void)lost;
    size_t count = 0;
    uint16_t first = buffers_read;
    while (count < room && buffers_read != receive.used.count) {
        mmio_fence();
        unsigned slot = buffers_read % SLOTS;
        size_t left = receive.used.slots[slot].size - bytes_read, size = MIN(left, room - count);
        memcpy(bytes + count, received[slot] + bytes_read, size);
        count += size;
        bytes_read += size;
        if (size == left) {
            bytes_read = 0;
            buffers_read++;
            offer(&receive, received[slot], RECEIVE_BYTES, DEVICE_WRITES);
        }
    }
    if (buffers_read != first)
        REG32(port->base + QUEUE_NOTIFY) = RECEIVE_QUEUE;
    return count;
}

size_t virtio_console_write(const SerialPort *port, const uint8_t *bytes, size_t size) {
    if (!size || transmit.used.count != transmit.offered.count)
        return 0;
    size = MIN(size, sizeof transmitted);
    memcpy(transmitted, bytes, size);
    offer(&transmit, transmitted, size, 0);
    REG32(port->base + QUEUE_NOTIFY) = TRANSMIT_QUEUE;
    return size;
}

void virtio_console_listen(const SerialPort *port, bool on) {
    (void)port;
    receive.offered.flags = on ? 0 : NO_INTERRUPT;
    mmio_fence();
}
