// The RP2350's USB controller as a full-speed device, one packet at a time. An endpoint is named by
// its USB address: its number, plus USB_IN for the direction towards the host.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { USB_IN = 0x80, USB_PACKET = 64 };
typedef enum { USB_BULK = 2, USB_INTERRUPT = 3 } UsbTransferType;

enum {
    USB_EVENT_PACKET = 1 << 4,
    USB_EVENT_RESET = 1 << 12,
    USB_EVENT_SUSPEND = 1 << 14,
    USB_EVENT_RESUME = 1 << 15,
    USB_EVENT_SETUP = 1 << 16,
};

typedef struct UsbSetup {
    uint8_t type, request;
    uint16_t value, index, length;
} UsbSetup;

// Attaches to the bus. The controller has its 48 MHz clock and is fresh from reset.
void rp2_usb_init(void);

// What has happened since the last call. Quiets the interrupt.
uint32_t rp2_usb_events(void);

// The request behind USB_EVENT_SETUP. Abandons the one before it.
UsbSetup rp2_usb_take_setup(void);
void rp2_usb_set_address(uint8_t address);

// Opening drops a waiting packet and a stall, and starts again from DATA0.
void rp2_usb_open(uint8_t endpoint, UsbTransferType type);
void rp2_usb_close(uint8_t endpoint);
void rp2_usb_stall(uint8_t endpoint);
bool rp2_usb_is_stalled(uint8_t endpoint);

// Whether the host has yet to take, or to send, the packet.
bool rp2_usb_is_busy(uint8_t endpoint);
void rp2_usb_send(uint8_t endpoint, const void *bytes, size_t size);
void rp2_usb_expect(uint8_t endpoint);

// The packet that rp2_usb_expect asked for, or NULL. It stays until the next is asked for.
const uint8_t *rp2_usb_received(uint8_t endpoint, size_t *size);
