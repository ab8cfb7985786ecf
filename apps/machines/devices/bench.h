// The bench: all that a person sees and touches of a machine, such as its pins, LEDs, switches and
// console. Device models read and drive it; the panel draws it and works its inputs.
#pragma once

#include "apps/machines/devices/devices.h"
#include "kernel/limits.h"

enum { PIN_COUNT = 32, ANALOG_PINS = 4, SUPPLY_MILLIVOLTS = 3300, MAX_DIGITS = 8 };

// What a machine's bench has.
typedef struct Parts {
    uint8_t leds, digits, switches, buttons; // how many of each
    uint8_t first_button;                    // the number that users know button 0 by
    const char *const *button_names;         // or NULL, if they only have numbers
    const char *button_keys; // the keys that press them, or NULL if their numbers do
    // Its pins are a chip's own GPIO numbers. Otherwise pin 0 and up are wired to the LEDs and
    // other safe pins of whatever board the firmware runs on.
    bool chip_pins;
    uint8_t first_analog_pin; // ANALOG_PINS from here on remember a voltage, and not only a level
} Parts;

// Bits of Bench.used. The panel shows a part once the program has used it.
enum {
    USES_MTIME = 1 << 0,
    USES_KEYBOARD = 1 << 1, // it reads the console through a device
    USES_TIMER = 1 << 2,    // its results depend on the time
    USES_DIGITS = 1 << 3,
    USES_KEYPAD = 1 << 4,
    USES_PINS = 1 << 5,
    USES_LEDS = 1 << 6,
    USES_BUTTONS = 1 << 7,
    USES_LCD = 1 << 8,
    USES_PIN_INPUTS = 1 << 9,
    USES_SWITCHES = 1 << 10,
    USES_ADC = 1 << 11,
    USES_REAL_PERIPHERALS = 1 << 12, // an access went to the real chip, and cannot be undone
};

// Standard input and output, as a UART or a keyboard and display have them.
typedef struct Tty {
    uint64_t key_due;  // the step from which the next key may be typed
    uint64_t sent_due; // the step at which the last character has gone
    uint8_t key, idle_looks;
    bool key_ready, listening, found_empty, input_ended;
    bool idle; // the last look found that nothing had been typed
} Tty;

// Bit n of each is pin n.
typedef struct Pins {
    uint32_t outputs, driven;       // which pins the guest drives, and to what level
    uint32_t pull_ups, pull_downs;  // the level of an input that nothing else drives
    uint32_t forced, forced_levels; // inputs that a person or a script holds
    uint32_t board_levels;          // inputs from the board's real pins
    uint32_t levels;                // the result of all the above
    uint32_t rose, fell;            // edges of `levels`; the GPIO model clears them
    uint32_t watched;               // an edge of these can interrupt: the GPIO model keeps it so
    uint16_t millivolts[ANALOG_PINS];
} Pins;

enum { KEYPAD_NONE = 16 };

typedef struct Bench {
    uint64_t touched;      // bit n: the program has accessed row n of the table
    uint64_t lines;        // bit n: interrupt line n is high
    uint64_t mtime_offset; // mtime less the guest's clock
    Tty tty;
    Pins pins;
    uint32_t leds, switches, buttons; // bit n: number n is lit, on, or down
    uint32_t pressed, released;       // edges of `buttons`; a model clears them
    uint32_t frame;                   // if not 0, the display shows this address and not its base
    uint32_t script_position;
    uint8_t
        digits[MAX_DIGITS]; // the rightmost first; bits 0 to 7 are segments a to g and the point
    uint16_t used;
    uint8_t keypad; // the key that is down
    bool eager;     // update the devices after every access, even with interrupts off
    bool
        all_memory; // a buffer or a bitmap lies over the rows that are `in_segment`, and hides them
} Bench;

typedef enum {
    // Inputs
    SIGNAL_PIN,     // pin `index` goes to `value`: 0, 1 or PIN_FREE
    SIGNAL_BUTTON,  // button `index`, from 0, goes down (1) or up (0)
    SIGNAL_KEYPAD,  // key `value` goes down, or KEYPAD_NONE
    SIGNAL_SWITCH,  // as a button
    SIGNAL_VOLTAGE, // pin `index` goes to `value` millivolts
    // Outputs
    SIGNAL_DRIVEN, // the pins that are driven high
    SIGNAL_DIGITS, // four digits, from number 4 * `index`
    SIGNAL_LEDS,
    SIGNAL_NOTE,   // MIDI: instrument `index`; from the top byte, volume, pitch, 16 bits of
                   // milliseconds
    SIGNAL_LEVELS, // of all the pins, after an input changed
} SignalKind;

