// A USB serial device: its descriptors, the host's control requests (USB 2.0, chapter 9, and CDC
// PSTN 1.2), and the two bulk endpoints that carry the console's bytes.
#include "drivers/usb_cdc.h"

#include "drivers/rp2_usb.h"

#include <string.h>
#include <sys/param.h>

enum {
    CONTROL_OUT = 0,
    CONTROL_IN = USB_IN,
    NOTIFY = USB_IN | 1,
    DATA_OUT = 2,
    DATA_IN = USB_IN | 2
};
// The first two make the serial port. The third is Raspberry Pi's own, which picotool looks for.
enum { COMMAND_INTERFACE, DATA_INTERFACE, RESET_INTERFACE, INTERFACES };
enum { RESET_TO_BOOT_LOADER = 1, RESET_TO_FLASH = 2 };

enum { KIND_BITS = 0x60, STANDARD = 0x00, CLASS = 0x20 };
enum { RECIPIENT_BITS = 0x1f, TO_DEVICE = 0, TO_INTERFACE = 1, TO_ENDPOINT = 2 };
enum {
    GET_STATUS = 0,
    CLEAR_FEATURE = 1,
    SET_FEATURE = 3,
    SET_ADDRESS = 5,
    GET_DESCRIPTOR = 6,
    GET_CONFIGURATION = 8,
    SET_CONFIGURATION = 9,
    GET_INTERFACE = 10,
    SET_INTERFACE = 11,
    SET_LINE_CODING = 0x20,
    GET_LINE_CODING = 0x21,
    SET_CONTROL_LINES = 0x22,
};
enum { DEVICE = 1, CONFIGURATION, STRING, INTERFACE, ENDPOINT, ASSOCIATION = 11, FUNCTION = 0x24 };
enum { ENDPOINT_HALT = 0, DTR = 1, CONFIGURATION_BYTES = 84, SERIAL_DIGITS = 16 };

#define WORD(value) ((value)&0xff), ((value) >> 8)

// clang-format off
static const uint8_t device_descriptor[] = {
    18, DEVICE, WORD(0x0200), 0xef, 2, 1, USB_PACKET, // its functions are in association descriptors
    WORD(0x2e8a), WORD(0x0009), WORD(0x0100),         // Raspberry Pi's id for an RP2350 serial port
    1, 2, 3, 1,                                       // strings; one configuration
};

static const uint8_t configuration_descriptor[] = {
    9, CONFIGURATION, WORD(CONFIGURATION_BYTES), INTERFACES, 1, 0, 0x80, 125, // 250 mA from the bus
    8, ASSOCIATION, COMMAND_INTERFACE, 2, 2, 2, 0, 0,
    9, INTERFACE, COMMAND_INTERFACE, 0, 1, 2, 2, 0, 0, // abstract control model, no AT commands
    5, FUNCTION, 0, WORD(0x0120),                      // header
    5, FUNCTION, 1, 0, DATA_INTERFACE,                 // call management: none
    4, FUNCTION, 2, 2,                                 // has line coding and control lines
    5, FUNCTION, 6, COMMAND_INTERFACE, DATA_INTERFACE, // union
    7, ENDPOINT, NOTIFY, USB_INTERRUPT, WORD(16), 255,
    9, INTERFACE, DATA_INTERFACE, 0, 2, 10, 0, 0, 0,
    7, ENDPOINT, DATA_OUT, USB_BULK, WORD(USB_PACKET), 0,
    7, ENDPOINT, DATA_IN, USB_BULK, WORD(USB_PACKET), 0,
    9, INTERFACE, RESET_INTERFACE, 0, 0, 0xff, 0, 1, 0,
};
// clang-format on
_Static_assert(sizeof configuration_descriptor == CONFIGURATION_BYTES, "wTotalLength");

// A string descriptor is its length and type, then UTF-16.
static uint16_t serial_number[1 + SERIAL_DIGITS];
static const uint16_t *const strings[] = {
    u"\x0304\x0409", // the one language, US English
    u"\x030c"
    u"rvbox",
    u"\x031c"
    u"rvbox console",
    serial_number,
};

// Where the control transfer stands. No reply is a multiple of USB_PACKET long, so none needs an
// empty packet to end it.
static enum { IDLE, REPLYING, AWAITING_LINE_CODING, TAKING_ADDRESS } stage;
static const uint8_t *reply_bytes;
static size_t reply_left;
static uint8_t address, configuration;