enum { PIN_FREE = 2 };

// A change on the bench.
typedef struct Signal {
    uint64_t at_us;
    uint32_t value;
    uint8_t kind, index;
} Signal;

// Changes of outputs. The guest stops for the panel to empty it when it is nearly full.
typedef struct SignalLog {
    uint32_t count;
    Signal signals[LIMIT_LOGGED_SIGNALS];
} SignalLog;

typedef enum { NOTE_OF_REGISTER, NOTE_OF_DEVICE, NOTE_OF_SERVICE, NOTE_OF_PIN } NoteSubject;

// Something to tell the user once: see device_note.
typedef struct DeviceNote {
    uint32_t pc;      // 0 for the present instruction
    uint32_t address; // or the number of a service or a pin
    NoteSubject subject;
    const char *text, *reason; // constants; `reason` may be NULL
} DeviceNote;

// A load or store of 1, 2 or 4 bytes, widened to the word that holds it.
typedef struct Access {
    const struct Device *device;
    void *state;
    const struct Register *row; // block.c keeps here what it has found; NULL at first
    uint32_t address;           // as the program gave it
    uint32_t offset;            // of the word, from the device's base
    uint32_t mask;              // the bits concerned: 0x0000ff00 for a byte at offset + 1
    uint32_t value;             // of a store, shifted under the mask
    uint32_t kept; // on a real chip, the bits of the word that the kernel keeps for itself
    bool is_store;
    bool not_lent; // on a real chip, the kernel has said that the model is to serve this address
    const char *refusal; // a model sets this to a constant sentence to make the access a fault
} Access;

// A register that was found lately, and is likely to be wanted again.
typedef struct RecentAccess {
    Access access; // ready for the model, but for what differs between a load and a store
    const struct DeviceModel *model;
    uint32_t mask;
    uint8_t size; // 0 while the entry is unused
} RecentAccess;

typedef struct Devices {
    const struct DeviceTable *table;
    struct Unit *units;            // one for each row of the table
    uint32_t state_size;           // of `bench` and the units' states, which follow it
    Buffer script;                 // input Signals in order of time
    SignalLog *log;                // or NULL
    Buffer notes;                  // DeviceNotes
    const struct Unit **to_update; // NULL ends it: those that are touched and have an `update`
    bool must_relist;              // that list is out of date
    uint32_t notes_told;
    uint64_t patient_until_us; // while a look for a key waits for a pipe; otherwise 0
    bool disturbed;            // a person or a real pin has changed an input
    uint32_t stride;           // instructions between looks at the real clock
    uint64_t looked_at_tick, looked_at_step;
    RecentAccess recent[LIMIT_RECENT_REGISTERS]; // by address
    Bench bench;
} Devices;

static inline Bench *bench_of(const Guest *guest) {
    return &guest->devices->bench;
}

static inline uint32_t with_bit(uint32_t bits, unsigned index, bool set) {
    return (bits & ~(1u << index)) | (uint32_t)set << index;
}

const Parts *bench_parts(const Machine *machine);

// signals.c

// Applies an input now. Safe outside the sandbox.
void bench_input(Guest *guest, const Signal *signal);

// Outputs. Each marks its part as used, and logs a change.
void bench_set_leds(Guest *guest, uint32_t leds);
void bench_set_digits(Guest *guest, unsigned group, uint32_t segments); // digits 4 * group and up

// The buttons, as the program reads them. It marks them as used.
uint32_t bench_read_buttons(Guest *guest);

// pins.c

void pins_drive(Guest *guest, uint32_t outputs, uint32_t driven);
void pins_pull(Guest *guest, uint32_t ups, uint32_t downs);
uint32_t pins_read(Guest *guest); // the levels
uint32_t pins_read_millivolts(Guest *guest, unsigned pin);

// tty.c. Reading may set guest->stop, to wait for piped input; the access then runs again.

void tty_send(Guest *guest, const void *bytes, size_t size);
bool tty_can_send(const Guest *guest); // false for a few instructions after each character

// For a load of a status register: looks for a key. Use tty_look if the same register also says
// whether the UART can send. Afterwards bench->tty.key_ready tells.
void tty_poll(Guest *guest);
void tty_look(Guest *guest);

// After a poll: whether no key is likely soon, so that the register is worth a device_expect_same.
// tty_look calls that itself.
bool tty_is_quiet(const Guest *guest);

// For a load of the data register: the key that is ready, or else the last one.
uint8_t tty_take(Guest *guest);

// While on, keys come without being polled for, and wake wfi: a receive interrupt is enabled.
void tty_listen(Guest *guest, bool on);