// Kept only to be read back: the rate means nothing on USB.
static uint8_t line_coding[7] = {WORD(SERIAL_BAUD & 0xffff), WORD(SERIAL_BAUD >> 16), 0, 0, 8};
static bool terminal_is_open, suspended;
static size_t bytes_read; // of the packet in DATA_OUT

static void (*reboot_board)(bool to_boot_loader);

void usb_cdc_init(uint64_t id, void (*reboot)(bool to_boot_loader)) {
    reboot_board = reboot;
    serial_number[0] = STRING << 8 | sizeof serial_number;
    for (size_t digit = SERIAL_DIGITS; digit > 0; digit--, id >>= 4)
        serial_number[digit] = "0123456789ABCDEF"[id % 16];
}

static void continue_reply(void) {
    size_t size = MIN(reply_left, USB_PACKET);
    rp2_usb_send(CONTROL_IN, reply_bytes, size);
    reply_bytes += size;
    reply_left -= size;
    stage = reply_left ? REPLYING : IDLE;
}

// The host may go to the status stage without reading it all.
static bool reply(const UsbSetup *setup, const void *bytes, size_t size) {
    reply_bytes = bytes;
    reply_left = MIN(size, setup->length);
    continue_reply();
    if (setup->length)
        rp2_usb_expect(CONTROL_OUT);
    return true;
}

static bool acknowledge(void) {
    rp2_usb_send(CONTROL_IN, NULL, 0);
    return true;
}

static bool get_descriptor(const UsbSetup *setup) {
    unsigned type = setup->value >> 8, index = setup->value & 0xff;
    if (type == DEVICE)
        return reply(setup, device_descriptor, sizeof device_descriptor);
    if (type == CONFIGURATION && index == 0)
        return reply(setup, configuration_descriptor, sizeof configuration_descriptor);
    if (type == STRING && index < sizeof strings / sizeof *strings)
        return reply(setup, strings[index], strings[index][0] & 0xff);
    return false;
}

static void restart_endpoint(uint8_t endpoint) {
    if (!configuration) {
        rp2_usb_close(endpoint);
        return;
    }
    rp2_usb_open(endpoint, endpoint == NOTIFY ? USB_INTERRUPT : USB_BULK);
    if (endpoint == DATA_OUT) {
        bytes_read = 0;
        rp2_usb_expect(DATA_OUT);
    }
}

static void restart_interface(unsigned interface) {
    if (interface == COMMAND_INTERFACE) {
        restart_endpoint(NOTIFY);
    } else if (interface == DATA_INTERFACE) {
        restart_endpoint(DATA_OUT);
        restart_endpoint(DATA_IN);
    }
}

static void configure(uint8_t value) {
    configuration = value;
    terminal_is_open = false;
    restart_interface(COMMAND_INTERFACE);
    restart_interface(DATA_INTERFACE);
}

static bool device_request(const UsbSetup *setup) {
    switch (setup->request) {
    case GET_STATUS: return reply(setup, "\0", 2);
    case GET_DESCRIPTOR: return get_descriptor(setup);
    case GET_CONFIGURATION: return reply(setup, &configuration, 1);
    case SET_ADDRESS:
        address = setup->value & 0x7f;
        stage = TAKING_ADDRESS;
        return acknowledge();
    case SET_CONFIGURATION:
        if (setup->value > 1)
            return false;
        configure(setup->value);
        return acknowledge();
    default: return false;
    }
}

static bool interface_request(const UsbSetup *setup) {
    if (!configuration || setup->index >= INTERFACES)
        return false;
    if (setup->request == GET_STATUS || setup->request == GET_INTERFACE)
        return reply(setup, "\0", setup->request == GET_STATUS ? 2 : 1);
    if (setup->request != SET_INTERFACE || setup->value != 0)
        return false;
    restart_interface(setup->index);
    return acknowledge();
}

static bool endpoint_request(const UsbSetup *setup) {
    unsigned endpoint = setup->index;
    bool is_open = configuration && (endpoint == NOTIFY || (endpoint & ~USB_IN) == DATA_OUT);
    if (setup->request == GET_STATUS && (is_open || !(endpoint & ~USB_IN)))
        return reply(setup, rp2_usb_is_stalled(endpoint) ? "\1" : "\0", 2);
    if (!is_open || setup->value != ENDPOINT_HALT)
        return false;
    if (setup->request == SET_FEATURE)
        rp2_usb_stall(endpoint);
    else if (setup->request == CLEAR_FEATURE)
        restart_endpoint(endpoint);
    else
        return false;
    return acknowledge();
}

static bool class_request(const UsbSetup *setup) {
    switch (setup->request) {
    case GET_LINE_CODING: return reply(setup, line_coding, sizeof line_coding);
    case SET_CONTROL_LINES: terminal_is_open = setup->value & DTR; return acknowledge();
    case SET_LINE_CODING:
        if (setup->length != sizeof line_coding)
            return false;
        stage = AWAITING_LINE_CODING;
        rp2_usb_expect(CONTROL_OUT);
        return true;
    default: return false;
    }
}

static bool reset_request(const UsbSetup *setup) {
    if (setup->request != RESET_TO_BOOT_LOADER && setup->request != RESET_TO_FLASH)
        return false;
    reboot_board(setup->request == RESET_TO_BOOT_LOADER);
    return acknowledge();
}

// False for a request that the device does not know.
static bool answer(const UsbSetup *setup) {
    if ((setup->type & KIND_BITS) == CLASS)
        return setup->index == RESET_INTERFACE ? reset_request(setup) : class_request(setup);
    switch (setup->type & (KIND_BITS | RECIPIENT_BITS)) {
    case STANDARD | TO_DEVICE: return device_request(setup);
    case STANDARD | TO_INTERFACE: return interface_request(setup);
    case STANDARD | TO_ENDPOINT: return endpoint_request(setup);
    default: return false;
    }
}

static void take_line_coding(void) {
    size_t size;
    const uint8_t *packet = rp2_usb_received(CONTROL_OUT, &size);
    if (!packet)
        return;
    memcpy(line_coding, packet, MIN(size, sizeof line_coding));
    stage = IDLE;
    acknowledge();
}

static void continue_transfer(void) {
    if (rp2_usb_is_busy(CONTROL_IN))
        return;
    if (stage == REPLYING) {
        continue_reply();
    } else if (stage == AWAITING_LINE_CODING) {
        take_line_coding();
    } else if (stage == TAKING_ADDRESS) { // only now: the status stage used the old address
        rp2_usb_set_address(address);
        stage = IDLE;
    }
}

void usb_cdc_serve(void) {
    uint32_t events = rp2_usb_events();
    if (!events)
        return;
    suspended =
        (events & (USB_EVENT_SUSPEND | USB_EVENT_RESUME | USB_EVENT_RESET)) == USB_EVENT_SUSPEND;
    if (events & USB_EVENT_RESET) {
        stage = IDLE;
        rp2_usb_set_address(0);
        configure(0);
    }
    if (!(events & USB_EVENT_SETUP)) {
        continue_transfer();
        return;
    }
    UsbSetup setup = rp2_usb_take_setup();
    stage = IDLE;
    if (!answer(&setup)) {
        rp2_usb_stall(CONTROL_IN);
        rp2_usb_stall(CONTROL_OUT);
    }
}

size_t usb_cdc_read(const SerialPort *port, uint8_t *bytes, size_t room, bool *lost) {
    (void)port;
    (void)lost;
    size_t size;
    const uint8_t *packet = rp2_usb_received(DATA_OUT, &size);
    if (!packet)
        return 0;
    terminal_is_open = true; // not every terminal raises DTR
    size_t count = MIN(room, size - bytes_read);
    memcpy(bytes, packet + bytes_read, count);
    bytes_read += count;
    if (bytes_read == size) {
        bytes_read = 0;
        rp2_usb_expect(DATA_OUT);
    }
    return count;
}

// A full packet would leave the host waiting for the rest of the transfer. A pulled cable looks
// like a suspended bus.
size_t usb_cdc_write(const SerialPort *port, const uint8_t *bytes, size_t size) {
    (void)port;
    if (!terminal_is_open || suspended || !size || rp2_usb_is_stalled(DATA_IN))
        return size;
    if (rp2_usb_is_busy(DATA_IN))
        return 0;
    size = MIN(size, USB_PACKET - 1);
    rp2_usb_send(DATA_IN, bytes, size);
    return size;
}

// An unread packet interrupts once and holds back the next, and requests must still be answered.
void usb_cdc_listen(const SerialPort *port, bool on) {
    (void)port;
    (void)on;
}
